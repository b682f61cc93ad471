#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/integers.h"
#include "base/text.h"
#include "cli/program.h"
#include "io/output.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

struct Evidence {
  void Add(const Matrix& log_posteriors) {
    if (frames == 0) sums.resize(log_posteriors.cols());
    Require(log_posteriors.cols() == Size(sums), "it has {} classes, but {} has {}",
            log_posteriors.cols(), Quote(key), sums.size());
    for (int row = 0; row < log_posteriors.rows(); ++row) {
      for (int col = 0; col < Size(sums); ++col) sums[col] += log_posteriors(row, col);
    }
    frames += log_posteriors.rows();
  }

  [[nodiscard]] std::string Line() const {
    const auto best = std::ranges::max_element(sums);
    // Sums would claim certainty, since neighbouring frames are far from independent.
    double total = 0;
    for (const double each : sums) total += std::exp((each - *best) / static_cast<double>(frames));
    return fmt::format("{} {} {} {:g}\n", key, best - sums.begin(), sums.size(), 1 / total);
  }

  std::string key;
  DoubleVector sums;
  int64_t frames = 0;
};

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Choose each utterance's class from its frames' log-posteriors.\n"
      "Writes lines of a key, the class, the number of classes, and a score: the softmax of the "
      "mean log-posteriors.",
      "choose-class 'ark:nnet-compute 1.raw scp:feats.scp ark:- |' classes.txt");
  const auto& joins = program.Option(
      "join-pieces", false,
      "Count each KEY.START that follows KEY as part of it, as --cut-after makes them");
  const auto& input = program.Argument("log-posteriors-rspecifier");
  const auto& output_name = program.Argument("classes-out");

  return program.Run(argc, argv, [&] {
    TableReader<Matrix> log_posteriors(input);
    Output output(output_name);
    std::optional<Evidence> latest;
    ForEachEntry(log_posteriors, [&](const std::string& key, const Matrix& frames) {
      if (frames.empty()) throw ItemError("it has no frames");
      // Minus infinity is the log of a posterior of 0.
      if (std::ranges::any_of(frames.values(), [](float value) { return std::isnan(value); }))
        throw ItemError("it has a NaN");
      if (latest && !(joins && key.substr(0, key.rfind('.')) == latest->key))
        output.Write(std::exchange(latest, std::nullopt)->Line());
      if (!latest) latest = {key};
      latest->Add(frames);
    });
    if (latest) output.Write(latest->Line());
    output.Commit();
  });
}
