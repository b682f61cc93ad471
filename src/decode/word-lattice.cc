#include "decode/word-lattice.h"

#include <algorithm>

#include "decode/lattice-cutting.h"

namespace jebena {
namespace {

using Cuts = std::optional<std::vector<Cut>>;

int MaxStates(const Lattice& lattice, const WordLatticeOptions& options) {
  constexpr double kAlwaysAllowed = 1000;
  constexpr double kNoLimit = std::numeric_limits<int>::max();
  const double limit = kAlwaysAllowed + double{options.max_expansion} * Size(lattice.states);
  return static_cast<int>(options.max_expansion > 0 ? std::min(limit, kNoLimit) : kNoLimit);
}

// The first phones of what is unwritten, as far as they are whole and cannot go on.
struct EndedPhones {
  EndedPhones(const Unwritten& read, const TransitionModel& model,
              const WordLatticeOptions& options) {
    const LoopOrder order = options.reorder ? LoopOrder::kAfterForward : LoopOrder::kBeforeForward;
    while (ends.back() < Size(read.ids)) {
      const FirstPhone next = FirstPhoneOf(model, read.ids.subspan(ends.back()), order);
      const int end = ends.back() + next.frames;
      if (end == Size(read.ids) && !(read.is_last && next.is_whole)) break;
      has_broken_phone |= !next.is_whole;
      phones.push_back(next.phone);
      ends.push_back(end);
    }
  }

  std::vector<int> phones;
  std::vector<int> ends = {0};  // The frames of so many phones.
  bool has_broken_phone = false;
};

// It takes the next word, or else has the label `otherwise`.
Cuts FaultyCut(const Unwritten& read, int frames, int otherwise) {
  if (frames == 0) return std::vector{Cut{.words = Size(read.words), .joins_next = true}};
  if (read.words.empty()) return std::vector{Cut{otherwise, frames}};
  return std::vector{Cut{read.words.front(), frames, 1}};
}

}  // namespace

void WordLatticeOptions::Bind(Options& options) {
  options.Bind("reorder", reorder, "Self-loops follow the forward transition of their state");
  options.Bind("partial-word-label", partial_word_label,
               "The label of a word that is cut off before its own");
  options.Bind("max-expand", max_expansion,
               "If positive, skip a lattice whose states would grow by more than this factor");
  options.Ignore("test");
}

WordLattice AlignWords(const Lattice& lattice, const TransitionModel& model,
                       const WordBoundaries& boundaries, const WordLatticeOptions& options) {
  WordLattice result;
  const auto cut_word = [&](const Unwritten& read) -> Cuts {
    const EndedPhones ended(read, model, options);
    result.has_fault |= ended.has_broken_phone;
    for (int i = 0; i < Size(ended.phones); ++i) {
      const PhonePosition position = boundaries.PositionOf(ended.phones[i]);
      if (BeginsUnit(position) != (i == 0)) {
        result.has_fault = true;
        return FaultyCut(read, ended.ends[std::max(i, 1)], options.partial_word_label);
      }
      if (!EndsUnit(position)) continue;
      const int frames = ended.ends[i + 1];
      if (position == PhonePosition::kNonword)
        return std::vector{Cut{options.silence_label, frames}};
      if (read.words.empty()) break;  // Its label is yet to come.
      return std::vector{Cut{read.words.front(), frames, 1}};
    }
    if (!read.is_last) return std::nullopt;
    result.has_fault = true;
    const bool is_silence =
        !read.ids.empty() &&
        boundaries.PositionOf(model.TupleOf(read.ids.front()).phone) == PhonePosition::kNonword;
    return FaultyCut(read, Size(read.ids),
                     is_silence ? options.silence_label : options.partial_word_label);
  };
  result.lattice = CutArcs(lattice, cut_word, MaxStates(lattice, options));
  return result;
}

LexiconAligner::LexiconAligner(const std::vector<Pronunciation>& lexicon) {
  lexicon_[kEpsilon];
  for (const Pronunciation& entry : lexicon) {
    Require(entry.word != kEpsilon || !entry.phones.empty(), "an entry has no word and no phone");
    std::vector<Pronunciation>& entries = lexicon_[entry.word];
    const auto same = std::ranges::find(entries, entry.phones, &Pronunciation::phones);
    if (same == entries.end()) {
      entries.push_back(entry);
    } else {
      Require(same->written_word == entry.written_word,
              "two entries of word {} differ only in their second field", entry.word);
    }
  }
}

WordLattice LexiconAligner::Align(const Lattice& lattice, const TransitionModel& model,
                                  const WordLatticeOptions& options) const {
  ForEachArc(lattice, [&](const Lattice::Arc& arc) {
    Require(lexicon_.contains(arc.word), "the lexicon has no word {}", arc.word);
  });
  WordLattice result;
  // It waits until all entries that can come next are decided, so that no reading comes twice.
  const auto cut_word = [&](const Unwritten& read) -> Cuts {
    if (read.words.empty() && !read.is_last) return std::nullopt;
    const EndedPhones ended(read, model, options);
    std::vector<Cut> cuts;
    for (int words = 0; words <= std::min(Size(read.words), 1); ++words) {
      for (const Pronunciation& entry : lexicon_.at(words == 0 ? kEpsilon : read.words.front())) {
        const auto [unmatched, unused] = std::ranges::mismatch(entry.phones, ended.phones);
        if (unmatched == entry.phones.end()) {
          cuts.push_back({entry.written_word, ended.ends[entry.phones.size()], words});
        } else if (unused == ended.phones.end() && !read.is_last) {
          return std::nullopt;
        }
      }
    }
    if (!cuts.empty() || !read.is_last || !result.has_fault) return cuts;
    return FaultyCut(read, Size(read.ids), options.partial_word_label);
  };
  result.lattice = CutArcs(lattice, cut_word, MaxStates(lattice, options));
  if (!result.lattice.empty()) return result;
  result.has_fault = true;
  result.lattice = CutArcs(lattice, cut_word, MaxStates(lattice, options));
  return result;
}

}  // namespace jebena
