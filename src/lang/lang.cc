#include "lang/lang.h"

#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "fst/pronunciations.h"
#include "fst/wfst-codec.h"
#include "hmm/topology.h"
#include "io/folder-writer.h"
#include "io/lines.h"
#include "lang/lexicon-graph.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

constexpr int kSilence = 1;

void AddPieces(Lexicon& lexicon) {
  std::set<std::string> letters;
  for (const auto& [word, pronunciations] : lexicon) {
    Require(WordPiece::Parse(word).position == WordPosition::kSingleton,
            "--spelling: the word {} would be taken for a piece of one", Quote(word));
    for (const auto& [phones, weights] : pronunciations)
      letters.insert(phones.begin(), phones.end());
  }
  using enum WordPosition;
  for (const std::string& letter : letters) {
    for (const WordPosition position : {kBegin, kInternal, kEnd}) {
      lexicon[WordPiece{letter, position}.Symbol()].try_emplace({letter});
    }
  }
}

SymbolTable NumberWords(const Lexicon& lexicon) {
  SymbolTable words;
  words.Add(kEpsilonSymbol);
  for (const auto& [word, pronunciations] : lexicon) words.Add(word);
  for (const auto symbol : {kBackoffSymbol, kSentenceStart, kSentenceEnd}) words.Add(symbol);
  return words;
}

SymbolTable NumberPhones(const Lexicon& lexicon, std::string_view silence) {
  std::set<std::string_view> sorted;
  for (const auto& [word, pronunciations] : lexicon) {
    for (const auto& [phones, weights] : pronunciations)
      sorted.insert(phones.begin(), phones.end());
  }
  SymbolTable phones;
  phones.Add(kEpsilonSymbol);
  phones.Add(silence);
  for (const std::string_view phone : sorted) phones.Add(phone);
  return phones;
}

// Optional silence comes first.
std::vector<LexiconEntry> NumberLexicon(const Lexicon& lexicon, SymbolTable& words,
                                        SymbolTable& phones) {
  std::vector<LexiconEntry> entries = {{{.phones = {kSilence}}}};
  for (const auto& [word, pronunciations] : lexicon) {
    const int id = words.Add(word);
    for (const auto& [names, weights] : pronunciations) {
      LexiconEntry& entry = entries.emplace_back(LexiconEntry{{id, id}, weights});
      for (const std::string& name : names) entry.phones.push_back(phones.Add(name));
    }
  }
  return entries;
}

Topology MakeTopology(std::string_view kind, int num_phones) {
  Hmm hmm;
  if (kind == "chain") {
    hmm.push_back({0, 1, {{0, 0.5}, {1, 0.5}}});
    hmm.emplace_back();
  } else if (kind == "ctc") {
    hmm = CtcHmm();
  } else {
    Require(kind == "hmm", "--topology must be chain, ctc or hmm, found {}", Quote(kind));
    for (const int state : {0, 1, 2}) {
      hmm.push_back({state, state, {{state, 0.75}, {state + 1, 0.25}}});
    }
    hmm.emplace_back();
  }
  std::map<int, int> hmm_numbers;
  for (int phone = 1; phone <= num_phones; ++phone) hmm_numbers[phone] = 0;
  return {{hmm}, hmm_numbers};
}

// From `first` to `last`, one on each line.
std::string Lines(int first, int last) {
  std::string text;
  for (int number = first; number <= last; ++number) text += fmt::format("{}\n", number);
  return text;
}

void Validate(const LangOptions& options, const Lexicon& lexicon) {
  Require(options.silence_probability >= 0 && options.silence_probability < 1,
          "--silence-probability must be at least 0 and below 1, found {}",
          options.silence_probability);
  const std::string& silence = options.silence_phone;
  Require(Words(silence) == std::vector<std::string_view>{silence} && silence != kEpsilonSymbol &&
              !silence.starts_with('#'),
          "--silence-phone: {} cannot be a phone", Quote(silence));
  Require(options.oov.empty() || lexicon.contains(options.oov),
          "--oov: the lexicon has no word {}; add a line such as `{} SPN`", Quote(options.oov),
          options.oov);
}

}  // namespace

void WriteLang(Lexicon lexicon, const LangOptions& options, const std::filesystem::path& folder) {
  Validate(options, lexicon);
  if (options.spelling) AddPieces(lexicon);
  SymbolTable words = NumberWords(lexicon);
  if (options.spelling) words.Add(kSpellingSymbol);
  SymbolTable phones = NumberPhones(lexicon, options.silence_phone);
  const std::vector<LexiconEntry> entries = NumberLexicon(lexicon, words, phones);
  const int backoff = phones.Add(kBackoffSymbol);
  const int num_phones = backoff - 1;
  const Topology topology = MakeTopology(options.topology, num_phones);
  const Wfst disambiguated =
      DisambiguatedLexiconGraph(entries, words, options.silence_probability, phones);

  FolderWriter files(folder);
  files.WriteText(lang::kWords, words.ToText());
  files.WriteText(lang::kPhones, phones.ToText());
  files.Write(lang::kLexicon, LexiconGraph(entries, words, options.silence_probability),
              Encoding::kBinary);
  files.Write(lang::kDisambiguatedLexicon, disambiguated, Encoding::kBinary);
  files.Write("topo", topology, Encoding::kText);
  files.WriteText(lang::kDisambigSymbols, Lines(backoff, Size(phones.symbols()) - 1));
  files.WriteText("phones/silence.csl", Lines(kSilence, kSilence));
  files.WriteText(lang::kOptionalSilence, Lines(kSilence, kSilence));
  files.WriteText("phones/sets.int", Lines(1, num_phones));
  files.WriteText(lang::kPronunciations, PronunciationsToText({entries.begin(), entries.end()}));
  if (!options.oov.empty()) {
    files.WriteText("oov.txt", options.oov + "\n");
    files.WriteText("oov.int", fmt::format("{}\n", words.Add(options.oov)));
  }
  files.Commit(/*obsolete=*/{"oov.txt", "oov.int"});
  Log("Wrote {} words, {} pronunciations and {} phones", lexicon.size(), entries.size() - 1,
      num_phones);
}

std::set<int> ReadLabels(const std::string& name) {
  std::set<int> labels;
  ForEachLine(name, [&](std::string_view line) {
    for (const std::string_view word : Words(line)) {
      const int label = Parse<int>(word);
      Require(label > 0 && label <= kMaxDim, "labels go from 1 to {}, found {}", kMaxDim, label);
      labels.insert(label);
    }
  });
  return labels;
}

}  // namespace jebena
