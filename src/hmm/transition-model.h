// Numbers the transitions of every HMM state in every context. Alignments and decoding graphs are
// made of these transition ids. They start at 1, and run through the tuples in order, and within
// each through the transitions of its state.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "hmm/topology.h"
#include "hmm/tree.h"
#include "matrix/matrix.h"

namespace jebena {

class TransitionModel {
 public:
  // A state of a phone's HMM, with the pdfs that it has in some contexts.
  struct Tuple {
    int phone = 0;
    int state = 0;
    int forward_pdf = 0;
    int self_loop_pdf = 0;

    auto operator<=>(const Tuple&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  // What an id stands for.
  struct Transition {
    int tuple = 0;
    int pdf = 0;
    bool is_self_loop = false;
    bool is_final = false;  // It enters the last state of the HMM.
  };

  // Has each tuple that some window of phones gives, with the topology's probabilities.
  static TransitionModel FromTree(const Tree& tree, Topology topology);

  // `log_probs` has one element per id, after an unused one. Throws unless the three agree.
  TransitionModel(Topology topology, std::vector<Tuple> tuples, Vector log_probs);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  // Sorted.
  [[nodiscard]] const std::vector<Tuple>& tuples() const { return tuples_; }
  [[nodiscard]] const Vector& log_probs() const { return log_probs_; }

  [[nodiscard]] int num_ids() const { return static_cast<int>(transitions_.size()); }
  [[nodiscard]] int NumPdfs() const;
  // Of a network. With CTC its last ones may be tokens that no phone has.
  [[nodiscard]] bool FitsOutputs(int outputs) const {
    return topology_.IsCtc() ? outputs >= NumPdfs() : outputs == NumPdfs();
  }

  // These throw if there is no such id, or no such state.
  [[nodiscard]] const Transition& TransitionOf(int id) const {
    Require(id >= 1 && id <= num_ids(), "the model's transition ids go from 1 to {}, found {}",
            num_ids(), id);
    return transitions_[id - 1];
  }
  [[nodiscard]] const Tuple& TupleOf(int id) const { return tuples_[TransitionOf(id).tuple]; }
  [[nodiscard]] const HmmState& StateOf(const Tuple& tuple) const;

  // Or 0, as for an epsilon. A path has one such transition for each of its phones: the one out of
  // the HMM's first state.
  [[nodiscard]] int PhoneStartedBy(int id) const {
    if (id == 0 || TransitionOf(id).is_self_loop) return 0;
    return TupleOf(id).state == 0 ? TupleOf(id).phone : 0;
  }

  // The id of the tuple's first transition. Throws if there is no such tuple.
  [[nodiscard]] int FirstId(const Tuple& tuple) const;

 private:
  Topology topology_;
  std::vector<Tuple> tuples_;
  Vector log_probs_;
  std::vector<int> first_ids_;
  std::vector<Transition> transitions_;
};

// It also reads the one at the start of an acoustic model.
template <>
struct Codec<TransitionModel> {
  static TransitionModel Read(Reader& reader);
  static void Write(Writer& writer, const TransitionModel& model);
};

// The text of am-info and hmm-info.
std::string DescribeTransitions(const TransitionModel& model);

}  // namespace jebena
