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
  void ReportLoss(fmt::format_string<Args...> format, Args&&... args) {
    if (loss.empty()) loss = fmt::format(format, std::forward<Args>(args)...);
  }

  template <class... Args>
  void ReportWarning(fmt::format_string<Args...> format, Args&&... args) {
    warnings.insert(fmt::format(format, std::forward<Args>(args)...));
  }

  std::string loss;  // Why the samples are not the whole recording; empty if they are.
  std::set<std::string> warnings;  // Oddities that good recordings have too.
};

}  // namespace jebena
