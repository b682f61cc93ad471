#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "base/options.h"
#include "base/random.h"
#include "base/text.h"
#include "examples/example.h"
#include "io/table-reader.h"
#include "nnet/computer/computer.h"
#include "train/lda/lda-accumulator.h"

namespace jebena {

struct LdaStatsOptions {
  void Bind(Options& options);

  float rand_prune = 0;
  int srand = 0;
};

// Gathers the statistics of the rows of the node `output`, by the classes that examples label them
// with. The network runs in the modes that it has.
class LdaGatherer {
 public:
  LdaGatherer(Device device, Network network, const LdaStatsOptions& options);

  // `label` makes a plain example of each entry. Throws if no frame has a label.
  template <class T, class Label>
  LdaStats Gather(std::string_view specifier, Label&& label) && {
    TableReader<T> examples(specifier);
    while (std::optional<TableEntry<T>> entry = examples.Next()) {
      WithContext(fmt::format("{}: example {}", examples.name(), Quote(entry->key)),
                  [&] { Add(entry->key, label(std::move(entry->value))); });
    }
    return Finish(specifier);
  }

 private:
  void Add(std::string_view key, Example example);
  LdaStats Finish(std::string_view specifier);

  LdaStatsOptions options_;
  DeviceNetwork network_;
  int dim_;
  Computer computer_;
  Random pruning_;
  std::optional<LdaAccumulator> accumulator_;  // The first example tells the number of classes.
};

}  // namespace jebena
