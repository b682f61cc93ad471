// Goodness of pronunciation. The log posterior of a phone in a frame is that of all its pdfs, and
// LPP(q) is its mean over a segment. If p should have been said there, GOP = LPP(p) - max LPP(q).
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/options.h"
#include "hmm/transition-model.h"
#include "matrix/matrix.h"

namespace jebena {

struct GopOptions {
  void Bind(Options& options);

  bool log_applied = true;
  std::string phone_map;
  std::string skipped_phones = "0";
};

struct PhoneScore {
  int phone = 0;
  float gop = 0;
  Vector features;  // p, each LPP(q), and each LPP(p) - LPP(q).
};

class GopScorer {
 public:
  // `model` must outlive this object.
  GopScorer(const TransitionModel& model, const GopOptions& options);

  // One score for each segment whose phone is not skipped. The arguments have an element or a row
  // for each frame; if they disagree, that is an ItemError.
  [[nodiscard]] std::vector<PhoneScore> Score(std::span<const int> ids, std::span<const int> phones,
                                              const Matrix& posteriors) const;

 private:
  [[nodiscard]] int Mapped(int phone) const;
  [[nodiscard]] double LogPosterior(std::span<const float> frame, int phone) const;

  GopOptions options_;
  const TransitionModel& model_;
  int num_pdfs_;
  std::map<int, int> phone_map_;
  std::vector<std::vector<int>> pdfs_;  // Per mapped phone; none if it is skipped.
};

}  // namespace jebena
