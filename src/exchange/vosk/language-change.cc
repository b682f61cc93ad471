#include "exchange/vosk/language-change.h"

#include <algorithm>
#include <array>

#include "exchange/vosk/language.h"
#include "fst/alternation.h"
#include "fst/stored-graph.h"
#include "fst/wfst-codec.h"
#include "lang/arpa.h"
#include "lang/const-arpa.h"
#include "lang/decoding-graph.h"
#include "lang/grammar.h"
#include "lang/lexicon-extension.h"
#include "lang/ngram-estimator.h"
#include "lang/ngram-mixing.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

using enum VoskFile;

constexpr int kTextOrder = 3;

// A word of the user's lexicon that neither the text nor the model has is a sentence by itself.
NgramModel EstimateModel(const std::vector<Sentence>& sentences, const Lexicon& added,
                         const SymbolTable& old_words, int order) {
  NgramEstimator estimator(order);
  std::set<std::string_view> seen;
  for (const Sentence& sentence : sentences) {
    estimator.AddSentence(sentence);
    seen.insert(sentence.begin(), sentence.end());
  }
  for (const auto& [word, pronunciations] : added) {
    if (!seen.contains(word) && !old_words.Find(word)) estimator.AddSentence({word});
  }
  return std::move(estimator).Estimate(Smoothing::kWittenBell);
}

class LanguageChanger {
 public:
  LanguageChanger(const VoskFolder& source, const LanguageChange& change, const VoskFolder& target)
      : old_(source), change_(change), target_(target), mixes_(!change.text.empty()) {
    ReadAdditions();
    words_.Add(kBackoffSymbol);
    words_.Add(kSentenceStart);
    words_.Add(kSentenceEnd);
  }

  void Write() && {
    if (old_.graphs.grammar) {
      WritePair(std::move(*old_.graphs.grammar));
    } else {
      WriteWholeGraph();
    }
    if (old_.folder.Has(kWords) || !old_.graphs.graph_has_words) {
      WriteText(target_.ToWrite(kWords), words_.ToText());
    }
    if (rescores()) WriteConstArpaMixture();
    if (!change_.guesses.empty()) WriteText(change_.guesses, LexiconToText(guessed_));
  }

 private:
  [[nodiscard]] bool rescores() const { return mixes_ && old_.folder.Has(kConstArpa); }

  void ReadAdditions() {
    const SymbolTable& old_words = old_.graphs.words;
    const SymbolTable phones = old_.PlainPhoneNames();
    const std::vector<Pronunciation> known = old_.PlainLexicon();
    LexiconExtension extension(old_words, phones, known, old_.PlainSilencePhones());
    if (!change_.lexicon.empty()) extension.ReadLexicon(change_.lexicon);
    if (!change_.arpa.empty()) {
      added_model_ = ReadArpa(change_.arpa, VocabularyOf(old_words));
      extension.AddWords(added_model_.words(), change_.arpa);
    } else {
      const std::vector<Sentence> sentences = extension.ReadText(
          mixes_ ? change_.text : change_.word_list, LexiconExtension::Spelling::kNormalized);
      added_model_ =
          EstimateModel(sentences, extension.added(), old_words, mixes_ ? kTextOrder : 1);
    }
    guessed_ = extension.guessed();

    words_ = old_words;
    for (const auto& [word, pronunciations] : extension.added()) {
      const int id = words_.Add(word);
      for (const auto& [names, weights] : pronunciations) {
        std::vector<int> plain;
        for (const std::string& name : names) plain.push_back(phones.Find(name).value_or(kEpsilon));
        added_entries_.push_back({{id, id, old_.boundaries.InWord(plain)}, weights});
      }
    }
  }

  [[nodiscard]] std::vector<LexiconEntry> WholeLexicon() const {
    std::vector<LexiconEntry> entries;
    entries.reserve(old_.lexicon.size() + added_entries_.size());
    for (const Pronunciation& entry : old_.lexicon) entries.push_back({entry});
    entries.insert(entries.end(), added_entries_.begin(), added_entries_.end());
    return entries;
  }

  [[nodiscard]] FlatWfst Acceptor(const NgramModel& model) const {
    FlatWfst grammar = FlatWfst::From(GrammarFromNgrams(model, words_, kEpsilon));
    Require(std::ranges::min(grammar.final_costs) != kInfiniteCost,
            "no sentence can end, since {} has no probability", kSentenceEnd);
    return grammar;
  }

  void WritePair(FlatWfst grammar) {
    if (!mixes_) {
      grammar = Acceptor(added_model_);
    } else if (std::optional<NgramModel> ngrams = NgramsOfGrammar(grammar, words_)) {
      grammar = {};
      grammar = Acceptor(MixNgrams(std::move(*ngrams), added_model_, change_.text_weight));
    } else {
      grammar = Alternation(grammar, Acceptor(added_model_), change_.text_weight);
    }
    FlatWfst hcl = added_entries_.empty() ? std::move(old_.graphs.graph)
                                          : MakeHcl(WholeLexicon(), old_.ReadTree(), old_.model);
    LookaheadGraphs graphs = Relabelled({std::move(hcl), std::move(grammar), std::move(words_)});
    WriteLookaheadGraphs(target_, graphs, old_.model);
    if (rescores())
      WriteObject(target_.ToWrite(kRescoringGrammar), graphs.grammar.Unflattened(),
                  Encoding::kBinary);
    words_ = std::move(graphs.words);
  }

  // Of the added model alone.
  [[nodiscard]] FlatWfst MakeHclg(const Tree& tree) const {
    std::vector<LexiconEntry> entries = WholeLexicon();
    std::erase_if(entries, [&](const LexiconEntry& entry) {
      return entry.word != kEpsilon && !added_model_.words().Find(words_.SymbolOf(entry.word));
    });
    const int last_phone = old_.model.topology().Phones().back();
    SymbolTable phones;
    phones.Insert("the last phone", last_phone);
    const float silence_probability = old_.lexicon.front().word == kEpsilon ? 0.5F : 0;
    const Wfst lexicon = DisambiguatedLexiconGraph(entries, words_, silence_probability, phones);
    std::set<int> disambig_symbols;
    for (int symbol = last_phone + 1; symbol < phones.next_number(); ++symbol)
      disambig_symbols.insert(symbol);
    Wfst grammar =
        GrammarFromNgrams(added_model_, words_, words_.Find(kBackoffSymbol).value_or(kEpsilon));
    return FlatWfst::From(MakeDecodingGraph(MakeLg(lexicon, std::move(grammar)), disambig_symbols,
                                            tree, old_.model, DefaultScales(old_.model)));
  }

  // The grammar cannot be had back from HCLG, so the old graph stays whole, beside a new one. Where
  // they meet the phones lack their context, so the result would no longer show the tree.
  void WriteWholeGraph() {
    const Tree tree = old_.ReadTree();
    FlatWfst graph = MakeHclg(tree);
    if (mixes_) graph = Alternation(old_.graphs.graph, graph, change_.text_weight);
    WriteConstFst(target_.ToWrite(kHclg), graph, old_.graphs.graph_has_words ? &words_ : nullptr);
    if (!old_.folder.Has(kTree)) WriteObject(target_.ToWrite(kTree), tree, Encoding::kBinary);
    if (!rescores()) return;
    const FlatWfst grammar =
        OutputAcceptor(ReadObject<FlatWfst>(old_.folder.ToRead(kRescoringGrammar)));
    WriteObject(target_.ToWrite(kRescoringGrammar),
                Alternation(grammar, Acceptor(added_model_), change_.text_weight).Unflattened(),
                Encoding::kBinary);
  }

  void WriteConstArpaMixture() {
    const SymbolTable& old_words = old_.graphs.words;
    const ConstArpa stored(old_.folder.ToRead(kConstArpa));
    const NgramModel mixed =
        MixNgrams(stored.ToNgramModel(old_words), added_model_, change_.text_weight);
    const auto label_of = [&](std::string_view word) {
      return words_.Find(word).value_or(kEpsilon);
    };
    std::vector<int> labels;
    for (const auto& [number, word] : mixed.words().symbols()) labels.push_back(label_of(word));
    SpecialWords special{label_of(kSentenceStart), label_of(kSentenceEnd)};
    if (const int unknown = stored.special_words().unknown; old_words.Has(unknown)) {
      special.unknown = words_.Find(old_words.SymbolOf(unknown)).value_or(SpecialWords::kNone);
    }
    WriteConstArpa(target_.ToWrite(kConstArpa), mixed, labels, special);
  }

  VoskLanguage old_;
  const LanguageChange& change_;
  const VoskFolder& target_;
  bool mixes_;
  NgramModel added_model_;
  std::vector<LexiconEntry> added_entries_;
  Lexicon guessed_;
  SymbolTable words_;  // Of the result.
};

}  // namespace

void LanguageChange::Bind(Options& options) {
  options.Bind("text", text, "Sentences to mix into the language model, one on each line");
  options.Bind("text-weight", text_weight, "Their share of the mixture");
  options.Bind("arpa", arpa, "Instead, a language model to put in its place");
  options.Bind("word-list", word_list, "Or a list of words, any of which may follow any other");
  options.Bind("lexicon", lexicon, "Pronunciations to add, in place of guesses");
  options.Bind("guesses", guesses, "A file that gets the guessed pronunciations, for review");
}

void LanguageChange::Validate() const {
  const std::array sources = {text.empty(), arpa.empty(), word_list.empty()};
  Require(std::ranges::count(sources, false) == 1, "give one of --text, --arpa and --word-list");
  RequireMixtureWeight("--text-weight", text_weight);
}

void ChangeLanguage(const VoskFolder& source, const LanguageChange& change,
                    const VoskFolder& target) {
  LanguageChanger(source, change, target).Write();
}

}  // namespace jebena
