#include "cli/program.h"
#include "feat/transform/speaker-lookup.h"
#include "io/tally.h"
#include "matrix/linalg/linalg.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

Matrix Transformed(const Matrix& features, const Matrix& transform) {
  const int dim = features.cols();
  if (features.empty() || (transform.cols() != dim && transform.cols() != dim + 1)) {
    throw ItemError("the transform has {} columns, and the features have dim {}", transform.cols(),
                    dim);
  }
  const DoubleMatrix linear =
      Transposed(DoubleMatrix(transform.Block(0, transform.rows(), 0, dim)));
  DoubleMatrix result = Multiply(DoubleMatrix(features), linear);
  for (int t = 0; t < result.rows() && transform.cols() > dim; ++t) {
    for (int i = 0; i < result.cols(); ++i) result(t, i) += transform(i, dim);
  }
  return Matrix(result);
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Multiply each frame of features by a matrix. One more column in it is an offset.\n"
      "The matrices are a table, or a single file for all utterances.",
      "transform-feats ivector/final.mat scp:feats.scp ark:transformed.ark");
  const auto& utt2spk = program.Option("utt2spk", "", "Table of speakers, for matrices by speaker");
  const auto& transforms = program.Argument("transforms-rspecifier|transform-in");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    std::optional<SpeakerLookup<Matrix>> table;
    Matrix global;
    if (IsTableSpecifier(transforms)) {
      table.emplace(transforms, utt2spk);
    } else {
      global = ReadObject<Matrix>(transforms);
    }
    TableReader<Matrix> reader(input);
    TableWriter<Matrix> writer(output);
    ForEachEntry(reader, [&](const std::string& key, const Matrix& features) {
      writer.Write(key, Transformed(features, table ? table->At(key) : global));
    });
    if (table) table->Close();
    writer.Commit();
  });
}
