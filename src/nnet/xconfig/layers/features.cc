// Layers that prepare the features, and have nothing to train.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/text.h"
#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

void FixedAffine(Layer& layer) {
  const int dim = layer.OutDim();
  if (layer.Bool("write-init-config")) {
    layer.WriteTo({&Expansion::initial});
    if (layer.Int("delay") != 0) layer.Step("@.delayed", "NoOp");
    layer.Output("output", layer.Int("delay"), "linear");
  }
  layer.WriteTo({&Expansion::reference});
  layer.Read(layer.in());
  layer.Map("@", "FixedAffine", dim, "");
  layer.WriteTo({&Expansion::final});
  layer.Read(layer.in());
  layer.Add("@", "FixedAffine", dim, "matrix=$affine-transform-file");
}

// Turns liftered cepstra back into log filter-bank energies. The last column is a bias of 0.
Matrix InverseDct(int bins, int cepstra, double lifter) {
  constexpr double kPi = std::numbers::pi;
  Matrix matrix(bins, cepstra + 1);
  for (int k = 0; k < cepstra; ++k) {
    const double liftering = lifter == 0 ? 1 : 1 + 0.5 * lifter * std::sin(kPi * k / lifter);
    const double scale = std::sqrt((k == 0 ? 1.0 : 2.0) / bins) / liftering;
    for (int n = 0; n < bins; ++n) {
      matrix(n, k) = static_cast<float>(scale * std::cos(kPi * (n + 0.5) * k / bins));
    }
  }
  return matrix;
}

void Idct(Layer& layer) {
  constexpr int kMaxBins = 1 << 12;
  const int dim = layer.OutDim();
  Require(std::max(dim, layer.InDim()) <= kMaxBins, "its dims are beyond the limit of {}",
          kMaxBins);
  layer.AddMatrixFile(layer.Text("affine-transform-file"),
                      InverseDct(dim, layer.InDim(), layer.Number("cepstral-lifter")));
  layer.Add("@", "FixedAffine", dim, "matrix=$affine-transform-file");
}

void SpecAugment(Layer& layer) {
  layer.Step("@.freq-mask", "GeneralDropout", "specaugment-max-proportion=$freq-max-proportion");
  layer.Step("@.time-mask", "SpecAugmentTimeMask",
             "zeroed-proportion=$time-zeroed-proportion time-mask-max-frames");
}

// Kaldi cannot read one node with two scales in a sum; hence the copies.
void Delta(Layer& layer) {
  const std::string& x = layer.in();
  layer.Range(x + "_copy1", x, 0, layer.InDim());
  layer.Range(x + "_copy2", x, 0, layer.InDim());
  layer.Read(
      fmt::format("Append({0}, Sum(Offset(Scale(-1, {0}_copy1), -1), Offset({0}, 1)), "
                  "Sum(Offset({0}, -2), Offset({0}, 2), Scale(-2, {0}_copy2)))",
                  x));
  layer.Step(x + "_2", "NoOp");
  layer.Step("@", "BatchNorm");
}

// The maps lie side by side; the result has the filters of all of them at each height in turn.
void CombineFeatureMaps(Layer& layer) {
  const int height = layer.Dim("height");
  const std::array maps = {layer.Dim("num-filters1"), layer.Dim("num-filters2"),
                           layer.Int("num-filters3") == 0 ? 0 : layer.Dim("num-filters3")};
  const int filters = maps[0] + maps[1] + maps[2];
  Require(layer.InDimOver("height") == filters,
          "the input's dim {} is not height={} times the {} filters", layer.InDim(), height,
          filters);
  std::vector<std::string> columns;
  for (int h = 0; h < height; ++h) {
    int map_start = 0;
    for (const int size : maps) {
      for (int f = 0; f < size; ++f) columns.push_back(std::to_string(map_start + h * size + f));
      map_start += height * size;
    }
  }
  layer.Add("@", "Permute", layer.InDim(), "column-map=" + Join(columns, ","));
}

}  // namespace

std::vector<LayerType> FeatureLayers() {
  return {
      {"fixed-affine-layer", "A matrix from a file, usually from nnet-get-feature-transform.",
       "affine-transform-file! dim delay=0 write-init-config=true", FixedAffine},
      {"idct-layer",
       "From MFCCs back to log filter banks. It writes the file, so safe mode refuses it.",
       "affine-transform-file! dim cepstral-lifter=22 include-in-init=false", Idct},
      {"spec-augment-layer", "In training, zeroes bands of frequency and spans of time.",
       "freq-max-proportion=0.5 time-zeroed-proportion=0.2 time-mask-max-frames=20 "
       "include-in-init=false",
       SpecAugment},
      {"delta-layer", "One node with its first and second differences in time, then batch-norm.",
       "", Delta},
      {"combine-feature-maps-layer",
       "Turns images that lie side by side into one with all their filters.",
       "height! num-filters1! num-filters2! num-filters3=0", CombineFeatureMaps},
  };
}

}  // namespace jebena::xconfig
