#include "decode/word-times.h"

#include <algorithm>
#include <map>

#include "fst/wfst.h"

namespace jebena {
namespace {

// Whether the two agree for as long as both go on.
bool Agree(std::span<const PhoneSegment> phones, const Pronunciation& entry) {
  const size_t count = std::min(phones.size(), entry.phones.size());
  return std::equal(phones.begin(), phones.begin() + static_cast<int>(count), entry.phones.begin(),
                    [](const PhoneSegment& segment, int phone) { return segment.phone == phone; });
}

// How many phones and words have been matched.
using Progress = std::pair<int, int>;

struct Match {
  Progress before;
  const Pronunciation* entry = nullptr;
};

using Matches = std::map<Progress, Match>;

std::vector<WordSegment> TraceBack(const Matches& matches, Progress progress,
                                   std::span<const PhoneSegment> phones) {
  const auto start_of = [&](int phone) {
    if (phone < Size(phones)) return phones[phone].start;
    return phones.empty() ? 0 : phones.back().start + phones.back().frames;
  };
  std::vector<WordSegment> words;
  while (progress != Progress()) {
    const Match& match = matches.at(progress);
    const int start = start_of(match.before.first);
    if (match.entry->written_word != kEpsilon) {
      words.push_back({match.entry->written_word, start, start_of(progress.first) - start});
    }
    progress = match.before;
  }
  std::reverse(words.begin(), words.end());
  return words;
}

}  // namespace

WordTimer::WordTimer(const std::vector<Pronunciation>& lexicon) {
  for (const Pronunciation& entry : lexicon) lexicon_[entry.word].push_back(entry);
}

std::span<const Pronunciation> WordTimer::PronunciationsOf(int word) const {
  const auto found = lexicon_.find(word);
  if (found != lexicon_.end()) return found->second;
  if (word == kEpsilon) return {};
  throw ItemError("the lexicon has no word {}", word);
}

bool WordTimer::BeginsSomeWord(std::span<const PhoneSegment> phones) const {
  for (const auto& [word, entries] : lexicon_) {
    for (const Pronunciation& entry : entries) {
      if (entry.phones.size() >= phones.size() && Agree(phones, entry)) return true;
    }
  }
  return false;
}

WordTimes WordTimer::Time(std::span<const PhoneSegment> phones, std::span<const int> words) const {
  // Each match leads to a later key, so one pass in order finds them all. A pronunciation may run
  // past the last phone.
  Matches matches = {{}};
  for (const auto& [progress, how] : matches) {
    const auto [phone, word] = progress;
    if (phone > Size(phones)) break;
    for (const int step : {0, 1}) {
      if (word + step > Size(words)) continue;
      for (const Pronunciation& entry : PronunciationsOf(step == 0 ? kEpsilon : words[word])) {
        if (!Agree(phones.subspan(phone), entry)) continue;
        matches.try_emplace({phone + Size(entry.phones), word + step}, Match{progress, &entry});
      }
    }
  }
  const Progress all(Size(phones), Size(words));
  if (matches.contains(all)) return {TraceBack(matches, all, phones)};

  // A partial decoding may end inside its last word, or inside one whose label is yet to come.
  int most_words = 0;
  for (auto match = matches.rbegin(); match != matches.rend(); ++match) {
    const auto [phone, word] = match->first;
    if (word == Size(words) && (phone > Size(phones) || BeginsSomeWord(phones.subspan(phone)))) {
      return {TraceBack(matches, match->first, phones), true};
    }
    if (phone <= Size(phones)) most_words = std::max(most_words, word);
  }
  throw ItemError("the phones fit only the first {} of the {} words; is it the right lexicon?",
                  most_words, words.size());
}

}  // namespace jebena
