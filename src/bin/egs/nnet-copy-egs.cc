#include <cmath>

#include "base/log.h"
#include "io/table-lookup.h"
#include "program/program.h"
#include "program/tally.h"
#include "train/examples/example-dealer.h"
#include "train/examples/frame-selection.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Copy examples to one or more tables, and select frames, weight or rename outputs.",
      "nnet-copy-egs --frame=0 ark:egs.ark ark:egs.1.ark ark:egs.2.ark");
  FrameOptions frame_options;
  frame_options.Bind(program.options());
  DealOptions deal_options;
  deal_options.Bind(program.options());
  const auto& weights_in =
      program.Option("weights", "", "Table of a factor for each example's 'output'");
  const auto& names_in =
      program.Option("outputs", "", "Table of a new name for each example's 'output'");
  const auto& seed = program.Option("srand", 0, "Seed for the random choices");
  const auto& input = program.Argument("egs-rspecifier");
  const auto& outputs = program.Arguments("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    FrameSelector selector(frame_options);
    Random random(DeriveSeed(seed, "frames"));
    TableReader<Example> reader(input);
    std::optional<TableLookup<float>> weights;
    std::optional<TableLookup<std::string>> names;
    if (!weights_in.empty()) weights.emplace(weights_in);
    if (!names_in.empty()) names.emplace(names_in);
    ExampleDealer<Example> dealer(outputs, deal_options, Random(seed));

    int64_t without_frame = 0;
    const auto write = [&](const std::string& key, Example example) {
      if (weights) {
        const float weight = weights->At(key);
        Require(std::isfinite(weight), "{}: the weight is {}", weights->name(), weight);
        NamedIo(example.ios, "output").values.Scale(weight);
      }
      if (!selector.Apply(example, random)) {
        ++without_frame;
        return;
      }
      if (names) RenameIo(example.ios, "output", names->At(key));
      dealer.Write(key, example);
    };
    ForEachEntry(reader, [&](const std::string& key, Example& example) {
      const int copies = dealer.DrawCopies();
      for (int copy = 1; copy < copies; ++copy) write(key, example);
      if (copies > 0) write(key, std::move(example));
    });

    if (weights) weights->Close();
    if (names) names->Close();
    if (without_frame > 0) {
      Warn("Dropped {} examples that have no output at --frame={}", without_frame,
           frame_options.frame);
    }
    if (dealer.written() == 0)
      throw NothingDoneError("{}: no example is left to write", reader.name());
    Log("Wrote {} examples.", dealer.written());
    dealer.Commit();
  });
}
