#include "fst/algorithms/algorithms.h"

#include <fst/util.h>

#include <sstream>

#include "base/error.h"

namespace jebena {
struct FstFault {
  [[noreturn]] void operator&(const std::ostringstream& message) const {
    throw Error("{}", message.str());
  }
};
}  // namespace jebena

// OpenFst's templates report through this macro, which would print a line and abort.
#undef FSTERROR
#define FSTERROR() ::jebena::FstFault() & std::ostringstream()

#include <fst/arcsort.h>
#include <fst/compose.h>
#include <fst/connect.h>
#include <fst/determinize.h>
#include <fst/reverse.h>
#include <fst/reweight.h>
#include <fst/rmepsilon.h>
#include <fst/shortest-distance.h>
#include <fst/vector-fst.h>

namespace jebena {
namespace {

using fst::LogArc;
using fst::StdArc;

constexpr int kNoLimit = std::numeric_limits<int>::max();

// Determinisation quantises residual weights to multiples of this.
constexpr float kTropicalDelta = 0x1p-10F;

// Each state is read once, so a lazy graph need keep none.
const fst::CacheOptions kNoCache(/*gc=*/true, /*gc_limit=*/0);

template <class Arc>
fst::VectorFst<Arc> ToFst(const Wfst& graph) {
  fst::VectorFst<Arc> result;
  if (graph.empty()) return result;
  result.AddStates(graph.states.size());
  result.SetStart(graph.start);
  for (int from = 0; from < Size(graph.states); ++from) {
    const Wfst::State& state = graph.states[from];
    result.SetFinal(from, state.final_cost);
    result.ReserveArcs(from, state.arcs.size());
    for (const Wfst::Arc& arc : state.arcs) {
      if (arc.cost != kInfiniteCost) result.AddArc(from, {arc.input, arc.output, arc.cost, arc.to});
    }
  }
  return result;
}

template <class Arc>
fst::VectorFst<Arc> ToConnectedFst(const Wfst& graph) {
  fst::VectorFst<Arc> result = ToFst<Arc>(graph);
  fst::Connect(&result);
  return result;
}

// A lazy graph is computed as it is read, and so no further than `max_states`.
template <class Arc>
std::optional<Wfst> FromFstWithin(const fst::Fst<Arc>& graph, int max_states) {
  Wfst result;
  result.start = graph.Start();
  for (fst::StateIterator<fst::Fst<Arc>> states(graph); !states.Done(); states.Next()) {
    const int from = states.Value();
    if (from >= max_states) return std::nullopt;
    Wfst::State& state = result.states.emplace_back();
    JEBENA_CHECK(Size(result.states) == from + 1);
    state.final_cost = graph.Final(from).Value();
    state.arcs.reserve(graph.NumArcs(from));
    for (fst::ArcIterator<fst::Fst<Arc>> arcs(graph, from); !arcs.Done(); arcs.Next()) {
      const Arc& arc = arcs.Value();
      state.arcs.push_back({arc.ilabel, arc.olabel, arc.weight.Value(), arc.nextstate});
    }
  }
  Require(graph.Properties(fst::kError, false) == 0, "the costs of the graph are out of range");
  return result;
}

template <class Arc>
Wfst FromFst(const fst::Fst<Arc>& graph) {
  return FromFstWithin(graph, kNoLimit).value_or(Wfst{});
}

template <class Arc>
Wfst RemoveEpsilonsIn(const Wfst& graph) {
  fst::VectorFst<Arc> result = ToConnectedFst<Arc>(graph);
  fst::RmEpsilon(&result);
  return FromFst(result);
}

}  // namespace

Wfst Reverse(const Wfst& graph) {
  fst::StdVectorFst result;
  fst::Reverse(ToFst<StdArc>(graph), &result);
  fst::Connect(&result);
  return FromFst(result);
}

template <Side kSide>
struct ArcSortedWfst<kSide>::Arcs {
  fst::StdVectorFst graph;
};

template <Side kSide>
ArcSortedWfst<kSide>::ArcSortedWfst(const Wfst& graph) {
  using Order = std::conditional_t<kSide == Side::kInput, fst::ILabelCompare<StdArc>,
                                   fst::OLabelCompare<StdArc>>;
  fst::StdVectorFst sorted = ToFst<StdArc>(graph);
  fst::ArcSort(&sorted, Order());
  arcs = std::make_shared<const Arcs>(Arcs{std::move(sorted)});
}

template struct ArcSortedWfst<Side::kInput>;
template struct ArcSortedWfst<Side::kOutput>;

Wfst Compose(const ArcSortedWfst<Side::kOutput>& left, const ArcSortedWfst<Side::kInput>& right) {
  // Named options pick one filter at compile time, where fst::Compose would compile them all.
  using Matcher = fst::SortedMatcher<fst::StdFst>;
  const fst::ComposeFstOptions<StdArc, Matcher> options(kNoCache);
  return Connect(FromFst(fst::ComposeFst<StdArc>(left.arcs->graph, right.arcs->graph, options)));
}

Wfst RemoveEpsilons(const Wfst& graph, Semiring semiring) {
  return semiring == Semiring::kLog ? RemoveEpsilonsIn<LogArc>(graph)
                                    : RemoveEpsilonsIn<StdArc>(graph);
}

std::optional<Wfst> DeterminizeAcceptor(const Wfst& acceptor, int max_states) {
  // This constructor takes acceptors only, and so spares compiling three kinds of transducer.
  const fst::DeterminizeFst<StdArc> lazy(
      ToConnectedFst<StdArc>(acceptor), nullptr, nullptr,
      fst::DeterminizeFstOptions<StdArc>(kNoCache, kTropicalDelta));
  return FromFstWithin(lazy, max_states);
}

Wfst PushWeights(const Wfst& graph) {
  fst::StdVectorFst result = ToConnectedFst<StdArc>(graph);
  std::vector<fst::TropicalWeight> to_end;
  fst::ShortestDistance(result, &to_end, /*reverse=*/true);
  fst::Reweight(&result, to_end, fst::REWEIGHT_TO_INITIAL);
  return FromFst(result);
}

}  // namespace jebena
