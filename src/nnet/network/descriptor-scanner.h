// The words and symbols of a descriptor, as configs and xconfigs write it.
#pragma once

#include <string>
#include <string_view>

namespace jebena {

// Each call takes what it finds from the front of the text, and skips the spaces before that.
class DescriptorScanner {
 public:
  // A word ends at a space or at one of `symbols`.
  DescriptorScanner(std::string_view text, std::string_view symbols)
      : text_(text), word_ends_(std::string(symbols) + " \t") {}

  // A name or a number. Throws if there is none.
  std::string_view Word();

  bool Accept(char symbol);
  void Expect(char symbol);
  void ExpectEnd() const;

 private:
  [[nodiscard]] std::string Upcoming() const;

  std::string_view text_;
  std::string word_ends_;
};

// Whatever walks a descriptor recurses, so its nesting has a limit.
void RequireDescriptorDepth(int depth);

}  // namespace jebena
