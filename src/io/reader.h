// The one reader of Kaldi's formats, text and binary. It knows its file, offset and key, and never
// allocates on a header's word: a claim is checked against the bytes left in a file, and memory
// for a pipe grows as the data arrives.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "io/input.h"

namespace jebena {

class Reader {
 public:
  // Takes an extended file name.
  explicit Reader(std::string_view name) : input_(name), counts_lines_(input_.offset() == 0) {}

  [[nodiscard]] Input& input() { return input_; }
  [[nodiscard]] bool binary() const { return binary_; }

  // `file:line` in a text file and `file: byte N` in any other, then the key if there is one.
  [[nodiscard]] std::string Place() const;
  [[nodiscard]] const std::string& key() const { return key_; }
  void set_key(std::string key) { key_ = std::move(key); }

  // The reading functions throw only the cause. This calls `function`, and adds the place.
  template <class Function>
  decltype(auto) Locating(Function&& function) {
    try {
      return std::forward<Function>(function)();
    } catch (Error& error) {
      error.AddContext(Place());
      throw;
    }
  }

  void Seek(int64_t offset);

  // Passes over the mark that Windows editors put at the start of a text file.
  void SkipByteOrderMark();

  // Sets the encoding from the mark, \0B or none, at the start of an object.
  void BeginObject();

  // For an object that is binary without that mark, such as audio.
  void BeginBinary();

  // The first byte of the next item, or Input::kEnd. In text, white space is skipped first.
  int PeekItem();

  // A word that ends with white space, such as `<Dim>` or a key.
  std::string Token();
  void Expect(std::string_view token);
  // Reads `token` if it comes next.
  bool Accept(std::string_view token);

  bool Bool();
  int Int();
  // An Int() that is the size of something, and so not negative.
  int Count();
  // Floats and doubles stand for each other.
  float Float();
  double Double();
  // The packed form: `[ 1 2 ]` in text.
  std::vector<int> IntVector();

  // Binary data without size bytes.
  void Bytes(std::span<char> bytes) {
    if (bytes.size() > 1) counts_lines_ = false;
    if (input_.ReadUpTo(bytes) < bytes.size()) ThrowEndedEarly();
  }

  template <class T>
  T Raw() {
    T value;
    Bytes({reinterpret_cast<char*>(&value), sizeof(T)});
    return value;
  }

  template <class T>
  std::vector<T> RawArray(int64_t count) {
    std::vector<T> values;
    const int64_t trusted = TrustedCount(count, sizeof(T));
    for (int64_t done = 0; done < count; done = std::ssize(values)) {
      values.resize(std::min(count, std::max(trusted, 2 * done)));
      Bytes({reinterpret_cast<char*>(values.data() + done), (values.size() - done) * sizeof(T)});
    }
    return values;
  }

  // For text: skips white space, newlines included.
  void SkipSpace();
  // For text: skips spaces. If the line or the input ends there, reads that end and says so.
  bool AcceptLineEnd();
  // For text: skips white space, and reads `symbol` if it comes next.
  bool AcceptSymbol(char symbol);
  // For text: the next word. It ends at white space or before one of `stops`, which stay unread.
  // Valid until the next call.
  std::string_view Word(std::string_view stops = "");
  // The rest of the line, without its end.
  std::string Line();

 private:
  [[noreturn]] static void ThrowEndedEarly();
  // How many of `count` elements may be allocated before any has been read.
  int64_t TrustedCount(int64_t count, size_t element_bytes);
  std::string_view PeekWord(std::string_view stops);
  void SkipByte();

  Input input_;
  bool binary_ = false;
  bool counts_lines_;
  int64_t line_ = 1;
  bool line_just_ended_ = false;
  std::string key_;
};

}  // namespace jebena
