// Position-dependent phones: each of a lexicon's phones has one form for each place in a word, and
// silence also has a bare one for between words. word_boundary.int has lines `phone type`.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jebena {

// In the order in which Kaldi numbers the forms of a phone.
enum class PhonePosition { kNonword, kBegin, kEnd, kInternal, kSingleton };

constexpr bool BeginsUnit(PhonePosition position) {
  return position != PhonePosition::kInternal && position != PhonePosition::kEnd;
}
constexpr bool EndsUnit(PhonePosition position) {
  return position != PhonePosition::kInternal && position != PhonePosition::kBegin;
}

class WordBoundaries {
 public:
  // Takes an extended file name.
  static WordBoundaries Read(std::string_view name);
  // For the phones 1 to `count`, of which the first is silence.
  static WordBoundaries ForPlainPhones(int count);

  [[nodiscard]] std::vector<int> Phones() const;
  // These throw if the file lacks the phone.
  [[nodiscard]] PhonePosition PositionOf(int phone) const { return FormOf(phone).position; }
  // The forms of a phone are numbered in a row, and these rows from 1 up.
  [[nodiscard]] int PlainPhoneOf(int phone) const { return FormOf(phone).plain_phone; }
  [[nodiscard]] const std::map<PhonePosition, int>& FormsOf(int plain_phone) const {
    return forms_of_plain_.at(plain_phone - 1);
  }
  [[nodiscard]] int num_plain_phones() const { return static_cast<int>(forms_of_plain_.size()); }

  // The forms that the plain phones of a word take.
  [[nodiscard]] std::vector<int> InWord(std::span<const int> plain_phones) const;

  // The content of a file.
  [[nodiscard]] std::string ToText() const;

 private:
  struct Form {
    PhonePosition position;
    int plain_phone;
  };

  // In rising order.
  void Add(int phone, PhonePosition position);
  [[nodiscard]] const Form& FormOf(int phone) const;

  std::string name_ = "word_boundary.int";
  std::map<int, Form> forms_;
  std::vector<std::map<PhonePosition, int>> forms_of_plain_;
};

// What phones.txt adds to a phone's name, such as "_B".
std::string_view SuffixOf(PhonePosition position);

}  // namespace jebena
