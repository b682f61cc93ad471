// Which numbers of examples a minibatch may have, as --minibatch-size gives them:
//
//   256                  exactly that
//   1:64,128             any of a set of sizes and ranges
//   100=128/200=32,64    by the size of the examples, with the nearest rule applying
#pragma once

#include <string_view>
#include <vector>

namespace jebena {

class MinibatchRules {
 public:
  explicit MinibatchRules(std::string_view text);

  // The size of a full minibatch.
  [[nodiscard]] int Largest(int example_size) const;

  // The largest allowed size that `available` examples can fill, or 0.
  [[nodiscard]] int LargestUpTo(int example_size, int available) const;

 private:
  struct Range {
    int low;
    int high;
  };
  struct Rule {
    int example_size;
    std::vector<Range> allowed;
  };

  static Rule ParseRule(std::string_view text);

  std::vector<Rule> rules_;
};

}  // namespace jebena
