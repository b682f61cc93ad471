#include "decode/minimum-bayes-risk.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "matrix/matrix.h"

namespace jebena {
namespace {

// The lattice with one last state, as the arcs into each state.
struct ReversedLattice {
  struct Arc {
    int from;
    int word;
    double posterior;  // Among the arcs into its end.
  };

  ReversedLattice(const Lattice& lattice, const PathScales& scales)
      : arcs_in(lattice.states.size() + 1), times(arcs_in.size()) {
    const Lattice::State& last = lattice.states.back();
    const bool has_plain_end =
        std::ranges::count_if(lattice.states, &Lattice::State::is_final) == 1 &&
        last.final_weight == Lattice::Weight();
    const auto add = [&](int from, int word, const Lattice::Weight& weight, int to) {
      arcs_in[to].push_back({from, word, -scales.CostOf(weight)});
      times[to] = times[from] + Size(weight.ids);
    };
    for (int from = 0; from < Size(lattice.states); ++from) {
      const Lattice::State& state = lattice.states[from];
      for (const Lattice::Arc& arc : state.arcs) add(from, arc.word, arc.weight, arc.to);
      if (state.is_final()) add(from, kEpsilon, *state.final_weight, Size(lattice.states));
    }
    if (has_plain_end) arcs_in.pop_back();
    NormalizePosteriors();
  }

  // Before, they are log-probabilities.
  void NormalizePosteriors() {
    DoubleVector log_forward(arcs_in.size());
    for (int state = 1; state < Size(arcs_in); ++state) {
      std::vector<Arc>& arcs = arcs_in[state];
      for (Arc& arc : arcs) arc.posterior += log_forward[arc.from];
      const double largest = std::ranges::max(arcs, {}, &Arc::posterior).posterior;
      double sum = 0;
      for (Arc& arc : arcs) sum += arc.posterior = std::exp(arc.posterior - largest);
      for (Arc& arc : arcs) arc.posterior /= sum;
      log_forward[state] = largest + std::log(sum);
    }
  }

  std::vector<std::vector<Arc>> arcs_in;
  std::vector<int> times;
};

// Aligns all paths to one hypothesis. Slots are numbered from 1, as in the paper.
class ExpectedAlignment {
 public:
  ExpectedAlignment(const ReversedLattice& lattice, const std::vector<int>& hypothesis)
      : lattice_(lattice),
        hypothesis_(hypothesis),
        slots_(Size(hypothesis)),
        distances_(Size(lattice.arcs_in), slots_ + 1),
        through_arc_(slots_ + 1),
        edits_(slots_ + 1),
        credits_(slots_) {
    Forward();
    Backward();
  }

  [[nodiscard]] double risk() const { return distances_.values().back(); }

  [[nodiscard]] std::vector<WordSlot> Slots() const {
    std::vector<WordSlot> slots;
    for (const std::map<int, TimedWord>& credits : credits_) {
      WordSlot& slot = slots.emplace_back();
      for (const auto& [word, sums] : credits) {
        const double mass = sums.confidence;
        slot.candidates.push_back({word, mass, {sums.time.begin / mass, sums.time.end / mass}});
        slot.time = {slot.time.begin + sums.time.begin, slot.time.end + sums.time.end};
      }
      std::ranges::sort(slot.candidates, std::greater(), [](const TimedWord& candidate) {
        return std::pair(static_cast<float>(candidate.confidence), candidate.word);
      });
    }
    return slots;
  }

 private:
  enum class Edit { kMatch, kExtra, kSkip };

  [[nodiscard]] double Loss(int word, int slot) const {
    return word != hypothesis_[slot - 1] ? 1 : 0;
  }

  void AlignArc(const ReversedLattice::Arc& arc) {
    // A little more than a substitution, so that words are matched wherever they can be.
    const double insertion = arc.word != kEpsilon ? 1.00001 : 0;
    const std::span<const double> before = distances_.Row(arc.from);
    through_arc_[0] = before[0] + insertion;
    edits_[0] = Edit::kExtra;
    for (int q = 1; q <= slots_; ++q) {
      const double match = before[q - 1] + Loss(arc.word, q);
      const double extra = before[q] + insertion;
      const double skip = through_arc_[q - 1] + Loss(kEpsilon, q);
      const double least = through_arc_[q] = std::min({match, extra, skip});
      edits_[q] = least == match ? Edit::kMatch : least == extra ? Edit::kExtra : Edit::kSkip;
    }
  }

  void Forward() {
    for (int q = 1; q <= slots_; ++q) distances_(0, q) = distances_(0, q - 1) + Loss(kEpsilon, q);
    for (int state = 1; state < distances_.rows(); ++state) {
      for (const ReversedLattice::Arc& arc : lattice_.arcs_in[state]) {
        AlignArc(arc);
        for (int q = 0; q <= slots_; ++q) distances_(state, q) += arc.posterior * through_arc_[q];
      }
    }
  }

  void Backward() {
    DoubleMatrix masses(distances_.rows(), slots_ + 1);
    masses.values().back() = 1;
    for (int state = masses.rows() - 1; state > 0; --state) {
      const int end = lattice_.times[state];
      for (const ReversedLattice::Arc& arc : lattice_.arcs_in[state]) {
        AlignArc(arc);
        double skipped = 0;
        for (int q = slots_; q >= 0; --q) {
          const double mass = std::exchange(skipped, 0) + arc.posterior * masses(state, q);
          if (edits_[q] == Edit::kExtra) {
            masses(arc.from, q) += mass;
          } else if (edits_[q] == Edit::kMatch) {
            masses(arc.from, q - 1) += mass;
            Credit(q, arc.word, mass, lattice_.times[arc.from], end);
          } else {
            skipped = mass;
            Credit(q, kEpsilon, mass, end, end);
          }
        }
      }
    }
    double skipped = 0;
    for (int q = slots_; q > 0; --q) Credit(q, kEpsilon, skipped += masses(0, q), 0, 0);
  }

  void Credit(int slot, int word, double mass, int begin, int end) {
    if (mass == 0) return;
    TimedWord& sums = credits_[slot - 1][word];
    sums.confidence += mass;
    sums.time = {sums.time.begin + mass * begin, sums.time.end + mass * end};
  }

  const ReversedLattice& lattice_;
  const std::vector<int>& hypothesis_;
  int slots_;
  DoubleMatrix distances_;  // Expected, from the paths to a state to the first so many slots.
  DoubleVector through_arc_;
  std::vector<Edit> edits_;
  std::vector<std::map<int, TimedWord>> credits_;  // Sums, by slot and word.
};

std::vector<int> WithGaps(const std::vector<int>& words) {
  std::vector<int> slots = {kEpsilon};
  for (const int word : words) {
    if (word != kEpsilon) slots.insert(slots.end(), {word, kEpsilon});
  }
  return slots;
}

TimedWord CandidateOf(const WordSlot& slot, int word) {
  const auto found = std::ranges::find(slot.candidates, word, &TimedWord::word);
  return found != slot.candidates.end() ? *found : TimedWord{word, 0, slot.candidates.front().time};
}

// Two words that overlap divide their time in proportion to their durations.
void SeparateWords(std::vector<TimedWord>& words) {
  for (int i = 1; i < Size(words); ++i) {
    TimeSpan& first = words[i - 1].time;
    TimeSpan& second = words[i].time;
    if (second.begin >= first.end) continue;
    const double low =
        std::max(i > 1 ? words[i - 2].time.end : 0, std::min(first.begin, second.begin));
    const double high = std::max(first.end, second.end);
    const double duration = first.end - first.begin;
    const double both = duration + second.end - second.begin;
    const double middle = low + (high - low) * (both > 0 ? duration / both : 0.5);
    first = {low, middle};
    second = {middle, high};
  }
}

void SeparateSlots(std::vector<WordSlot>& slots) {
  for (int i = 1; i < Size(slots); ++i) {
    double& end = slots[i - 1].time.end;
    double& begin = slots[i].time.begin;
    if (begin < end) begin = end = (begin + end) / 2;
  }
}

}  // namespace

MbrResult DecodeMbr(const Lattice& lattice, const MbrOptions& options,
                    const std::optional<std::vector<int>>& words) {
  constexpr int kMaxPasses = 102;
  std::vector<int> hypothesis;
  const LinearPath best = LinearPath::Of(BestPaths(lattice, 1, options.scales).front());
  hypothesis.reserve(best.arcs.size());
  for (const Lattice::Arc& arc : best.arcs) hypothesis.push_back(arc.word);
  if (words) hypothesis = *words;
  const ReversedLattice reversed(Pruned(lattice, kInfiniteCost), options.scales);

  MbrResult result;
  bool has_improved = true;
  for (int pass = 0; has_improved && pass < kMaxPasses; ++pass) {
    hypothesis = WithGaps(hypothesis);
    const ExpectedAlignment alignment(reversed, hypothesis);
    result = {.slots = alignment.Slots(), .risk = alignment.risk()};
    has_improved = false;
    for (int q = 0; q < Size(hypothesis); ++q) {
      const TimedWord old = CandidateOf(result.slots[q], hypothesis[q]);
      const TimedWord chosen = options.improves_words ? result.slots[q].candidates.front() : old;
      has_improved |= static_cast<float>(chosen.confidence) > static_cast<float>(old.confidence);
      hypothesis[q] = chosen.word;
      if (chosen.word != kEpsilon || options.keeps_silence) result.words.push_back(chosen);
    }
  }
  SeparateWords(result.words);
  SeparateSlots(result.slots);
  return result;
}

}  // namespace jebena
