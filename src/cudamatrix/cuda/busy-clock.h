// Adds up the time that a stream spends between pairs of marks.
#pragma once

#include <utility>
#include <vector>

#include "cudamatrix/cuda/cuda-api.h"

namespace jebena::cuda {

class BusyClock {
 public:
  // A start, or an end.
  void Mark(cudaStream_t stream) {
    marks_.push_back(Create<Event>("make an event", cudaEventCreateWithFlags, cudaEventDefault));
    Check(cudaEventRecord(marks_.back().get(), stream), "time its work");
  }

  // The stream must have passed all marks.
  double TakeSeconds() {
    constexpr double kMillisecond = 1e-3;
    const std::vector<Event> marks = std::exchange(marks_, {});
    double seconds = 0;
    for (size_t end = 1; end < marks.size(); end += 2) {
      float milliseconds = 0;
      Check(cudaEventElapsedTime(&milliseconds, marks[end - 1].get(), marks[end].get()),
            "time its work");
      seconds += kMillisecond * milliseconds;
    }
    return seconds;
  }

 private:
  std::vector<Event> marks_;
};

}  // namespace jebena::cuda
