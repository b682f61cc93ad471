#include "train/fit/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "base/integers.h"
#include "base/text.h"

namespace jebena {
namespace {

double ParseFraction(std::string_view text) {
  const double value = TryParse<double>(text).value_or(-1);
  Require(value >= 0 && value <= 1, "expected a number from 0 to 1, found {}", Quote(text));
  return value;
}

}  // namespace

void ScheduleOptions::Bind(Options& options) {
  options.Bind("initial-learning-rate", initial_learning_rate,
               "At the end of the warm-up; SGD's is on the sum of the minibatch's gradients");
  options.Bind("final-learning-rate", final_learning_rate, "Of the last step");
  options.Bind("learning-rate-decay", decay,
               "From the one to the other: geometric, linear or cosine");
  options.Bind("warmup", warmup, "The fraction of the training in which the rate rises from 0");
  options.Bind("max-change-rate", max_change_rate,
               "If above 0, max-change follows the learning rate, and is as stated at this one");
  options.Bind("dropout-schedule", dropout,
               "Such as 0,0@0.2,0.3@0.5,0; by default as in the model");
}

TrainingSchedule::TrainingSchedule(const ScheduleOptions& options)
    : options_(options),
      dropout_(WithContext("--dropout-schedule", [&] { return ParsePoints(options.dropout); })) {
  for (const double rate : {options.initial_learning_rate, options.final_learning_rate}) {
    Require(rate > 0 && std::isfinite(rate), "a learning rate must be positive, found {}", rate);
  }
  Require(options.decay == "geometric" || options.decay == "linear" || options.decay == "cosine",
          "--learning-rate-decay: expected geometric, linear or cosine, found {}",
          Quote(options.decay));
  Require(options.warmup >= 0 && options.warmup < 1, "--warmup must be at least 0 and below 1");
}

// Items are proportion@progress. The first and the last sit at 0 and 1, and a bare one between them
// at 0.5.
std::vector<TrainingSchedule::Point> TrainingSchedule::ParsePoints(const std::string& text) {
  std::vector<Point> points;
  if (text.empty()) return points;
  const std::vector<std::string_view> items = Split(text, ',');
  for (int i = 0; i < Size(items); ++i) {
    const std::vector<std::string_view> parts = Split(items[i], '@');
    const bool is_end = i == 0 || i + 1 == Size(items);
    Require(Size(parts) <= (is_end ? 1 : 2),
            "{}: only the items between the first and the last take one @position",
            Quote(items[i]));
    const double bare = is_end ? std::min(i, 1) : 0.5;
    points.push_back({parts.size() == 2 ? ParseFraction(parts[1]) : bare, ParseFraction(parts[0])});
  }
  Require(std::ranges::is_sorted(points, {}, &Point::progress), "the positions must rise");
  return points;
}

float TrainingSchedule::LearningRate(double progress) const {
  const double first = options_.initial_learning_rate;
  const double last = options_.final_learning_rate;
  if (progress < options_.warmup) {
    constexpr double kLeast = 0.01;  // A rate of 0 would mark the model as frozen.
    return static_cast<float>(first * std::max(progress / options_.warmup, kLeast));
  }
  double decayed = (progress - options_.warmup) / (1 - options_.warmup);
  if (options_.decay == "geometric")
    return static_cast<float>(first * std::pow(last / first, decayed));
  if (options_.decay == "cosine") decayed = (1 - std::cos(std::numbers::pi * decayed)) / 2;
  return static_cast<float>(std::lerp(first, last, decayed));
}

float TrainingSchedule::MaxChangeScale(double progress) const {
  const double reference = options_.max_change_rate;
  return reference > 0 ? static_cast<float>(LearningRate(progress) / reference) : 1;
}

std::optional<float> TrainingSchedule::Dropout(double progress) const {
  if (dropout_.empty()) return std::nullopt;
  const auto next = std::ranges::upper_bound(dropout_, progress, {}, &Point::progress);
  if (next == dropout_.end()) return dropout_.back().proportion;
  const Point& last = next[-1];
  return std::lerp(last.proportion, next->proportion,
                   (progress - last.progress) / (next->progress - last.progress));
}

}  // namespace jebena
