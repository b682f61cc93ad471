#include "hmm/topology.h"

#include <set>

#include "base/integers.h"
#include "base/limits.h"

namespace jebena {
namespace {

void ValidateState(const Hmm& hmm, int number) {
  const HmmState& state = hmm[number];
  if (number == Size(hmm) - 1) {
    Require(!state.emits() && state.transitions.empty(),
            "the last state cannot have a pdf class or transitions");
  } else {
    Require(!state.transitions.empty(), "only the last state may have no transitions");
  }
  Require(state.emits() ? state.forward_class >= 0 && state.self_loop_class >= 0
                        : state.self_loop_class == HmmState::kNoClass,
          "a pdf class cannot be negative");
  std::set<int> destinations;
  for (const auto& [destination, probability] : state.transitions) {
    Require(destination >= 0 && destination < Size(hmm),
            "a transition goes to state {}, but the last state is {}", destination, Size(hmm) - 1);
    Require(destinations.insert(destination).second, "two transitions go to state {}", destination);
    Require(destination != number || state.emits(), "a self-loop needs a pdf class");
    Require(probability > 0 && probability <= 1,
            "a probability must be above 0 and at most 1, found {}", probability);
  }
}

}  // namespace

Hmm CtcHmm() {
  constexpr int kEnd = kCtcBlank + 1;
  return {{kCtcEntry,
           kCtcEntry,
           {{kCtcEntry, 0.25}, {kCtcRepeatedToken, 0.25}, {kCtcBlank, 0.25}, {kEnd, 0.25}}},
          {kCtcRepeatedToken,
           kCtcRepeatedToken,
           {{kCtcRepeatedToken, 0.5}, {kCtcBlank, 0.25}, {kEnd, 0.25}}},
          {kCtcBlank, kCtcBlank, {{kCtcBlank, 0.5}, {kEnd, 0.5}}},
          {}};
}

bool Topology::IsCtc() const {
  static const Hmm ctc = CtcHmm();
  return hmms_.size() == 1 && hmms_.front() == ctc;
}

Topology::Topology(std::vector<Hmm> hmms, std::map<int, int> hmm_numbers)
    : hmms_(std::move(hmms)), hmm_numbers_(std::move(hmm_numbers)) {
  Require(!hmm_numbers_.empty(), "the topology has no phones");
  for (const auto& [phone, number] : hmm_numbers_) {
    Require(phone > 0 && phone <= kMaxDim, "phones go from 1 to {}, found {}", kMaxDim, phone);
    Require(number >= 0 && number < Size(hmms_), "phone {} has no entry in the topology", phone);
  }
  for (int number = 0; number < Size(hmms_); ++number) {
    const Hmm& hmm = hmms_[number];
    Require(hmm.size() > 1, "topology entry {} has fewer than two states", number + 1);
    for (int state = 0; state < Size(hmm); ++state) {
      WithContext(fmt::format("topology entry {}, state {}", number + 1, state),
                  [&] { ValidateState(hmm, state); });
    }
  }
}

std::vector<int> Topology::Phones() const {
  std::vector<int> phones;
  phones.reserve(hmm_numbers_.size());
  for (const auto& [phone, number] : hmm_numbers_) phones.push_back(phone);
  return phones;
}

const Hmm& Topology::HmmOf(int phone) const {
  const auto found = hmm_numbers_.find(phone);
  Require(found != hmm_numbers_.end(), "the topology has no phone {}", phone);
  return hmms_[found->second];
}

bool Topology::HasSelfLoopClasses() const {
  for (const Hmm& hmm : hmms_) {
    for (const HmmState& state : hmm) {
      if (state.self_loop_class != state.forward_class) return true;
    }
  }
  return false;
}

}  // namespace jebena
