#include "bin/hmm/flat-start-arguments.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The model has dummy Gaussians of the given dimension. A set of shared phones acts as one, and has
the counts of its smallest. To the next phone, one of --ci-phones is like a beginning. The counts
are lines `left phone count` and `phone count`.

Pdfs are numbered as in Kaldi, with three exceptions. Kaldi ignores the counts if phones have one
pdf class, leaves those without pdfs after a ci phone, and gives all phones the same number of
classes.
)";

int main(int argc, char** argv) {
  Program program(
      "Make a tree whose pdfs depend on the phone and the one before, and its transition model.",
      "gmm-init-biphone --ci-phones=1 topo 10 biphone.mdl biphone.tree", kNotes);
  const auto& independent =
      program.Option("ci-phones", "", "Phones that ignore their context, as in 1:2:3");
  const auto& counts =
      program.Option("phone-counts", "", "A file from count-phones; rare pairs then share pdfs");
  BiphoneOptions options;
  program.options().Bind("min-biphone-count", options.min_biphone_count,
                         "A pair that is seen this often has pdfs of its own");
  program.options().Bind("min-monophone-count", options.min_monophone_count,
                         "A phone that is seen more often has pdfs of its own for its rare pairs");
  const FlatStartArguments arguments(program);

  return program.Run(argc, argv, [&] {
    if (!counts.empty()) options.counts = ReadPhoneCounts(counts);
    arguments.Write([&](const Topology& topology, const PhoneSets& sets) {
      WithContext("--ci-phones", [&] {
        for (const int phone : ParseList<int>(independent, ':')) {
          Require(topology.hmm_numbers().contains(phone), "the topology has no phone {}", phone);
          options.context_independent.insert(phone);
        }
      });
      return BiphoneTree(topology, sets, options);
    });
  });
}
