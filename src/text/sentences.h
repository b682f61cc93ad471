// Sentences come as plain text, one on each line, or as a table of transcripts.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "text/words.h"

namespace jebena {

struct Transcript {
  std::string key;
  Sentence words;
};

// An entry of a table, whose reader knows only ASCII's spaces.
Transcript SplitTranscript(std::string_view key, const Sentence& fields,
                           const Vocabulary& vocabulary = {});

using SentenceVisitor = std::function<void(const Sentence&)>;

// Takes an extended file name. The text must be UTF-8, except for words that `vocabulary` has.
void ForEachPlainSentence(std::string_view name, const Vocabulary& vocabulary,
                          const SentenceVisitor& visit);

// Takes that or an rspecifier. It notices one kind given as the other, by which each line would
// lose its first word, or gain its key as one.
void ForEachSentence(std::string_view name, const Vocabulary& vocabulary,
                     const SentenceVisitor& visit);

}  // namespace jebena
