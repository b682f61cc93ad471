#include <algorithm>
#include <cmath>

#include "cli/program.h"
#include "cli/table-or-file.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

constexpr float kLogFloor = 1e-20F;

void Softmax(std::span<float> row) {
  const float largest = *std::max_element(row.begin(), row.end());
  double sum = 0;
  for (float& value : row) {
    value = std::exp(value - largest);
    sum += value;
  }
  for (float& value : row) value = static_cast<float>(value / sum);
}

float Power(float base, float exponent) {
  if (base < 0 && exponent != std::trunc(exponent)) {
    throw ItemError("{} has no real power {}", base, exponent);
  }
  return static_cast<float>(std::pow(double{base}, double{exponent}));
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Copy matrices, and apply functions to their values.\n"
      "The scale comes first; then the logarithm, exponential or softmax; then the power.",
      "copy-matrix --scale=0.5 ark:feats.ark ark,t:-");
  const auto& binary = program.Option("binary", true, "Write a single file in binary form");
  const auto& scale = program.Option("scale", 1.0F, "Multiply by this");
  const auto& log = program.Option("apply-log", false, "Take logarithms, of 1e-20 at least");
  const auto& exp = program.Option("apply-exp", false, "Take exponentials");
  const auto& softmax = program.Option("apply-softmax-per-row", false, "Take each row's softmax");
  const auto& power = program.Option("apply-power", 1.0F, "Raise to this power");
  const auto& input = program.Argument("matrices-rspecifier|file-in");
  const auto& output = program.Argument("matrices-wspecifier|file-out");

  return program.Run(argc, argv, [&] {
    Require(!(log && exp) && !(softmax && (log || exp)),
            "give only one of --apply-log, --apply-exp and --apply-softmax-per-row");
    CopyTableOrFile<Matrix>(input, output, BinaryIf(binary), [&](Matrix& matrix) {
      const auto apply = [&](auto function) {
        for (float& value : matrix.values()) value = function(value);
      };
      if (scale != 1) apply([&](float x) { return x * scale; });
      if (log) apply([](float x) { return std::log(std::max(x, kLogFloor)); });
      if (exp) apply([](float x) { return std::exp(x); });
      for (int row = 0; softmax && row < matrix.rows(); ++row) Softmax(matrix.Row(row));
      if (power != 1) apply([&](float x) { return Power(x, power); });
    });
  });
}
