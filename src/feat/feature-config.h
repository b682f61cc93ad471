// The config of one of the programs compute-*-feats, for those who make the features themselves.
#pragma once

#include <string>

#include "feat/feature-extractor.h"

namespace jebena {

struct FeatureConfig {
  // `input` describes what the program takes when a config is named.
  void Bind(Options& options, std::string_view input);

  [[nodiscard]] bool IsGiven() const {
    return !fbank.empty() || !mfcc.empty() || !waveform.empty();
  }
  // Throws if it does more than make features.
  [[nodiscard]] FeatureOptions Read() const;

  std::string fbank;
  std::string mfcc;
  std::string waveform;
};

}  // namespace jebena
