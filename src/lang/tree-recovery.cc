#include <algorithm>
#include <array>
#include <map>

#include "fst/numbering.h"
#include "lang/graph-recovery.h"

namespace jebena {
namespace {

using Node = Tree::Node;
using Window = std::array<int, 3>;  // The right phone of a biphone is 0.
using Pdfs = std::pair<int, int>;   // Forward and self-loop.
using Observations = std::map<Window, Pdfs>;

// Nothing if a window of that width has two answers.
std::optional<Observations> Observe(const FlatWfst& graph, const TransitionModel& model,
                                    int width) {
  constexpr int kNoTuple = -1;
  Observations seen;
  const auto observe = [&](int left, int number, int right) {
    if (number == kNoTuple) return true;
    const TransitionModel::Tuple& tuple = model.tuples()[number];
    const Pdfs pdfs(tuple.forward_pdf, tuple.self_loop_pdf);
    return seen.try_emplace({left, tuple.phone, right}, pdfs).first->second == pdfs;
  };
  // A phone, and for triphones the tuple after it, which waits for its right context.
  PairNumbering contexts;
  PairNumbering visits;
  visits.Number({graph.start, contexts.Number({0, kNoTuple})});
  for (int visit = 0; visit < visits.size(); ++visit) {
    const auto [state, context] = visits.KeyOf(visit);
    const auto [left, waiting] = contexts.KeyOf(context);
    if (graph.final_costs[state] != kInfiniteCost && !observe(left, waiting, 0))
      return std::nullopt;
    for (const Wfst::Arc& arc : graph.ArcsOf(state)) {
      int next = context;
      if (arc.input != kEpsilon && !model.TransitionOf(arc.input).is_self_loop) {
        const int tuple = model.TransitionOf(arc.input).tuple;
        const int phone = model.tuples()[tuple].phone;
        if (!(width == 2 ? observe(left, tuple, 0) : observe(left, waiting, phone)))
          return std::nullopt;
        const int last = waiting == kNoTuple ? 0 : model.tuples()[waiting].phone;
        next = contexts.Number(width == 2 ? std::pair(phone, kNoTuple) : std::pair(last, tuple));
      }
      visits.Number({arc.to, next});
    }
  }
  return seen;
}

// Answers for any window, by the votes of those that were seen.
class ContextGuesser {
 public:
  ContextGuesser(const Observations& seen, const TransitionModel& model,
                 const WordBoundaries& boundaries)
      : seen_(seen), model_(model), boundaries_(boundaries) {
    for (const auto& [window, pdfs] : seen) {
      for (const Window& backoff : Backoffs(window)) ++votes_[backoff][pdfs];
    }
  }

  Pdfs PdfsOf(const Window& window) {
    if (const auto found = seen_.find(window); found != seen_.end()) return found->second;
    const std::array backoffs = Backoffs(window);
    const auto [entry, is_new] = guesses_.try_emplace(backoffs.front());
    if (is_new) entry->second = Guess(backoffs, window[1]);
    return entry->second;
  }

 private:
  static constexpr int kAny = -1;

  // Ever less specific: first the neighbours' places in their words do not count, then the phone's
  // own.
  [[nodiscard]] std::array<Window, 5> Backoffs(const Window& window) const {
    const auto plain = [&](int phone) { return phone == 0 ? 0 : boundaries_.PlainPhoneOf(phone); };
    const auto [left, phone, right] = Window{plain(window[0]), ~plain(window[1]), plain(window[2])};
    return {{{left, window[1], right},
             {left, phone, right},
             {left, phone, kAny},
             {kAny, window[1], kAny},
             {kAny, phone, kAny}}};
  }

  // Only the model's own tuples have transition ids.
  Pdfs Guess(const std::array<Window, 5>& backoffs, int phone) {
    const auto& tuples = model_.tuples();
    const auto first = std::ranges::lower_bound(tuples, phone, {}, &TransitionModel::Tuple::phone);
    Require(first != tuples.end() && first->phone == phone,
            "the transition model has no pdf for phone {}", phone);
    Pdfs best(first->forward_pdf, first->self_loop_pdf);
    int most_votes = 0;
    for (const auto* backoff = backoffs.begin(); most_votes == 0 && backoff != backoffs.end();
         ++backoff) {
      for (const auto& [pdfs, votes] : votes_[*backoff]) {
        const TransitionModel::Tuple tuple{phone, 0, pdfs.first, pdfs.second};
        if (votes <= most_votes || !std::binary_search(first, tuples.end(), tuple)) continue;
        std::tie(best, most_votes) = std::tie(pdfs, votes);
      }
    }
    return best;
  }

  const Observations& seen_;
  const TransitionModel& model_;
  const WordBoundaries& boundaries_;
  std::map<Window, std::map<Pdfs, int>> votes_;
  std::map<Window, Pdfs> guesses_;
};

Node Leaf(int pdf) { return {.kind = Node::Kind::kLeaf, .pdf = pdf}; }

Node Leaves(const HmmState& state, const Pdfs& pdfs) {
  return {.kind = Node::Kind::kSplit,
          .key = Node::kPdfClassKey,
          .yes = {state.forward_class},
          .children = {Leaf(pdfs.first), Leaf(pdfs.second)}};
}

// A row of questions about the phone at `key`, one for each answer.
Node Questions(const std::vector<int>& neighbours, Window window, int key, const HmmState& state,
               ContextGuesser& guesser) {
  std::map<Pdfs, std::vector<int>> by_answer;
  for (const int neighbour : neighbours) {
    window[key] = neighbour;
    by_answer[guesser.PdfsOf(window)].push_back(neighbour);
  }
  Node others;
  for (auto& [pdfs, phones] : by_answer) {
    Node question{.kind = Node::Kind::kSplit, .key = key, .yes = std::move(phones)};
    question.children.push_back(Leaves(state, pdfs));
    question.children.push_back(std::move(others));
    others = std::move(question);
  }
  return others;
}

}  // namespace

Tree RecoverTree(const FlatWfst& graph, const TransitionModel& model,
                 const WordBoundaries& boundaries) {
  constexpr int kMaxPhone = 10'000;
  const std::vector<int> phones = model.topology().Phones();
  Require(phones.back() <= kMaxPhone, "the limit of phones is {}", kMaxPhone);
  for (const Hmm& hmm : model.topology().hmms()) {
    Require(hmm.size() == 2, "only the tree of a chain model can be recovered");
  }
  int width = 2;
  std::optional<Observations> seen = Observe(graph, model, width);
  if (!seen) seen = Observe(graph, model, ++width);
  if (!seen) throw Error("its phones depend on more than their two neighbours");

  ContextGuesser guesser(*seen, model, boundaries);
  std::vector<int> neighbours = phones;
  neighbours.insert(neighbours.begin(), 0);
  const auto table = [&](int key) {
    return Node{
        .kind = Node::Kind::kTable, .key = key, .children = std::vector<Node>(phones.back() + 1)};
  };
  Node root = table(1);
  root.children[0] = Leaf(model.NumPdfs() - 1);  // No phone is 0. This gives the tree all pdfs.
  for (const int phone : phones) {
    const HmmState& state = model.topology().HmmOf(phone).front();
    Node& node = root.children[phone];
    node = width == 2 ? Questions(neighbours, {0, phone, 0}, 0, state, guesser) : table(0);
    for (const int left : width == 2 ? std::vector<int>() : neighbours) {
      node.children[left] = Questions(neighbours, {left, phone, 0}, 2, state, guesser);
    }
  }
  return {width, 1, std::move(root)};
}

}  // namespace jebena
