#include "exchange/hugging-face/json-file.h"

#include <algorithm>

#include "io/input.h"

namespace jebena::hugging_face {
namespace {

using Json = nlohmann::json;

// Copying a value recurses, so its depth is bounded.
Json Parse(std::string_view text, const std::string& place) {
  constexpr int kMaxDepth = 32;
  const auto check_depth = [&](int depth, Json::parse_event_t, const Json&) {
    Require(depth <= kMaxDepth, "{}: it is nested more than {} deep", place, kMaxDepth);
    return true;
  };
  try {
    return Json::parse(text, check_depth);
  } catch (const Json::parse_error& error) {
    throw Error("{}: it is not valid JSON, at byte {}", place, error.byte);
  } catch (const Json::out_of_range&) {
    throw Error("{}: it has a number that is out of range", place);
  }
}

bool IsWithin(const Json& value, int64_t least, int64_t most) {
  if (value.is_number_unsigned() && value.get<uint64_t>() > static_cast<uint64_t>(most))
    return false;
  return value.is_number_integer() && value.get<int64_t>() >= least && value.get<int64_t>() <= most;
}

}  // namespace

std::string RegularFile(const std::filesystem::path& file) {
  Require(std::filesystem::is_regular_file(file), "{}: no such file", file.string());
  return file;
}

JsonObject::JsonObject(std::string_view text, const std::string& place)
    : JsonObject(Parse(text, place), place, nullptr) {}

JsonObject::JsonObject(Json value, std::string place, std::nullptr_t /*is_parsed*/)
    : value_(std::move(value)), place_(std::move(place)) {
  Require(value_.is_object(), "{}: expected a JSON object", place_);
}

JsonObject JsonObject::ReadIfThere(const std::filesystem::path& file) {
  return std::filesystem::exists(file) ? Read(file) : JsonObject("{}", file);
}

JsonObject JsonObject::Read(const std::filesystem::path& file) {
  Input input(RegularFile(file));
  const int64_t size = input.BytesLeft().value();
  Require(size <= kMaxJsonBytes, "{}: it has {} bytes; the limit is {}", file.string(), size,
          kMaxJsonBytes);
  std::string text(size, ' ');
  input.ReadUpTo(text);
  return {text, file};
}

std::vector<std::string> JsonObject::Keys() const {
  std::vector<std::string> keys;
  for (const auto& item : value_.items()) keys.push_back(item.key());
  return keys;
}

bool JsonObject::Has(const std::string& key) const {
  return value_.contains(key) && !value_[key].is_null();
}

const Json& JsonObject::At(const std::string& key) const {
  Require(Has(key), "{}: it lacks {}", place_, Quote(key));
  return value_[key];
}

void JsonObject::Expect(bool holds, const std::string& key, std::string_view what) const {
  if (!holds)
    throw Error("{}: {}: expected {}, found {}", place_, Quote(key), what, Quote(At(key).dump()));
}

JsonObject JsonObject::Object(const std::string& key) const {
  return {At(key), fmt::format("{}: {}", place_, Quote(key)), nullptr};
}

bool JsonObject::Bool(const std::string& key, bool fallback) const {
  if (!Has(key)) return fallback;
  Expect(At(key).is_boolean(), key, "true or false");
  return At(key);
}

std::string JsonObject::Text(const std::string& key,
                             const std::optional<std::string>& fallback) const {
  if (fallback && !Has(key)) return *fallback;
  Expect(At(key).is_string(), key, "a string");
  return At(key);
}

double JsonObject::Number(const std::string& key, double fallback) const {
  if (!Has(key)) return fallback;
  Expect(At(key).is_number(), key, "a number");
  return At(key);
}

int JsonObject::Int(const std::string& key, int least, int most,
                    std::optional<int> fallback) const {
  if (fallback && !Has(key)) return *fallback;
  Expect(IsWithin(At(key), least, most), key,
         fmt::format("a whole number from {} to {}", least, most));
  return At(key);
}

std::vector<int64_t> JsonObject::Ints(const std::string& key, int64_t least, int64_t most) const {
  const Json& list = At(key);
  const auto fits = [&](const Json& item) { return IsWithin(item, least, most); };
  Expect(list.is_array() && std::all_of(list.begin(), list.end(), fits), key,
         fmt::format("a list of whole numbers from {} to {}", least, most));
  return list;
}

}  // namespace jebena::hugging_face
