#include "cli/program.h"
#include "fst/wfst-codec.h"
#include "io/tally.h"
#include "lang/expansion.h"
#include "lang/lang.h"
#include "lang/transcript-compiler.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
An empty transcript, or one with a word that the lexicon lacks, is skipped with a warning.
--batch-size and --rm-eps have no effect.
)";

int main(int argc, char** argv) {
  Program program(
      "Make each transcript's graph, from transition ids to words, for training and alignment.",
      "compile-train-graphs tree trans.mdl lang/L.fst ark:text.int ark:graphs.ark", kNotes);
  TransitionScales scales{.transition = 0, .self_loop = 0};
  program.options().Bind("transition-scale", scales.transition,
                         "Of the costs of transitions other than self-loops");
  program.options().Bind("self-loop-scale", scales.self_loop,
                         "Of the costs of taking and of leaving self-loops");
  const auto& disambig_symbols = program.Option(
      "read-disambig-syms", "", "A file of the lexicon's disambiguation symbols, if it has any");
  const auto& reorder =
      program.Option("reorder", true, "Self-loops follow their forward transition; must be true");
  program.options().Ignore("batch-size");
  program.options().Ignore("rm-eps");
  const auto& tree_name = program.Argument("tree");
  const auto& model_name = program.Argument("model");
  const auto& lexicon = program.Argument("lexicon-fst");
  const auto& input = program.Argument("ids-rspecifier");
  const auto& output = program.Argument("graphs-wspecifier");

  return program.Run(argc, argv, [&] {
    Require(reorder, "--reorder=false is not supported");
    scales.Validate();
    const auto tree = ReadObject<Tree>(tree_name);
    const auto model = ReadObject<TransitionModel>(model_name);
    const TranscriptCompiler compiler(
        ReadObject<Wfst>(lexicon),
        disambig_symbols.empty() ? std::set<int>() : ReadLabels(disambig_symbols));
    const std::string misfit =
        fmt::format("{}, {} and {} disagree", lexicon, tree_name, model_name);
    TransformTable<std::vector<int>, Wfst>(input, output, [&](const auto&, const auto& words) {
      const Wfst phones = compiler.Compile(words);
      return WithContext(misfit, [&] { return ExpandPhones(phones, tree, model, scales); });
    });
  });
}
