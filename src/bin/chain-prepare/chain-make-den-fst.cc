#include "base/log.h"
#include "chain/prepare/make-denominator.h"
#include "chain/prepare/pdf-graph.h"
#include "cli/program.h"
#include "fst/wfst-codec.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Each arc of den.fst costs time on every frame of a training, and the log gives their number.
normalization.fst is the same graph, free to start and end anywhere. Examples take their costs
from it, which keeps the objective below 0. So den.fst and the examples must come from the same
run.
)";

int main(int argc, char** argv) {
  Program program(
      "Make the denominator graph of chain training from a language model of phones.\n"
      "normalization.fst is its form for making examples.",
      "chain-make-den-fst tree trans.mdl phone_lm.fst den.fst normalization.fst", kNotes);
  const auto& tree_in = program.Argument("tree");
  const auto& model_in = program.Argument("model");
  const auto& lm_in = program.Argument("phone-lm");
  const auto& denominator_out = program.Argument("den-fst-out");
  const auto& normalization_out = program.Argument("normalization-fst-out");

  return program.Run(argc, argv, [&] {
    const auto tree = ReadObject<Tree>(tree_in);
    const TransitionModel model = ReadModelOf(tree, model_in);
    const auto lm = ReadObject<Wfst>(lm_in);
    const Wfst denominator = WithContext(lm_in, [&] { return MakeDenominator(lm, tree, model); });
    const Wfst normalization = MakeNormalization(denominator);
    Log("The denominator graph has {} states and {} arcs.", denominator.states.size(),
        denominator.NumArcs());

    RequireWritable(normalization_out);  // The two are of use only together.
    WriteObject(denominator_out, denominator, Encoding::kBinary);
    WriteObject(normalization_out, normalization, Encoding::kBinary);
  });
}
