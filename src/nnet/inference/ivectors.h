// The i-vectors that go with the features: one per utterance or speaker, or a row every few frames.
#pragma once

#include <optional>
#include <string>

#include "base/options.h"
#include "feat/transform/speaker-lookup.h"
#include "matrix/matrix-codec.h"

namespace jebena {

struct IvectorOptions {
  void Bind(Options& options);
  void Validate() const;

  [[nodiscard]] bool any() const { return !offline.empty() || !online.empty(); }

  std::string offline;
  std::string utt2spk;
  std::string online;
  int online_period = 0;
};

// Those of one utterance.
struct Ivectors {
  // Empty if there are none. The last row also serves a few frames after it; later ones throw.
  [[nodiscard]] Vector AtFrame(int frame) const;

  Matrix rows;
  int period = 0;  // 0 if one row serves all frames.
};

class IvectorSource {
 public:
  explicit IvectorSource(const IvectorOptions& options);

  // Missing or non-finite ones are an ItemError.
  Ivectors Of(const std::string& utterance);

  // Call it before committing any output: throws if a command behind a table failed.
  void Close();

 private:
  std::optional<SpeakerLookup<Vector>> offline_;
  std::optional<SpeakerLookup<Matrix>> online_;
  int period_;
};

}  // namespace jebena
