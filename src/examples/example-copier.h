// Copies examples to several tables, round-robin or at random, with some of them left out or
// repeated. They may be of any type that has ScaleOutput and RenameOutput.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "base/random.h"
#include "base/text.h"
#include "examples/example.h"
#include "io/table-lookup.h"
#include "io/tally.h"

namespace jebena {

struct CopyOptions {
  void Bind(Options& options) {
    options.Bind("random", at_random, "Choose each example's output at random, not in turn");
    options.Bind("keep-proportion", copies, "Copies of each example, on average");
    options.Bind("weights", weights, "Table of a factor for each example's 'output'");
    options.Bind("outputs", names, "Table of a new name for each example's 'output'");
    options.Bind("srand", seed, "Seed for the random choices");
  }

  bool at_random = false;
  float copies = 1;
  std::string weights;
  std::string names;
  int seed = 0;
};

inline void ScaleOutput(Example& example, float factor) {
  NamedIo(example.ios, "output").values.Scale(factor);
}

inline void RenameOutput(Example& example, const std::string& name) {
  RenameIo(example.ios, "output", name);
}

template <class T>
class ExampleCopier {
 public:
  ExampleCopier(std::string_view input, const std::vector<std::string>& outputs,
                const CopyOptions& options)
      : options_(options), random_(options.seed), reader_(input) {
    constexpr float kMostCopies = 1e9;
    Require(options.copies >= 0 && options.copies <= kMostCopies,
            "--keep-proportion must be from 0 to {}, not {}", kMostCopies, options.copies);
    if (!options.weights.empty()) weights_.emplace(options.weights);
    if (!options.names.empty()) names_.emplace(options.names);
    for (const std::string& output : outputs) writers_.emplace_back(output);
  }

  // `edit` may change each copy, and says whether to write it.
  void CopyAll(const std::function<bool(T&)>& edit) {
    ForEachEntry(reader_, [&](const std::string& key, T& example) {
      const int copies = DrawCopies();
      for (int copy = 1; copy < copies; ++copy) Copy(key, example, edit);
      if (copies > 0) Copy(key, std::move(example), edit);
    });
    if (weights_) weights_->Close();
    if (names_) names_->Close();
  }

  void Commit() {
    if (written_ == 0) throw NothingDoneError("{}: no example is left to write", reader_.name());
    Log("Wrote {} examples.", written_);
    for (TableWriter<T>& writer : writers_) writer.Close();
    for (TableWriter<T>& writer : writers_) writer.Commit();
  }

 private:
  int DrawCopies() {
    const float whole = std::floor(options_.copies);
    return static_cast<int>(whole) + (random_.Chance(options_.copies - whole) ? 1 : 0);
  }

  void Copy(const std::string& key, T example, const std::function<bool(T&)>& edit) {
    if (weights_) {
      const float weight = weights_->At(key);
      Require(std::isfinite(weight), "{}: the weight is {}", weights_->name(), weight);
      ScaleOutput(example, weight);
    }
    if (!edit(example)) return;
    if (names_) RenameOutput(example, names_->At(key));
    const int64_t tables = std::ssize(writers_);
    writers_[options_.at_random ? random_.Below(tables) : written_ % tables].Write(key, example);
    ++written_;
  }

  CopyOptions options_;
  Random random_;
  TableReader<T> reader_;
  std::optional<TableLookup<float>> weights_;
  std::optional<TableLookup<std::string>> names_;
  std::deque<TableWriter<T>> writers_;
  int64_t written_ = 0;
};

}  // namespace jebena
