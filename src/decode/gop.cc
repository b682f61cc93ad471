#include "decode/gop.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"
#include "base/text.h"
#include "decode/phone-segments.h"
#include "io/lines.h"

namespace jebena {
namespace {

constexpr double kSkippedLogPosterior = -10;
constexpr int kMaxPhone = 1 << 20;

std::map<int, int> ReadPhoneMap(std::string_view name) {
  std::map<int, int> map;
  ForEachLine(name, [&](std::string_view line) {
    const std::vector<std::string_view> fields = Words(line);
    Require(fields.size() == 2, "expected two phone numbers, `old new`, found {}", Quote(line));
    const int old_phone = Parse<int>(fields[0]);
    const int new_phone = Parse<int>(fields[1]);
    Require(std::min(old_phone, new_phone) >= 0 && new_phone <= kMaxPhone,
            "phones go from 0 to {}, found {}", kMaxPhone, Quote(line));
    Require(map.emplace(old_phone, new_phone).second, "phone {} is repeated", old_phone);
  });
  return map;
}

}  // namespace

void GopOptions::Bind(Options& options) {
  options.Bind("log-applied", log_applied, "The outputs are logs of posteriors");
  options.Bind("phone-map", phone_map, "File of lines `old new`, which merges phones");
  options.Bind("skip-phones-string", skipped_phones,
               "Phones, after the map and between colons, that get no score and do not compete");
}

GopScorer::GopScorer(const TransitionModel& model, const GopOptions& options)
    : options_(options), model_(model), num_pdfs_(model.NumPdfs()) {
  if (options.phone_map.empty()) {
    for (const int phone : model.topology().Phones()) phone_map_[phone] = phone;
  } else {
    phone_map_ = ReadPhoneMap(options.phone_map);
  }
  for (const auto& [old_phone, phone] : phone_map_) pdfs_.resize(std::max(Size(pdfs_), phone + 1));
  for (const TransitionModel::Tuple& tuple : model.tuples()) {
    std::vector<int>& pdfs = pdfs_[Mapped(tuple.phone)];
    pdfs.insert(pdfs.end(), {tuple.forward_pdf, tuple.self_loop_pdf});
  }
  for (std::vector<int>& pdfs : pdfs_) {
    std::sort(pdfs.begin(), pdfs.end());
    pdfs.erase(std::unique(pdfs.begin(), pdfs.end()), pdfs.end());
  }
  WithContext("--skip-phones-string", [&] {
    for (const int phone : ParseList<int>(options.skipped_phones, ':')) {
      Require(phone >= 0 && phone < Size(pdfs_), "phones go from 0 to {}, found {}",
              Size(pdfs_) - 1, phone);
      pdfs_[phone].clear();
    }
  });
}

int GopScorer::Mapped(int phone) const {
  const auto found = phone_map_.find(phone);
  if (found != phone_map_.end()) return found->second;
  throw Error("{} has no phone {}", options_.phone_map.empty() ? "the model" : options_.phone_map,
              phone);
}

double GopScorer::LogPosterior(std::span<const float> frame, int phone) const {
  if (pdfs_[phone].empty()) return kSkippedLogPosterior;
  double sum = 0;
  for (const int pdf : pdfs_[phone]) {
    sum += options_.log_applied ? std::exp(double{frame[pdf]}) : frame[pdf];
  }
  if (!(sum >= 0 && std::isfinite(sum))) {
    throw ItemError("the posteriors of phone {} sum to {}; check --log-applied", phone, sum);
  }
  return std::log(std::max(sum, std::numeric_limits<double>::min()));
}

std::vector<PhoneScore> GopScorer::Score(std::span<const int> ids, std::span<const int> phones,
                                         const Matrix& posteriors) const {
  if (Size(ids) != posteriors.rows() || Size(phones) != posteriors.rows()) {
    throw ItemError(
        "there are {} rows of outputs, {} transition ids and {} phones; each frame needs one of "
        "each (see ali-to-phones --per-frame, and --frame-subsampling-factor)",
        posteriors.rows(), ids.size(), phones.size());
  }
  Require(ids.empty() || posteriors.cols() == num_pdfs_,
          "the outputs have {} columns, but the model has {} pdfs", posteriors.cols(), num_pdfs_);
  std::vector<PhoneScore> scores;
  Vector lpp(pdfs_.size());
  for (const PhoneSegment& segment : SplitToPhones(model_, ids)) {
    const int phone = Mapped(phones[segment.start]);
    if (pdfs_[phone].empty()) continue;
    for (int rival = 0; rival < Size(lpp); ++rival) {
      double sum = 0;
      for (int i = 0; i < segment.frames; ++i) {
        sum += LogPosterior(posteriors.Row(segment.start + i), rival);
      }
      lpp[rival] = static_cast<float>(sum / segment.frames);
    }
    Vector features = {static_cast<float>(phone)};
    features.insert(features.end(), lpp.begin(), lpp.end());
    for (const float rival : lpp) features.push_back(lpp[phone] - rival);
    scores.push_back(
        {phone, lpp[phone] - *std::max_element(lpp.begin(), lpp.end()), std::move(features)});
  }
  return scores;
}

}  // namespace jebena
