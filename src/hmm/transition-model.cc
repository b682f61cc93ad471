#include "hmm/transition-model.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"
#include "base/limits.h"
#include "io/file-kind.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

using Tuple = TransitionModel::Tuple;

std::string ToString(const Tuple& tuple) {
  return fmt::format("phone {}, state {} with pdfs {} and {}", tuple.phone, tuple.state,
                     tuple.forward_pdf, tuple.self_loop_pdf);
}

// Triples leave out the self-loop's pdf, which is the forward one.
std::vector<Tuple> ReadTuples(Reader& reader) {
  const bool are_triples = !reader.Accept("<Tuples>");
  if (are_triples) reader.Expect("<Triples>");
  std::vector<Tuple> tuples;
  for (int left = reader.Count(); left > 0; --left) {
    Tuple& tuple = tuples.emplace_back(Tuple{reader.Int(), reader.Int(), reader.Int()});
    tuple.self_loop_pdf = are_triples ? tuple.forward_pdf : reader.Int();
  }
  reader.Expect(are_triples ? "</Triples>" : "</Tuples>");
  return tuples;
}

}  // namespace

TransitionModel TransitionModel::FromTree(const Tree& tree, Topology topology) {
  const std::vector<int> phones = topology.Phones();
  std::vector<Tuple> tuples;
  Vector log_probs = {0};
  for (const int phone : phones) {
    const Hmm& hmm = topology.HmmOf(phone);
    for (int state = 0; state < Size(hmm); ++state) {
      if (!hmm[state].emits()) continue;
      const auto pairs = tree.PdfPairs(phone, hmm[state], phones);
      Require(!pairs.empty(), "the tree has no pdf for state {} of phone {}", state, phone);
      for (const auto& [forward, self_loop] : pairs) {
        tuples.push_back({phone, state, forward, self_loop});
        for (const HmmTransition& transition : hmm[state].transitions) {
          log_probs.push_back(std::log(transition.probability));
        }
      }
    }
  }
  return {std::move(topology), std::move(tuples), std::move(log_probs)};
}

TransitionModel::TransitionModel(Topology topology, std::vector<Tuple> tuples, Vector log_probs)
    : topology_(std::move(topology)), tuples_(std::move(tuples)), log_probs_(std::move(log_probs)) {
  int64_t ids = 0;
  for (const Tuple& tuple : tuples_) ids += Size(StateOf(tuple).transitions);
  Require(Size(log_probs_) == ids + 1,
          "<LogProbs> has {} values; expected {}, one more than there are transitions",
          log_probs_.size(), ids + 1);
  for (const float log_prob : log_probs_) Require(!std::isnan(log_prob), "<LogProbs> holds NaN");

  for (int number = 0; number < Size(tuples_); ++number) {
    const Tuple& tuple = tuples_[number];
    if (number > 0 && tuple <= tuples_[number - 1]) {
      throw Error("{} is repeated or out of order", ToString(tuple));
    }
    first_ids_.push_back(num_ids() + 1);
    const int last_state = Size(topology_.HmmOf(tuple.phone)) - 1;
    for (const auto& [destination, probability] : StateOf(tuple).transitions) {
      const bool is_self_loop = destination == tuple.state;
      const int pdf = is_self_loop ? tuple.self_loop_pdf : tuple.forward_pdf;
      transitions_.push_back({number, pdf, is_self_loop, destination == last_state});
    }
    for (const int pdf : {tuple.forward_pdf, tuple.self_loop_pdf}) {
      Require(pdf >= 0 && pdf < kMaxDim, "pdfs go from 0 to {}, found {}", kMaxDim - 1, pdf);
    }
  }
}

int TransitionModel::NumPdfs() const {
  int largest = -1;
  for (const Tuple& tuple : tuples_) {
    largest = std::max({largest, tuple.forward_pdf, tuple.self_loop_pdf});
  }
  return largest + 1;
}

const HmmState& TransitionModel::StateOf(const Tuple& tuple) const {
  const Hmm& hmm = topology_.HmmOf(tuple.phone);
  Require(tuple.state >= 0 && tuple.state < Size(hmm) && hmm[tuple.state].emits(),
          "in the topology, phone {} has no state {} with a pdf class", tuple.phone, tuple.state);
  return hmm[tuple.state];
}

int TransitionModel::FirstId(const Tuple& tuple) const {
  const auto found = std::lower_bound(tuples_.begin(), tuples_.end(), tuple);
  if (found == tuples_.end() || *found != tuple) {
    throw Error("the transition model has no {}; is it from another tree?", ToString(tuple));
  }
  return first_ids_[found - tuples_.begin()];
}

TransitionModel Codec<TransitionModel>::Read(Reader& reader) {
  ExpectOpening(reader, "<TransitionModel>", "a transition model or an acoustic model (.mdl)");
  Topology topology = Codec<Topology>::Read(reader);
  std::vector<Tuple> tuples;
  Vector log_probs;
  ReadUpToClosing(reader, "</TransitionModel>", "the transition model", [&] {
    tuples = ReadTuples(reader);
    reader.Expect("<LogProbs>");
    log_probs = Codec<Vector>::Read(reader);
    reader.Expect("</LogProbs>");
  });
  return {std::move(topology), std::move(tuples), std::move(log_probs)};
}

void Codec<TransitionModel>::Write(Writer& writer, const TransitionModel& model) {
  const auto write_line = [&](std::string_view token) {
    writer.Token(token);
    writer.EndLine();
  };
  write_line("<TransitionModel>");
  Codec<Topology>::Write(writer, model.topology());
  const bool are_triples = !model.topology().HasSelfLoopClasses();
  writer.Token(are_triples ? "<Triples>" : "<Tuples>");
  writer.Int(Size(model.tuples()));
  writer.EndLine();
  for (const Tuple& tuple : model.tuples()) {
    for (const int value : {tuple.phone, tuple.state, tuple.forward_pdf}) writer.Int(value);
    if (!are_triples) writer.Int(tuple.self_loop_pdf);
    writer.EndLine();
  }
  write_line(are_triples ? "</Triples>" : "</Tuples>");
  write_line("<LogProbs>");
  Codec<Vector>::Write(writer, model.log_probs());
  write_line("</LogProbs>");
  write_line("</TransitionModel>");
}

std::string DescribeTransitions(const TransitionModel& model) {
  return fmt::format(
      "number of phones {}\nnumber of pdfs {}\nnumber of transition-ids {}\n"
      "number of transition-states {}\n",
      model.topology().Phones().size(), model.NumPdfs(), model.num_ids(), model.tuples().size());
}

}  // namespace jebena
