// The hidden Markov model of each phone. A path through one starts in state 0 and ends in the last.
#pragma once

#include <map>
#include <vector>

#include "io/codec.h"

namespace jebena {

struct HmmTransition {
  int destination = 0;
  float probability = 0;

  bool operator==(const HmmTransition&) const = default;
};

struct HmmState {
  static constexpr int kNoClass = -1;

  [[nodiscard]] bool emits() const { return forward_class != kNoClass; }

  // The tree turns a class into a pdf. The two differ in chain models only.
  int forward_class = kNoClass;
  int self_loop_class = kNoClass;
  std::vector<HmmTransition> transitions;

  bool operator==(const HmmState&) const = default;
};

using Hmm = std::vector<HmmState>;

// A token of CTC: one or more frames of it, and any number of blanks. The first state is the token
// too, unless the phone before is the same: then it is the blank that must part the two.
enum CtcState { kCtcEntry, kCtcRepeatedToken, kCtcBlank };
Hmm CtcHmm();

class Topology {
 public:
  // Phones share HMMs: `hmm_numbers` gives each one its place in `hmms`. Throws unless they make
  // sense.
  Topology(std::vector<Hmm> hmms, std::map<int, int> hmm_numbers);

  // In ascending order.
  [[nodiscard]] std::vector<int> Phones() const;

  // Throws if there is no such phone.
  [[nodiscard]] const Hmm& HmmOf(int phone) const;

  // Whether some self-loop has a class of its own. Files then have a longer form.
  [[nodiscard]] bool HasSelfLoopClasses() const;
  // Whether all phones have CtcHmm(). Its transitions cost nothing.
  [[nodiscard]] bool IsCtc() const;

  [[nodiscard]] const std::vector<Hmm>& hmms() const { return hmms_; }
  [[nodiscard]] const std::map<int, int>& hmm_numbers() const { return hmm_numbers_; }

 private:
  std::vector<Hmm> hmms_;
  std::map<int, int> hmm_numbers_;
};

template <>
struct Codec<Topology> {
  static Topology Read(Reader& reader);
  static void Write(Writer& writer, const Topology& topology);
};

}  // namespace jebena
