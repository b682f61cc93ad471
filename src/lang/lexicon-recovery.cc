#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/integers.h"
#include "base/log.h"
#include "fst/numbering.h"
#include "lang/graph-recovery.h"

namespace jebena {
namespace {

// Follows all paths, each with the phones and the label that it has of its current word. The label
// may come anywhere from the phone before the word to the phone after it.
class LexiconSearch {
 public:
  LexiconSearch(const TransitionModel& model, const WordBoundaries& boundaries)
      : model_(model), boundaries_(boundaries) {
    prefixes_.Number({kNoPhones, kEpsilon});
  }

  void Run(const FlatWfst& graph) {
    PairNumbering words;  // A prefix, and a label.
    std::vector<bool> is_refused = {false};
    PairNumbering visits;
    visits.Number({graph.start, words.Number({kNoPhones, kEpsilon})});
    for (int visit = 0; visit < visits.size(); ++visit) {
      const auto [state, number] = visits.KeyOf(visit);
      for (const Wfst::Arc& arc : graph.ArcsOf(state)) {
        Word word;
        std::tie(word.prefix, word.label) = words.KeyOf(number);
        if (!Follow(arc, word) || endless_.contains(word.label)) continue;
        const int known_words = words.size();
        const int next = words.Number({word.prefix, word.label});
        if (next == known_words) is_refused.push_back(IsOneTooMany(word, arc.to));
        if (!is_refused[next]) visits.Number({arc.to, next});
      }
    }
  }

  [[nodiscard]] std::vector<Pronunciation> Lexicon() const {
    std::vector<Pronunciation> lexicon;
    if (!pauses_.empty()) {
      const auto commonest =
          std::ranges::max_element(pauses_, {}, &decltype(pauses_)::value_type::second);
      lexicon.push_back({.phones = {commonest->first}});
    }
    for (int i = 0; i < found_.size(); ++i) {
      auto [prefix, label] = found_.KeyOf(i);
      if (endless_.contains(label)) continue;
      std::vector<int> phones;
      for (; prefix != kNoPhones; prefix = prefixes_.KeyOf(prefix).first) {
        phones.push_back(prefixes_.KeyOf(prefix).second);
      }
      lexicon.push_back({label, label, {phones.rbegin(), phones.rend()}});
    }
    for (const int label : endless_) {
      Warn("The word with the number {} has no end of pronunciations, and is left out", label);
    }
    std::ranges::stable_sort(lexicon, {}, &Pronunciation::word);
    return lexicon;
  }

 private:
  static constexpr int kNoPhones = 0;

  struct Word {
    int prefix = kNoPhones;
    int label = kEpsilon;
  };

  // A model of unknown words may be a loop over all phones, within one word.
  bool IsOneTooMany(const Word& word, int state) {
    constexpr int kMaxPrefixes = 10'000;
    const bool has_label = word.label != kEpsilon;
    std::vector<int>& counts = has_label ? prefixes_of_label_ : unlabelled_prefixes_of_state_;
    const int key = has_label ? word.label : state;
    counts.resize(std::max(Size(counts), key + 1));
    if (++counts[key] <= kMaxPrefixes) return false;
    if (has_label) endless_.insert(word.label);
    return true;
  }

  // False if the path makes no sense.
  bool Follow(const Wfst::Arc& arc, Word& word) {
    int label = arc.output;
    const auto take_label = [&] {
      if (word.label == kEpsilon) word.label = std::exchange(label, kEpsilon);
      if (word.label == kEpsilon || !IsWhole(word.prefix)) return;
      found_.Number({word.prefix, word.label});
      word = {};
    };
    take_label();
    if (const int phone = model_.PhoneStartedBy(arc.input);
        phone != kEpsilon && !Append(phone, word)) {
      return false;
    }
    take_label();
    take_label();
    return label == kEpsilon;
  }

  bool Append(int phone, Word& word) {
    const PhonePosition position = boundaries_.PositionOf(phone);
    if (position == PhonePosition::kNonword) {
      ++pauses_[phone];
      return word.prefix == kNoPhones || IsWhole(word.prefix);
    }
    if (BeginsUnit(position) != (word.prefix == kNoPhones) || IsWhole(word.prefix)) return false;
    word.prefix = prefixes_.Number({word.prefix, phone});
    is_whole_.resize(prefixes_.size(), EndsUnit(position));
    return true;
  }

  [[nodiscard]] bool IsWhole(int prefix) const { return is_whole_[prefix]; }

  const TransitionModel& model_;
  const WordBoundaries& boundaries_;
  PairNumbering prefixes_;  // A shorter one, and a phone.
  std::vector<bool> is_whole_ = {false};
  PairNumbering found_;
  std::vector<int> prefixes_of_label_;
  std::vector<int> unlabelled_prefixes_of_state_;
  std::set<int> endless_;  // Labels.
  std::map<int, int64_t> pauses_;
};

}  // namespace

void RequireWholeWords(const FlatWfst& graph, const TransitionModel& model,
                       const WordBoundaries& boundaries) {
  constexpr int kMaxVisits = 10'000;
  PairNumbering visits;  // A state, and whether it lies between words.
  visits.Number({graph.start, 1});
  for (int visit = 0; visit < std::min(visits.size(), kMaxVisits); ++visit) {
    const auto [state, is_between] = visits.KeyOf(visit);
    for (const Wfst::Arc& arc : graph.ArcsOf(state)) {
      int will_be_between = is_between;
      if (const int phone = model.PhoneStartedBy(arc.input); phone != kEpsilon) {
        const PhonePosition position = boundaries.PositionOf(phone);
        Require(BeginsUnit(position) == (is_between != 0), "its phones do not make words");
        will_be_between = EndsUnit(position) ? 1 : 0;
      }
      visits.Number({arc.to, will_be_between});
    }
  }
}

std::vector<Pronunciation> RecoverLexicon(const FlatWfst& graph, const TransitionModel& model,
                                          const WordBoundaries& boundaries) {
  LexiconSearch search(model, boundaries);
  search.Run(graph);
  std::vector<Pronunciation> lexicon = search.Lexicon();
  Require(!lexicon.empty() && lexicon.back().word != kEpsilon,
          "it shows no pronunciation of a word");
  return lexicon;
}

}  // namespace jebena
