#include "examples/merge-table.h"

#include "examples/example-mask.h"

namespace jebena {

void MergeOptions::Bind(Options& options) {
  options.Bind("minibatch-size", sizes,
               "Allowed sizes: 64, or 1:32,64, or by example size: 100=64/200=32");
  options.Bind("compress", compress, "Compress the minibatches, with some loss");
  options.Bind("mixed-lengths", mixed_lengths,
               "Also join examples that differ in length, and group similar ones");
  // Kaldi's programs ignore these too.
  options.Ignore("discard-partial-minibatches");
  options.Ignore("measure-output-frames");
}

void PrepareToCompress(std::span<ExampleIo> ios) {
  for (ExampleIo& io : ios) {
    ClearMaskedRows(io.values, MaskOf(ios, io.name));
    WithContext(io.name, [&] { RequireFinite(io.values); });
  }
}

}  // namespace jebena
