// What changes in the course of a training. Progress runs from 0 to 1.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/options.h"

namespace jebena {

struct ScheduleOptions {
  void Bind(Options& options);

  double initial_learning_rate = 0.002;
  double final_learning_rate = 0.0002;
  std::string decay = "geometric";
  double warmup = 0;
  std::string dropout;
  double max_change_rate = 0;
};

class TrainingSchedule {
 public:
  // Throws if the options make no sense.
  explicit TrainingSchedule(const ScheduleOptions& options);

  [[nodiscard]] float LearningRate(double progress) const;
  [[nodiscard]] float MaxChangeScale(double progress) const;
  // Nothing if there is no schedule for it.
  [[nodiscard]] std::optional<float> Dropout(double progress) const;

 private:
  struct Point {
    double progress;
    double proportion;
  };

  static std::vector<Point> ParsePoints(const std::string& text);

  ScheduleOptions options_;
  std::vector<Point> dropout_;
};

}  // namespace jebena
