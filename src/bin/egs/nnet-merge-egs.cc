#include "base/log.h"
#include "program/program.h"
#include "program/tally.h"
#include "train/examples/minibatch-queues.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Join examples of equal structure into minibatches.\n"
      "Examples that fill no allowed size at the end are discarded; a range from 1 keeps them all.",
      "nnet-merge-egs --minibatch-size=1:64 ark:egs.ark ark:minibatches.ark");
  const auto& sizes = program.Option(
      "minibatch-size", "256", "Allowed sizes: 64, or 1:32,64, or by example size: 100=64/200=32");
  const auto& compress =
      program.Option("compress", false, "Compress the minibatches, with some loss");
  // Kaldi's program ignores these too.
  for (const char* name :
       {"discard-partial-minibatches", "measure-output-frames", "multilingual-eg"}) {
    program.options().Ignore(name);
  }
  const auto& input = program.Argument("egs-rspecifier");
  const auto& output = program.Argument("minibatches-wspecifier");

  return program.Run(argc, argv, [&] {
    const MinibatchRules rules(sizes);
    TableReader<Example> reader(input);
    TableWriter<Example> writer(output);
    int64_t minibatches = 0;
    MinibatchQueues<Example> queues(rules, [&](std::span<const Example> examples) {
      Example merged = MergeExamples(examples);
      for (ExampleIo& io : merged.ios) {
        if (compress) io.values.Compress();
      }
      writer.Write(fmt::format("merged-{}-{}", minibatches++, examples.size()), merged);
    });

    int64_t count = 0;
    ForEachEntry(reader, [&](const std::string&, Example& example) {
      // Here, where it costs one example and not its whole minibatch.
      for (const ExampleIo& io : example.ios) {
        if (compress) WithContext(io.name, [&] { RequireFinite(io.values); });
      }
      ExampleShape shape = ShapeOf(example.ios);
      queues.Add(std::move(shape), std::move(example));
      ++count;
    });
    const int64_t discarded = queues.Finish();
    if (minibatches == 0) {
      throw NothingDoneError("{}: its {} examples fill no minibatch of --minibatch-size={}",
                             reader.name(), count, sizes);
    }
    if (discarded > 0) {
      Warn(
          "Discarded {} of {} examples, which fill no minibatch of --minibatch-size={}; "
          "a range such as 1:64 keeps them all",
          discarded, count, sizes);
    }
    Log("Merged {} examples into {} minibatches.", count - discarded, minibatches);
    writer.Commit();
  });
}
