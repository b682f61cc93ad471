#include "nnet/inference/ivectors.h"

#include <algorithm>

#include "base/integers.h"

namespace jebena {

void IvectorOptions::Bind(Options& options) {
  options.Bind("ivectors", offline, "A table of one i-vector per utterance");
  options.Bind("utt2spk", utt2spk, "A table of speakers, if the i-vectors are by speaker");
  options.Bind("online-ivectors", online, "A table of matrices, with an i-vector every few frames");
  options.Bind("online-ivector-period", online_period, "The frames from one of those to the next");
}

void IvectorOptions::Validate() const {
  Require(offline.empty() || online.empty(), "--ivectors and --online-ivectors exclude each other");
  Require(online.empty() || online_period > 0,
          "--online-ivectors needs a positive --online-ivector-period, found {}", online_period);
  Require(online.empty() || utt2spk.empty(),
          "--utt2spk goes with --ivectors, not --online-ivectors");
}

Vector Ivectors::AtFrame(int frame) const {
  constexpr int64_t kSlackFrames = 50;
  if (rows.empty()) return {};
  const int wanted = period == 0 ? 0 : frame / period;
  const int last = rows.rows() - 1;
  Require(int64_t{wanted - last} * period <= kSlackFrames,
          "its {} online i-vectors do not reach frame {}; is --online-ivector-period={} right?",
          rows.rows(), frame, period);
  const std::span<const float> row = rows.Row(std::min(wanted, last));
  return {row.begin(), row.end()};
}

IvectorSource::IvectorSource(const IvectorOptions& options) : period_(options.online_period) {
  if (!options.offline.empty()) offline_.emplace(options.offline, options.utt2spk);
  if (!options.online.empty()) online_.emplace(options.online, "");
}

Ivectors IvectorSource::Of(const std::string& utterance) {
  if (!offline_ && !online_) return {};
  Ivectors ivectors;
  if (offline_) {
    const Vector& vector = offline_->At(utterance);
    ivectors.rows = Matrix(1, Size(vector), vector);
  } else {
    ivectors = {online_->At(utterance), period_};
  }
  WithContext(offline_ ? offline_->name() : online_->name(), [&] {
    if (ivectors.rows.empty()) throw ItemError("its entry is empty");
    RequireFinite(ivectors.rows);
  });
  return ivectors;
}

void IvectorSource::Close() {
  if (offline_) offline_->Close();
  if (online_) online_->Close();
}

}  // namespace jebena
