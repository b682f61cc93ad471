#include "cli/program.h"
#include "hmm/transition-model.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"
#include "matrix/posterior.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Kaldi's --per-pdf does not count the last transition id; this does.
)";

int main(int argc, char** argv) {
  Program program("Sum the weights of posteriors for each transition id, or for each pdf.",
                  "post-to-tacc --per-pdf=true --binary=false 1.mdl ark:post.ark -", kNotes);
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& per_pdf = program.Option("per-pdf", false, "Sum for each pdf");
  const auto& model_name = program.Argument("model");
  const auto& input = program.Argument("posteriors-rspecifier");
  const auto& output = program.Argument("vector-out");

  return program.Run(argc, argv, [&] {
    const auto model = ReadObject<TransitionModel>(model_name);
    DoubleVector sums(per_pdf ? model.NumPdfs() : model.num_ids() + 1);
    TableReader<Posterior> posteriors(input);
    ForEachEntry(posteriors, [&](const std::string&, const Posterior& posterior) {
      for (int frame = 0; frame < posterior.frames(); ++frame) {
        for (const auto& [id, weight] : posterior.Frame(frame)) {
          const int pdf = model.TransitionOf(id).pdf;
          sums[per_pdf ? pdf : id] += weight;
        }
      }
    });
    WriteObject(output, Vector(sums.begin(), sums.end()), BinaryIf(binary));
  });
}
