#include "base/text.h"
#include "cli/program.h"
#include "fst/wfst-codec.h"
#include "lang/decoding-graph.h"
#include "lang/grammar.h"
#include "lang/lang.h"
#include "lang/spelling-grammar.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
It takes a tree of any context width, and any topology. Of the language directory it reads
words.txt, L_disambig.fst and phones/disambig.int. Words that the lexicon lacks are left out,
with one warning. In a word list, each word and the end are equally likely.

The ARPA file may have any order, and text before its header. A missing back-off weight is 0, and
an n-gram that is only a history gets the probability of backing off. Fewer n-grams than the
header says get a warning. It is refused if it has more, if it lacks its end, or if unigrams are
missing and no longer n-grams show that every word still has its own. The probabilities of a word
in two normal forms add up.

The lexicon is composed with the grammar, determinised in the log semiring, minimised, and pushed
as by Kaldi's fstpushspecial. Phones then get their contexts and HMMs, the graph is determinised
and minimised again, and self-loops come last. Costs are rounded to 1/1024 on the way. As in
Kaldi, a path may back off even where the longer n-gram exists.

With --letters-arpa, `<unk>` is any word of two letters or more, with the probability of both
models. What follows it is predicted as after the unigram `<unk>`.
)";

int main(int argc, char** argv) {
  Program program("Make the decoding graph HCLG from a language model or a list of words.",
                  "make-graph --arpa=lm.arpa lang tree trans.mdl HCLG.fst", kNotes);
  const auto& arpa = program.Option("arpa", "", "A language model in ARPA form, plain or gzipped");
  const auto& word_list =
      program.Option("word-list", "", "Instead, a file of words that may come in any order");
  const auto& letters_arpa =
      program.Option("letters-arpa", "", "A model of letters, by which <unk> of --arpa is spelled");
  TransitionScales scales;
  program.options().Bind("transition-scale", scales.transition,
                         "Of the costs of transitions other than self-loops");
  const auto& self_loop_scale = program.Option<std::optional<std::string>>(
      "self-loop-scale", {}, "Of the costs of self-loops: 1 for chain models, and otherwise 0.1");
  const auto& folder = program.Argument("lang-dir");
  const auto& tree_name = program.Argument("tree");
  const auto& model_name = program.Argument("model");
  const auto& output = program.Argument("graph-out");

  return program.Run(argc, argv, [&] {
    Require(arpa.empty() != word_list.empty(), "give either --arpa or --word-list");
    Require(letters_arpa.empty() || !arpa.empty(), "--letters-arpa needs --arpa");
    RequireWritable(output);
    const auto tree = ReadObject<Tree>(tree_name);
    const auto model = ReadObject<TransitionModel>(model_name);
    scales.self_loop = DefaultScales(model).self_loop;
    if (self_loop_scale) {
      WithContext("--self-loop-scale", [&] { scales.self_loop = Parse<float>(*self_loop_scale); });
    }
    scales.Validate();

    const std::filesystem::path lang = folder;
    const SymbolTable words = SymbolTable::Read((lang / lang::kWords).string());
    const std::set<int> disambig_symbols = ReadLabels(lang / lang::kDisambigSymbols);
    const std::string lexicon_name = lang / lang::kDisambiguatedLexicon;
    const auto lexicon = ReadObject<Wfst>(lexicon_name);

    Wfst graph = [&] {
      if (arpa.empty()) return GrammarFromWordList(word_list, words);
      if (letters_arpa.empty()) return GrammarFromArpa(arpa, words);
      return GrammarWithSpelling(arpa, letters_arpa, words);
    }();
    WithContext(lexicon_name, [&] { graph = MakeLg(lexicon, std::move(graph)); });
    WithContext(fmt::format("{}, {} and {} disagree", folder, tree_name, model_name), [&] {
      graph = MakeDecodingGraph(std::move(graph), disambig_symbols, tree, model, scales);
    });
    WriteObject(output, graph, Encoding::kBinary);
  });
}
