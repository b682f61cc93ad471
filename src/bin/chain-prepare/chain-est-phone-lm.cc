#include "chain/prepare/phone-lm.h"
#include "cli/program.h"
#include "fst/wfst-codec.h"
#include "io/tally.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Of the longer histories it keeps those that predict the most; the choice may differ from Kaldi's.
)";

int main(int argc, char** argv) {
  Program program(
      "Estimate the n-gram model of phones from which the denominator graph is made.\n"
      "It has no smoothing: a sequence of phones that was never seen has no path.",
      "chain-est-phone-lm --num-extra-lm-states=2000 ark:phone-text.ark phone_lm.fst", kNotes);
  PhoneLmOptions options;
  options.Bind(program.options());
  const auto& binary = program.Option("binary", true, "Write in binary form");
  const auto& input = program.Argument("phones-rspecifier");
  const auto& output = program.Argument("phone-lm-out");

  return program.Run(argc, argv, [&] {
    PhoneLmEstimator estimator(options);
    TableReader<std::vector<int>> sentences(input);
    ForEachEntry(sentences, [&](const std::string&, const std::vector<int>& phones) {
      estimator.Count(phones);
    });
    WriteObject(output, estimator.Estimate(), BinaryIf(binary));
  });
}
