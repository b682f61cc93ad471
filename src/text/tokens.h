// What the outputs of a CTC model stand for. tokens.txt has a line for each: a letter or a phone,
// <blank>, <space> for the end of a word, or <unused>.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jebena {

class Tokens {
 public:
  static constexpr std::string_view kBlank = "<blank>";
  static constexpr std::string_view kSpace = "<space>";
  static constexpr std::string_view kUnused = "<unused>";

  // Takes an extended file name.
  explicit Tokens(std::string_view name);

  [[nodiscard]] int size() const { return static_cast<int>(names_.size()); }
  [[nodiscard]] int blank() const { return outputs_.find(kBlank)->second; }
  [[nodiscard]] const std::string& NameOf(int output) const { return names_[output]; }
  [[nodiscard]] std::optional<int> Find(std::string_view name) const;
  // Whether it is part of a word.
  [[nodiscard]] bool IsWritten(int output) const;
  // Those of one character, in which words are spelled.
  [[nodiscard]] std::vector<std::string> Letters() const;

  // A character without a token is left out if it has no sound. If it has, the result is empty.
  [[nodiscard]] std::vector<std::string> Spell(std::string_view word) const;

 private:
  std::vector<std::string> names_;
  std::map<std::string, int, std::less<>> outputs_;
};

}  // namespace jebena
