#include "base/text.h"
#include "cli/program.h"
#include "fst/symbol-map.h"
#include "hmm/flat-start-model.h"
#include "hmm/flat-start.h"
#include "io/codec.h"
#include "lang/lang.h"
#include "text/tokens.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Silence is the token `<space>`. A phone's HMM repeats its token and then the blank, at no cost.
The tree looks one phone back, so that a blank must come between two that are the same. Search,
alignment and lattices then work as on any other model:

    make-letter-lexicon --tokens=tokens.txt ark:text lexicon.txt
    make-lang --topology=ctc --silence-probability=0.98 lexicon.txt lang
    ctc-init-model tokens.txt lang ctc.mdl tree
    make-graph --arpa=lm.arpa lang tree ctc.mdl HCLG.fst
    nnet-am-init ctc.mdl final.raw final.mdl
)";

int main(int argc, char** argv) {
  Program program(
      "Make the tree and the transition model by which graphs follow the rules of CTC.\n"
      "The language directory is from make-lang --topology=ctc, and its phones are tokens.",
      "ctc-init-model tokens.txt ctc-lang ctc.mdl ctc.tree", kNotes);
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& tokens_name = program.Argument("tokens");
  const auto& folder = program.Argument("lang-dir");
  const auto& model_name = program.Argument("model-out");
  const auto& tree_name = program.Argument("tree-out");

  return program.Run(argc, argv, [&] {
    const Tokens tokens(tokens_name);
    const std::filesystem::path lang = folder;
    const auto topology = ReadObject<Topology>((lang / "topo").string());
    const SymbolTable phones = SymbolTable::Read((lang / lang::kPhones).string());
    const std::set<int> silence = ReadLabels(lang / lang::kOptionalSilence);
    Require(topology.IsCtc() && silence.size() == 1,
            "{}: expected one from make-lang --topology=ctc", folder);

    std::vector<int> outputs(topology.Phones().back() + 1, tokens.blank());
    for (const auto& [phone, name] : phones.symbols()) {
      if (!topology.hmm_numbers().contains(phone)) continue;
      const std::optional<int> token = tokens.Find(silence.contains(phone) ? Tokens::kSpace : name);
      Require(token || silence.contains(phone), "{}: it lacks the phone {} of {}", tokens_name,
              Quote(name), folder);
      outputs[phone] = token.value_or(tokens.blank());
    }
    const Tree tree = CtcTree(outputs, *silence.begin());
    WriteFlatStart(tree, topology, 1, model_name, tree_name, BinaryIf(binary));
  });
}
