#include "examples/minibatch-rules.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "base/error.h"
#include "base/text.h"

namespace jebena {

MinibatchRules::MinibatchRules(std::string_view text) {
  WithContext("--minibatch-size=" + std::string(text), [&] {
    const std::vector<std::string_view> rules = Split(text, '/');
    for (const std::string_view rule : rules) {
      Require(rules.size() == 1 || rule.find('=') != std::string_view::npos,
              "each of several rules starts with an example size, as in 100=128/200=64");
      rules_.push_back(ParseRule(rule));
    }
  });
}

MinibatchRules::Rule MinibatchRules::ParseRule(std::string_view text) {
  Rule rule{};
  if (const size_t equals = text.find('='); equals != std::string_view::npos) {
    rule.example_size = Parse<int>(Trim(text.substr(0, equals)));
    Require(rule.example_size > 0, "an example size must be positive, not {}", rule.example_size);
    text.remove_prefix(equals + 1);
  }
  for (const std::string_view item : Split(text, ',')) {
    const std::vector<int> ends = ParseList<int>(item, ':');
    Require(!ends.empty() && ends.size() <= 2 && ends.front() > 0 && ends.front() <= ends.back(),
            "expected a positive size or low:high, found {}", Quote(item));
    rule.allowed.push_back({ends.front(), ends.back()});
  }
  return rule;
}

int MinibatchRules::Largest(int example_size) const {
  return LargestUpTo(example_size, std::numeric_limits<int>::max());
}

int MinibatchRules::LargestUpTo(int example_size, int available) const {
  const Rule& nearest =
      *std::min_element(rules_.begin(), rules_.end(), [&](const Rule& a, const Rule& b) {
        return std::abs(a.example_size - example_size) < std::abs(b.example_size - example_size);
      });
  int largest = 0;
  for (const Range& range : nearest.allowed) {
    if (range.low <= available) largest = std::max(largest, std::min(range.high, available));
  }
  return largest;
}

}  // namespace jebena
