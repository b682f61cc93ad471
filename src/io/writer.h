// Writes the basic values of Kaldi's formats, as text or binary.
#pragma once

#include <span>
#include <string_view>

#include "io/encoding.h"
#include "io/output.h"

namespace jebena {

class Writer {
 public:
  Writer(Output& output, Encoding encoding) : output_(output), encoding_(encoding) {}

  [[nodiscard]] Encoding encoding() const { return encoding_; }
  [[nodiscard]] bool binary() const { return encoding_ == Encoding::kBinary; }

  // Writes the mark \0B, if the encoding is binary.
  void BeginObject();

  // The word, then a space.
  void Token(std::string_view token);
  void Bool(bool value);
  void Int(int value);
  // Text keeps seven digits.
  void Float(float value);
  void Double(double value);
  // The packed form: `[ 1 2 ]` in text.
  void IntVector(std::span<const int> values);

  // A newline, if the encoding is text.
  void EndLine();

  // These write exactly what they are given.
  void Bytes(std::string_view bytes) { output_.Write(bytes); }

  template <class T>
  void Raw(const T& value) {
    RawArray(std::span(&value, 1));
  }

  template <class T>
  void RawArray(std::span<const T> values) {
    Bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

 private:
  template <class Number>
  void WriteNumber(Number value);

  Output& output_;
  Encoding encoding_;
};

}  // namespace jebena
