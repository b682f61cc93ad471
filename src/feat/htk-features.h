// HTK's feature files, big-endian throughout:
//
//   int32 frames   int32 frame period in 100 ns   int16 bytes per frame   int16 kind   floats
#pragma once

#include "feat/feature-extractor.h"
#include "io/codec.h"
#include "matrix/matrix.h"

namespace jebena {

// Features, with the options that made them.
struct HtkFeatures {
  const Matrix& values;
  const FeatureOptions& options;
};

template <>
struct Codec<HtkFeatures> {
  static constexpr bool kUnmarked = true;
  static void Write(Writer& writer, const HtkFeatures& features);
};

}  // namespace jebena
