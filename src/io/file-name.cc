#include "io/file-name.h"

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "io/specifier.h"

namespace jebena {
namespace {

constexpr const char* kSafeModeVariable = "JEBENA_ALLOW_COMMANDS";

FileName PlainFile(std::string_view name) {
  Require(name.find('|') == std::string_view::npos,
          "{}: a command to read from ends with |, and one to write to starts with it",
          Quote(name));
  Require(Trim(name) == name, "{}: a file name cannot start or end with a space", Quote(name));
  Require(!IsTableSpecifier(name), "{}: expected a single file here, not a table", Quote(name));
  const size_t colon = name.rfind(':');
  if (colon != std::string_view::npos && colon + 1 < name.size() &&
      name.find_first_not_of("0123456789", colon + 1) == std::string_view::npos) {
    return {FileName::Kind::kFile, std::string(name.substr(0, colon)),
            WithContext(name, [&] { return Parse<int64_t>(name.substr(colon + 1)); })};
  }
  return {FileName::Kind::kFile, std::string(name)};
}

}  // namespace

FileName FileName::ForReading(std::string_view name) {
  if (name.empty() || name == "-") return {};
  if (name.ends_with('|') && !name.starts_with('|')) {
    return {Kind::kCommand, std::string(Trim(name.substr(0, name.size() - 1)))};
  }
  return PlainFile(name);
}

FileName FileName::ForWriting(std::string_view name) {
  if (name.empty() || name == "-") return {};
  if (name.starts_with('|')) return {Kind::kCommand, std::string(Trim(name.substr(1)))};
  FileName file = PlainFile(name);
  Require(!file.offset, "{}: cannot write at an offset", Quote(name));
  return file;
}

RangedName RangedName::Split(std::string_view name) {
  const size_t open = name.rfind('[');
  if (!name.ends_with(']') || open == std::string_view::npos) return {name};
  return {name.substr(0, open), name.substr(open + 1, name.size() - open - 2)};
}

bool CommandsFromFilesAllowed() {
  const char* value = std::getenv(kSafeModeVariable);
  // Any unknown value counts as a refusal: a typo must not switch safety off.
  return value == nullptr || *value == '\0' || std::string_view(value) == "1" ||
         std::string_view(value) == "true";
}

void SetCommandsFromFilesAllowed(bool allowed) {
  setenv(kSafeModeVariable, allowed ? "1" : "0", 1);
}

void CheckNameFromFile(std::string_view name) {
  if (name.find('|') != std::string_view::npos && !CommandsFromFilesAllowed()) {
    throw ForbiddenError("the command {} was not run, because of --allow-commands=false",
                         Quote(name));
  }
}

}  // namespace jebena
