// Deals examples of any type out to several tables, with some of them left out or repeated.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"
#include "base/random.h"
#include "io/table-writer.h"

namespace jebena {

struct DealOptions {
  void Bind(Options& options) {
    options.Bind("random", at_random, "Choose each example's output at random, not in turn");
    options.Bind("keep-proportion", copies, "Copies of each example, on average");
  }

  bool at_random = false;
  float copies = 1;
};

template <class T>
class ExampleDealer {
 public:
  ExampleDealer(const std::vector<std::string>& outputs, const DealOptions& options, Random random)
      : options_(options), random_(random) {
    constexpr float kMostCopies = 1e9;
    Require(options.copies >= 0 && options.copies <= kMostCopies,
            "--keep-proportion must be from 0 to {}, not {}", kMostCopies, options.copies);
    for (const std::string& output : outputs) writers_.emplace_back(output);
  }

  [[nodiscard]] int64_t written() const { return written_; }

  // How often to write the next example.
  int DrawCopies() {
    const float whole = std::floor(options_.copies);
    return static_cast<int>(whole) + (random_.Chance(options_.copies - whole) ? 1 : 0);
  }

  void Write(std::string_view key, const T& example) {
    const int64_t tables = std::ssize(writers_);
    writers_[options_.at_random ? random_.Below(tables) : written_ % tables].Write(key, example);
    ++written_;
  }

  void Commit() {
    for (TableWriter<T>& writer : writers_) writer.Close();
    for (TableWriter<T>& writer : writers_) writer.Commit();
  }

 private:
  DealOptions options_;
  Random random_;
  std::deque<TableWriter<T>> writers_;
  int64_t written_ = 0;
};

}  // namespace jebena
