#include "hmm/flat-start-model.h"

#include <cmath>
#include <numbers>

#include "hmm/transition-model.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

constexpr int kMaxGaussianDim = 10000;

void WriteGaussian(Writer& writer, int dim) {
  const auto write = [&]<class T>(std::string_view token, const T& value) {
    writer.Token(token);
    Codec<T>::Write(writer, value);
  };
  const Matrix ones(1, dim, Vector(dim, 1));
  writer.Token("<DiagGMM>");
  writer.EndLine();
  // The log-density at 0, with means and variances of 1.
  write("<GCONSTS>", Vector{static_cast<float>(-0.5 * dim * (std::log(2 * std::numbers::pi) + 1))});
  write("<WEIGHTS>", Vector{1});
  write("<MEANS_INVVARS>", ones);
  write("<INV_VARS>", ones);
  writer.Token("</DiagGMM>");
  writer.EndLine();
}

}  // namespace

void WriteFlatStart(const Tree& tree, const Topology& topology, int dim,
                    std::string_view model_name, std::string_view tree_name, Encoding encoding) {
  Require(dim >= 1 && dim <= kMaxGaussianDim, "the dim goes from 1 to {}, found {}",
          kMaxGaussianDim, dim);
  Output model_file(model_name, Output::Mode::kDurable);
  Output tree_file(tree_name, Output::Mode::kDurable);
  Writer model_writer(model_file, encoding);
  Writer tree_writer(tree_file, encoding);

  const int num_pdfs = tree.NumPdfs();
  Encode(model_writer, TransitionModel::FromTree(tree, topology));
  model_writer.Token("<DIMENSION>");
  model_writer.Int(dim);
  model_writer.Token("<NUMPDFS>");
  model_writer.Int(num_pdfs);
  for (int pdf = 0; pdf < num_pdfs; ++pdf) WriteGaussian(model_writer, dim);
  model_file.Close();
  Encode(tree_writer, tree);
  tree_file.Commit();
  model_file.Commit();
}

}  // namespace jebena
