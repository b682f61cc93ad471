#include "exchange/onnx/features.h"

#include <limits>
#include <numeric>

#include "feat/audio/full-scale.h"

namespace jebena::exporting {
namespace {

// (batch, frames, length). The signal is mirrored at its ends.
Value CutFrames(const Value& samples, const FramingOptions& options) {
  const Framer framer(options);
  const Value size = SizeOf(samples, 1);
  const int slack = options.snip_edges ? framer.shift() - framer.length() : framer.shift() / 2;
  const Value starts = Range((size + slack) / framer.shift()) * framer.shift();
  Ints offsets(framer.length());
  std::iota(offsets.begin(), offsets.end(), framer.StartOf(0));
  const Value places = Unsqueeze(starts, {1}) + offsets;
  const Value folded = Op("Mod", {Op("Max", {places, -1 - places}), size * 2});
  return Op("Gather", {samples, Op("Min", {folded, size * 2 - 1 - folded})}, {{"axis", 1}});
}

Value Standardized(const Value& samples) {
  const Value centred = samples - Mean(samples, {1});
  return centred / Op("Sqrt", {Mean(centred * centred, {1}) + kWaveformEpsilon});
}

// The window stays whole at the ends, by no longer being centred.
Value SubtractSlidingMean(Value features, int window) {
  const Value frames = SizeOf(features, 1);
  // Without their overall mean the running sums stay small, and so exact.
  features = features - Op("ReduceSum", {features, Ints{1}}) / ToFloat(frames);
  const Value size = Op("Min", {frames, window});
  const Value first = Op("Min", {Op("Max", {Range(frames) - window / 2, 0}), frames - size});
  const Value sums = Op("CumSum", {features, 1});
  const auto at = [](const Value& x, const Value& times) {
    return Op("Gather", {x, times}, {{"axis", 1}});
  };
  return features - (at(sums, first + size - 1) - at(sums - features, first)) / ToFloat(size);
}

}  // namespace

Value FeaturesOf(const Value& samples, const FrontEndOptions& options) {
  const FeatureOptions& features = options.features;
  Require(!features.use_energy && !features.htk_compat && features.use_power && features.use_log,
          "features can be exported only as logs of powers, without --use-energy or --htk-compat");
  Require(!options.cmvn || (options.cmvn->center && !options.cmvn->norm_vars),
          "only a centred mean can be exported, without --norm-vars");
  if (features.is_waveform) {
    Require(!options.cmvn, "a waveform takes no --cmvn-config");
    return CutFrames(features.normalize_waveform ? Standardized(samples) : samples, features.frame);
  }
  const LinearStages stages = FeatureExtractor(features).ToMatrices();
  const int bins = stages.mel_banks.cols();
  Vector dither_power(bins);
  for (int row = 0; row < 2 * bins; ++row) {
    for (const float weight : stages.spectrum.Row(row)) {
      dither_power[row % bins] += features.dither * features.dither * weight * weight;
    }
  }

  const Value parts = MatMul(CutFrames(samples * kFullScale, features.frame), stages.spectrum);
  const Value squares = parts * parts;
  const Value power = ColRange(squares, 0, bins) + ColRange(squares, bins, bins) + dither_power;
  Value result = Op(
      "Log", {Op("Max", {MatMul(power, stages.mel_banks), std::numeric_limits<float>::epsilon()})});
  if (!stages.cepstrum.empty()) result = MatMul(result, stages.cepstrum);
  return options.cmvn ? SubtractSlidingMean(result, options.cmvn->window) : result;
}

}  // namespace jebena::exporting
