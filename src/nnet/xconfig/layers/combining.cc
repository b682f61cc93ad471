// Layers without parameters that combine or rearrange rows, where no descriptor does.
#include <cmath>

#include "base/text.h"
#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

void ElementwiseProduct(Layer& layer) {
  layer.Map("@", "ElementwiseProduct", layer.InDimOver("num-inputs"), "");
}

void Max(Layer& layer) {
  const int dim = layer.InDimOver("num-inputs");
  layer.Add("@", "Maxpooling", dim,
            fmt::format("input-x-dim=$num-inputs input-y-dim=1 input-z-dim={} "
                        "pool-x-size=$num-inputs pool-y-size=1 pool-z-size=1 "
                        "pool-x-step=$num-inputs pool-y-step=1 pool-z-step=1",
                        dim));
}

void L2Norm(Layer& layer) { layer.Map("@", "Pnorm", 1, ""); }

void L2Normalize(Layer& layer) {
  layer.Step("@", "Normalize", fmt::format("target-rms={}", 1 / std::sqrt(layer.InDim())));
}

void Transpose(Layer& layer) {
  const int rows = layer.Dim("num-rows");
  const int cols = layer.InDimOver("num-rows");
  std::vector<std::string> sources;
  for (int col = 0; col < cols; ++col) {
    for (int row = 0; row < rows; ++row) sources.push_back(std::to_string(row * cols + col));
  }
  layer.Add("@", "Permute", layer.InDim(), "column-map=" + Join(sources, ","));
}

void ColumnsToFrames(Layer& layer) {
  const int frames = layer.Dim("num-frames");
  const int dim = layer.InDimOver("num-frames");
  layer.Step("@.whole", "NoOp");
  std::vector<std::string> parts;
  for (int part = 0; part < frames; ++part) {
    layer.Range(fmt::format("@.part{}", part), "@.whole", part * dim, dim);
    parts.push_back(fmt::format("Round({}, {})", layer.top(), frames));
  }
  layer.Read(fmt::format("Switch({})", Join(parts, ", ")));
}

void PoolHelper(Layer& layer) {
  const int filters = layer.InDimOver("height");
  Require(filters < layer.InDim(), "height must be at least 2");
  layer.Read(Shifted(layer.in(), 1));
  layer.Step("@.whole", "NoOp");
  layer.Range("@", "@.whole", filters, layer.InDim() - filters);
}

void StopGradient(Layer& layer) { layer.Step("@", "NoOp", "backprop-scale=0"); }

}  // namespace

std::vector<LayerType> CombiningLayers() {
  return {
      {"product-layer",
       "The product, element by element, of inputs that lie side by side: input=Append(a, b).",
       "num-inputs=2", ElementwiseProduct},
      {"max-layer", "The maximum of inputs that lie side by side; ties all get the gradient.",
       "num-inputs=2", Max},
      {"l2-norm-layer", "The Euclidean length of the row.", "", L2Norm},
      {"l2-normalize-layer", "The row divided by its Euclidean length.", "", L2Normalize},
      {"transpose-layer", "Takes the row as a matrix, stored row by row, and transposes it.",
       "num-rows!", Transpose},
      {"columns-to-frames-layer", "Spreads the columns of every k-th frame over k frames.",
       "num-frames!", ColumnsToFrames},
      {"pool-helper-layer", "Drops an image's first height and first frame.", "height!",
       PoolHelper},
      {"stop-gradient-layer", "The identity, with no gradient in the backward pass.", "",
       StopGradient},
  };
}

}  // namespace jebena::xconfig
