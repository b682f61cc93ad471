#include "nnet/network/descriptor-scanner.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace jebena {

std::string_view DescriptorScanner::Word() {
  text_ = Trim(text_);
  const std::string_view word = text_.substr(0, text_.find_first_of(word_ends_));
  if (word.empty()) throw Error("expected a name or a number, found {}", Upcoming());
  text_.remove_prefix(word.size());
  return word;
}

bool DescriptorScanner::Accept(char symbol) {
  text_ = Trim(text_);
  if (!text_.starts_with(symbol)) return false;
  text_.remove_prefix(1);
  return true;
}

void DescriptorScanner::Expect(char symbol) {
  if (!Accept(symbol)) throw Error("expected \"{}\", found {}", symbol, Upcoming());
}

void DescriptorScanner::ExpectEnd() const {
  Require(Trim(text_).empty(), "unexpected {} after the descriptor", Quote(Trim(text_)));
}

std::string DescriptorScanner::Upcoming() const {
  return text_.empty() ? "the end of the descriptor" : Quote(text_);
}

void RequireDescriptorDepth(int depth) {
  Require(depth <= kMaxDescriptorDepth, "the descriptor nests deeper than the limit of {}",
          kMaxDescriptorDepth);
}

}  // namespace jebena
