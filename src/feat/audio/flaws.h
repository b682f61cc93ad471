// What is wrong with audio that could still be decoded.
#pragma once

#include <fmt/core.h>

#include <set>
#include <string>
#include <utility>

namespace jebena {

struct AudioFlaws {
  // Only the first is kept, as the later ones tend to follow from it.
  template <class... Args>
  void Lose(fmt::format_string<Args...> format, Args&&... args) {
    if (loss.empty()) loss = fmt::format(format, std::forward<Args>(args)...);
  }

  template <class... Args>
  void Doubt(fmt::format_string<Args...> format, Args&&... args) {
    doubts.insert(fmt::format(format, std::forward<Args>(args)...));
  }

  std::string loss;              // Why the samples are not the whole recording; empty if they are.
  std::set<std::string> doubts;  // Oddities that good recordings have too.
};

}  // namespace jebena
