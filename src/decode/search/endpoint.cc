#include "decode/search/endpoint.h"

#include <algorithm>

#include "base/text.h"

namespace jebena {

void EndpointOptions::Bind(Options& options) {
  options.Bind("endpoint.silence-phones", silence_phones, "Their numbers, between colons");
  for (Rule& rule : rules) {
    const std::string name = fmt::format("endpoint.rule{}.", &rule - rules.data() + 1);
    options.Bind(name + "must-contain-nonsilence", rule.needs_speech, "Only after some speech");
    options.Bind(name + "min-trailing-silence", rule.min_trailing_silence, "In seconds");
    options.Bind(name + "max-relative-cost", rule.max_relative_cost, "Of ending the sentence");
    options.Bind(name + "min-utterance-length", rule.min_length, "In seconds");
  }
}

EndpointDetector::EndpointDetector(const EndpointOptions& options, const TransitionModel& model,
                                   float frame_shift)
    : options_(options), frame_shift_(frame_shift), is_silence_(model.num_ids() + 1) {
  const std::vector<int> phones = WithContext("--endpoint.silence-phones", [&] {
    Require(!options.silence_phones.empty(), "it is required");
    return ParseList<int>(options.silence_phones, ':');
  });
  for (int id = 1; id <= model.num_ids(); ++id) {
    is_silence_[id] = std::ranges::count(phones, model.TupleOf(id).phone) > 0;
  }
}

bool EndpointDetector::HasEnded(const Decoder& decoder) const {
  if (decoder.frames() == 0) return false;
  // Most paths end in speech, so a short look back is tried first.
  int silent_frames = 0;
  for (int count = 8; silent_frames < decoder.frames(); count *= 4) {
    const std::vector<int> ids = decoder.LatestIds(count);
    const auto speech =
        std::find_if(ids.rbegin(), ids.rend(), [&](int id) { return !IsSilence(id); });
    silent_frames = static_cast<int>(speech - ids.rbegin());
    if (silent_frames < count) break;
  }
  const float silence = static_cast<float>(silent_frames) * frame_shift_;
  const float length = static_cast<float>(decoder.frames()) * frame_shift_;
  const float relative_cost = decoder.FinalRelativeCost();
  return std::ranges::any_of(options_.rules, [&](const EndpointOptions::Rule& rule) {
    return (length > silence || !rule.needs_speech) && silence >= rule.min_trailing_silence &&
           relative_cost <= rule.max_relative_cost && length >= rule.min_length;
  });
}

}  // namespace jebena
