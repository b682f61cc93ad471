#include "base/options.h"

#include <algorithm>
#include <cctype>
#include <cmath>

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
  const auto entry = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& known) { return known.name == setting.name; });
  Require(entry != entries_.end(), "unknown option {}; --help lists the options",
          Quote("--" + setting.name));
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
