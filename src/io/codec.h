// How a type is stored as an object: alone in a file, or as an entry of a table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/file-name.h"
#include "io/npy.h"
#include "io/reader.h"
#include "io/writer.h"

namespace jebena {

// A specialisation has:
//
//   static T Read(Reader&);
//   static void Write(Writer&, const T&);
//   static constexpr bool kUnmarked = true;      if it has one form only, and so no \0B
//   static T Cut(const T&, std::string_view);    if a name may end in a [range]
//   static T ReadNumpy(Reader&);                 if it can be a NumPy array
//   static void WriteNumpy(Writer&, const T&);
template <class T>
struct Codec;

template <>
struct Codec<int> {
  static int Read(Reader& reader);
  static void Write(Writer& writer, int value);
};

template <>
struct Codec<float> {
  static float Read(Reader& reader);
  static void Write(Writer& writer, float value);
};

// Alignments and word ids: `1 2 3` on one line.
template <>
struct Codec<std::vector<int>> {
  static std::vector<int> Read(Reader& reader);
  static void Write(Writer& writer, const std::vector<int>& value);
  static std::vector<int> ReadNumpy(Reader& reader);
  static void WriteNumpy(Writer& writer, const std::vector<int>& value);
};

// One token, as in utt2spk.
template <>
struct Codec<std::string> {
  static constexpr bool kUnmarked = true;
  static std::string Read(Reader& reader);
  static void Write(Writer& writer, const std::string& value);
};

// The tokens of one line, as in text and spk2utt.
template <>
struct Codec<std::vector<std::string>> {
  static constexpr bool kUnmarked = true;
  static std::vector<std::string> Read(Reader& reader);
  static void Write(Writer& writer, const std::vector<std::string>& value);
};

template <class T>
T DecodeWhole(Reader& reader) {
  if constexpr (requires { &Codec<T>::ReadNumpy; }) {
    if (AcceptNpySignature(reader)) return Codec<T>::ReadNumpy(reader);
  }
  if constexpr (!requires { Codec<T>::kUnmarked; }) reader.BeginObject();
  return Codec<T>::Read(reader);
}

template <class T>
T Decode(Reader& reader, std::optional<std::string_view> range = std::nullopt) {
  T value = DecodeWhole<T>(reader);
  if (!range) return value;
  if constexpr (requires { &Codec<T>::Cut; }) {
    return Codec<T>::Cut(value, *range);
  } else {
    throw Error("only matrices and vectors take a [range]");
  }
}

template <class T>
void Encode(Writer& writer, const T& value) {
  if (writer.encoding() == Encoding::kNumpy) {
    if constexpr (requires { &Codec<T>::WriteNumpy; }) return Codec<T>::WriteNumpy(writer, value);
    throw Error("only matrices and vectors can be written as NumPy's .npy");
  }
  if constexpr (!requires { Codec<T>::kUnmarked; }) writer.BeginObject();
  Codec<T>::Write(writer, value);
}

// Reads the one object of an extended file name, which may end in a range.
template <class T>
T ReadObject(std::string_view name) {
  const RangedName ranged = RangedName::Split(name);
  Reader reader(ranged.name);
  return reader.Locating([&] {
    T value = Decode<T>(reader, ranged.range);
    reader.input().Close();
    return value;
  });
}

template <class T>
void WriteObject(std::string_view name, const T& value, Encoding encoding,
                 Output::Mode mode = Output::Mode::kAtomic) {
  Output output(name, mode);
  Writer writer(output, EncodingOfFile(name, encoding));
  Encode(writer, value);
  output.Commit();
}

}  // namespace jebena
