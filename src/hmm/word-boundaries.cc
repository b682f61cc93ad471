#include "hmm/word-boundaries.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/integers.h"
#include "base/text.h"
#include "io/lines.h"

namespace jebena {
namespace {

using enum PhonePosition;

constexpr auto kNames =
    std::to_array<std::string_view>({"nonword", "begin", "end", "internal", "singleton"});

}  // namespace

WordBoundaries WordBoundaries::Read(std::string_view name) {
  std::map<int, PhonePosition> positions;
  ForEachLine(name, [&](std::string_view line) {
    const auto [phone, type] = SplitFirstWord(line);
    const auto* found = std::ranges::find(kNames, type);
    Require(found != kNames.end(),
            "expected a phone and begin, internal, end, singleton or nonword, found {}",
            Quote(line));
    const auto position = static_cast<PhonePosition>(found - kNames.begin());
    Require(positions.emplace(Parse<int>(phone), position).second, "phone {} is repeated", phone);
  });
  Require(!positions.empty(), "{}: expected the positions of phones, but the file is empty", name);
  WordBoundaries boundaries;
  boundaries.name_ = name;
  for (const auto& [phone, position] : positions) boundaries.Add(phone, position);
  return boundaries;
}

WordBoundaries WordBoundaries::ForPlainPhones(int count) {
  WordBoundaries boundaries;
  boundaries.Add(1, kNonword);
  for (int plain = 1; plain <= count; ++plain) {
    for (const PhonePosition position : {kBegin, kEnd, kInternal, kSingleton}) {
      boundaries.Add(Size(boundaries.forms_) + 1, position);
    }
  }
  return boundaries;
}

void WordBoundaries::Add(int phone, PhonePosition position) {
  if (forms_of_plain_.empty() || position == kNonword ||
      forms_of_plain_.back().contains(position)) {
    forms_of_plain_.emplace_back();
  }
  forms_of_plain_.back()[position] = phone;
  forms_[phone] = {position, num_plain_phones()};
}

const WordBoundaries::Form& WordBoundaries::FormOf(int phone) const {
  const auto found = forms_.find(phone);
  Require(found != forms_.end(), "{} has no line for phone {}", name_, phone);
  return found->second;
}

std::vector<int> WordBoundaries::Phones() const {
  std::vector<int> phones;
  phones.reserve(forms_.size());
  for (const auto& [phone, form] : forms_) phones.push_back(phone);
  return phones;
}

std::vector<int> WordBoundaries::InWord(std::span<const int> plain_phones) const {
  std::vector<int> phones;
  for (int i = 0; i < Size(plain_phones); ++i) {
    const bool is_last = i + 1 == Size(plain_phones);
    const PhonePosition position =
        i == 0 ? (is_last ? kSingleton : kBegin) : (is_last ? kEnd : kInternal);
    const std::map<PhonePosition, int>& forms = FormsOf(plain_phones[i]);
    Require(forms.contains(position), "{}: phone {} has no form of the type {}", name_,
            forms.begin()->second, kNames[static_cast<int>(position)]);
    phones.push_back(forms.at(position));
  }
  return phones;
}

std::string WordBoundaries::ToText() const {
  std::string text;
  for (const auto& [phone, form] : forms_) {
    text += fmt::format("{} {}\n", phone, kNames[static_cast<int>(form.position)]);
  }
  return text;
}

std::string_view SuffixOf(PhonePosition position) {
  constexpr auto kSuffixes = std::to_array<std::string_view>({"", "_B", "_E", "_I", "_S"});
  return kSuffixes[static_cast<int>(position)];
}

}  // namespace jebena
