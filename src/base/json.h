// The JSON that programs write. The library is slow to compile, so only .cc files include this.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace jebena {

// Keys keep the order in which they are added.
using JsonValue = nlohmann::ordered_json;

// On one line, unless `indent` is given. NaN and infinity become null. Names come from files and
// drivers, so bytes that are not UTF-8 become U+FFFD, and are no error.
inline std::string JsonText(const JsonValue& value, int indent = -1) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, JsonValue::error_handler_t::replace);
}

}  // namespace jebena
