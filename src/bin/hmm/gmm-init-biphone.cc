#include "bin/hmm/flat-start-arguments.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Make a tree whose pdfs depend on the phone and the one before, and its transition model.",
      "gmm-init-biphone --ci-phones=1 topo 10 biphone.mdl biphone.tree");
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
