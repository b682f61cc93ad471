#include "examples/range-examples.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "base/integers.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "examples/utterance-cutter.h"
#include "examples/utterance-examples.h"
#include "io/lines.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

struct Range {
  int output;
  int start;
  int frames;
  int label;
};

using Ranges = std::unordered_map<std::string, std::vector<Range>>;

Ranges ReadRanges(std::string_view file, int outputs, int classes) {
  Ranges ranges;
  ForEachLine(file, [&](std::string_view line) {
    const std::vector<std::string_view> words = Words(line);
    Require(words.size() == 6, "expected utterance output unused start frames label, found {}",
            Quote(line));
    const auto field = [&](int place, std::string_view name, int least, int most) {
      const int value = Parse<int>(words[place]);
      Require(value >= least && value <= most, "{}: expected {} to {}, found {}", name, least, most,
              value);
      return value;
    };
    ranges[std::string(words[0])].push_back(
        {field(1, "output", 0, outputs - 1), field(3, "start", 0, kMaxTime),
         field(4, "frames", 1, kMaxTime), field(5, "label", 0, classes - 1)});
  });
  return ranges;
}

// A range that runs past the end moves left.
Example Cut(const Matrix& features, const Range& range, const RangeOptions& options) {
  if (range.frames > features.rows()) {
    throw ItemError("the utterance has only {} frames", features.rows());
  }
  const int start = std::min(range.start, features.rows() - range.frames);
  GeneralMatrix input(features.Block(start, range.frames, 0, features.cols()));
  RequireFinite(input);
  if (options.compress) input.Compress();
  Example example;
  example.ios.push_back(MakeIo("input", std::move(input)));
  example.ios.push_back(MakeLabel(range.label, options.classes));
  return example;
}

}  // namespace

void RangeOptions::Bind(Options& options) {
  options.Bind("num-pdfs", classes, "The number of classes; required");
  options.Bind("compress", compress, "Compress, with some loss");
}

void MakeRangeExamples(std::string_view ranges, std::string_view features,
                       std::span<const std::string> outputs, const RangeOptions& options) {
  Require(options.classes > 0 && options.classes <= kMaxDim,
          "--num-pdfs: expected 1 to {}, found {}", kMaxDim, options.classes);
  Ranges waiting = ReadRanges(ranges, Size(outputs), options.classes);
  std::deque<TableWriter<Example>> writers(outputs.begin(), outputs.end());
  TableReader<Matrix> utterances(features);
  Tally tally(utterances.name());
  std::optional<int> dim;
  while (const auto utterance = utterances.Next()) {
    const auto listed = waiting.extract(utterance->key);
    if (listed.empty()) continue;
    for (const Range& range : listed.mapped()) {
      const std::string key =
          fmt::format("{}-{}-{}-{}", utterance->key, range.start, range.frames, range.label);
      tally.Process(key, [&] {
        const Example example = Cut(utterance->value, range, options);
        RequireOneDim("features", utterance->value.cols(), dim);
        writers[range.output].Write(key, example);
      });
    }
  }
  if (!waiting.empty()) {
    Warn("{} lacks {} of the utterances in {}, such as {}", utterances.name(), waiting.size(),
         ranges, Quote(waiting.begin()->first));
  }
  tally.Finish();
  for (TableWriter<Example>& writer : writers) writer.Close();
  for (TableWriter<Example>& writer : writers) writer.Commit();
}

}  // namespace jebena
