#include "cli/program.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Add up the rows of each matrix, which gives a vector.",
                  "matrix-sum-rows ark:feats.ark ark,t:-");
  const auto& input = program.Argument("matrices-rspecifier");
  const auto& output = program.Argument("vectors-wspecifier");

  return program.Run(argc, argv, [&] {
    TransformTable<Matrix, Vector>(input, output, [](const std::string&, const Matrix& matrix) {
      DoubleVector sums(matrix.cols());
      for (int row = 0; row < matrix.rows(); ++row) {
        for (int col = 0; col < matrix.cols(); ++col) sums[col] += matrix(row, col);
      }
      return Vector(sums.begin(), sums.end());
    });
  });
}
