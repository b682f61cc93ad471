#include "io/writer.h"

#include <array>
#include <charconv>
#include <type_traits>

#include "base/integers.h"

namespace jebena {

void Writer::BeginObject() {
  using namespace std::string_view_literals;
  if (binary()) Bytes("\0B"sv);
}

void Writer::Token(std::string_view token) {
  Bytes(token);
  Bytes(" ");
}

void Writer::Bool(bool value) {
  Bytes(value ? "T" : "F");
  if (!binary()) Bytes(" ");
}

template <class Number>
void Writer::WriteNumber(Number value) {
  if (binary()) {
    Raw<uint8_t>(sizeof(Number));
    Raw(value);
    return;
  }
  constexpr int kDigits = 7;
  std::array<char, 32> text{};
  if constexpr (std::is_integral_v<Number>) {
    Token({text.begin(), std::to_chars(text.begin(), text.end(), value).ptr});
  } else {
    Token(
        {text.begin(),
         std::to_chars(text.begin(), text.end(), value, std::chars_format::general, kDigits).ptr});
  }
}

void Writer::Int(int value) { WriteNumber(value); }
void Writer::Float(float value) { WriteNumber(value); }
void Writer::Double(double value) { WriteNumber(value); }

void Writer::IntVector(std::span<const int> values) {
  if (binary()) {
    Raw<uint8_t>(sizeof(int));
    Raw(Size(values));
    RawArray(values);
    return;
  }
  Token("[");
  for (const int value : values) Int(value);
  Bytes("]\n");
}

void Writer::EndLine() {
  if (!binary()) Bytes("\n");
}

}  // namespace jebena
