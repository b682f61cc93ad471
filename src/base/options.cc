#include "base/options.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/text.h"

namespace jebena {
namespace {

using Value = std::optional<std::string>;

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

const std::string& Given(const Value& value) {
  Require(value.has_value(), "needs a value, written as --name=value");
  return *value;
}

void Assign(bool& variable, const Value& value) {
  const std::string word = Lowercase(value.value_or("true"));
  variable = word == "true" || word == "t" || word == "1";
  Require(variable || word == "false" || word == "f" || word == "0",
          "expected true or false, found {}", Quote(value.value_or("")));
}
void Assign(std::string& variable, const Value& value) { variable = Given(value); }
void Assign(std::optional<int>& variable, const Value& value) {
  variable = Parse<int>(Given(value));
}
void Assign(Value& variable, const Value& value) { variable = value.value_or(""); }
template <class Number>
void Assign(Number& variable, const Value& value) {
  variable = Parse<Number>(Given(value));
  Require(!std::isnan(variable), "expected a number, found {}", Quote(*value));
}

std::string Show(const std::optional<int>& value) { return value ? std::to_string(*value) : ""; }
std::string Show(const Value& value) { return value.value_or(""); }
template <class T>
std::string Show(const T& value) {
  return fmt::format("{}", value);
}

// The fewest letters to add, drop or change.
size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t changed = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({changed, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// What to tell the user who has typed a name that is none of these. A part of a name counts too.
std::string Advice(std::string_view typed, const std::vector<std::string_view>& names) {
  constexpr size_t kShortestPart = 3;
  std::optional<std::pair<size_t, std::string_view>> nearest;
  for (const std::string_view name : names) {
    const size_t distance = EditDistance(typed, name);
    const bool is_part = typed.size() >= kShortestPart && name.find(typed) != std::string::npos;
    const bool is_near = is_part || 5 * distance <= 2 * std::max(typed.size(), name.size());
    if (is_near && (!nearest || distance < nearest->first)) nearest = {distance, name};
  }
  return nearest ? fmt::format("did you mean --{}?", nearest->second) : "--help lists the options";
}

}  // namespace

OptionSetting OptionSetting::Parse(std::string_view text) {
  Require(text.starts_with("--"), "expected --name=value, found {}", Quote(text));
  text.remove_prefix(2);
  const size_t equals = text.find('=');
  OptionSetting setting{.name = Lowercase(Trim(text.substr(0, equals)))};
  std::replace(setting.name.begin(), setting.name.end(), '_', '-');
  if (equals != std::string_view::npos) setting.value = Trim(text.substr(equals + 1));
  return setting;
}

void Options::Add(std::string name, Variable variable, std::string help) {
  std::string default_text = std::visit([](const auto* value) { return Show(*value); }, variable);
  entries_.push_back({std::move(name), variable, std::move(default_text), std::move(help)});
}

void Options::Ignore(std::string name) { entries_.push_back({.name = std::move(name)}); }

void Options::Set(const OptionSetting& setting) {
  const auto entry = std::ranges::find(entries_, setting.name, &Entry::name);
  if (entry == entries_.end()) {
    std::vector<std::string_view> names;
    for (const Entry& known : entries_) {
      if (known.variable) names.push_back(known.name);
    }
    throw Error("unknown option {}; {}", Quote("--" + setting.name), Advice(setting.name, names));
  }
  if (!entry->variable) return;
  WithContext("--" + setting.name, [&] {
    std::visit([&](auto* variable) { Assign(*variable, setting.value); }, *entry->variable);
  });
}

std::string Options::Help() const {
  constexpr size_t kColumn = 34;
  std::string text;
  for (const Entry& entry : entries_) {
    if (!entry.variable) continue;
    const std::string usage = fmt::format("  --{}={}", entry.name, entry.default_text);
    text += usage.size() + 2 > kColumn ? usage + '\n' + std::string(kColumn, ' ')
                                       : usage + std::string(kColumn - usage.size(), ' ');
    text += entry.help + '\n';
  }
  return text;
}

}  // namespace jebena
