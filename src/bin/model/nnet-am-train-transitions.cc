#include "cli/program.h"
#include "hmm/transition-estimate.h"
#include "io/tally.h"
#include "nnet/model/acoustic-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Set an acoustic model's transition probabilities and priors from alignments.",
                  "nnet-am-train-transitions 1.mdl ark:best.ali 2.mdl");
  TransitionEstimateOptions options;
  options.Bind(program.options());
  const auto& set_priors = program.Option("set-priors", true, "Also set the priors");
  const auto& prior_floor = program.Option("prior-floor", 5e-6F, "The least prior");
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("model-in");
  const auto& alignments_name = program.Argument("alignments-rspecifier");
  const auto& output = program.Argument("model-out");

  return program.Run(argc, argv, [&] {
    options.Validate();
    Require(prior_floor >= 0 && prior_floor < 1, "--prior-floor must be from 0 to below 1");
    AcousticModel model = ReadAcousticModel(input);
    DoubleVector per_id(model.transitions.num_ids() + 1);
    DoubleVector per_pdf(model.transitions.NumPdfs());
    TableReader<std::vector<int>> alignments(alignments_name);
    ForEachEntry(alignments, [&](const std::string&, const std::vector<int>& ids) {
      if (ids.empty()) throw ItemError("the alignment has no frames");
      for (const int id : ids) {
        ++per_pdf[model.transitions.TransitionOf(id).pdf];
        ++per_id[id];
      }
    });
    model.transitions = EstimateTransitions(model.transitions, per_id, options);
    if (set_priors) {
      NormalizeAndFloor(per_pdf, prior_floor);
      WithContext(input, [&] { SetPriors(model, per_pdf); });
    }
    WriteAcousticModel(output, model, BinaryIf(binary));
  });
}
