#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "train/objective.h"

namespace jebena {

// The objective of each output over a run, in the lines that Kaldi's scripts parse.
class ObjectiveLog {
 public:
  explicit ObjectiveLog(int print_interval) : print_interval_(print_interval) {}

  // Logs the output's average so far if `minibatch` begins a new interval.
  void Add(const std::string& output, int64_t minibatch, const Score& score);

  void PrintTotalStats() const;
  [[nodiscard]] bool HasWeight() const;

 private:
  struct Scores {
    Score overall;
    Score interval;
    int64_t interval_number = 0;
  };

  int print_interval_;
  std::map<std::string, Scores> outputs_;
};

}  // namespace jebena
