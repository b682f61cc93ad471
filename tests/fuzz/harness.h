// What the libFuzzer targets share. The first line of an input names its kind, and the rest becomes
// the file kInput, in a scratch folder that is the current one. Safe mode is on.
//
// A check may throw an Error, which is how bad input is refused. Any other exception is a find, as
// is a large allocation, an attempt to start a command, or a sanitizer's report.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/codec.h"
#include "io/table-reader.h"

namespace jebena::fuzz {

inline constexpr const char* kInput = "input";
inline constexpr const char* kCopy = "copy";
inline constexpr const char* kFolder = "folder";

struct Kind {
  std::function<void()> check;
  // Inputs with a slash are passed over, so that all names stay within the folder.
  bool names_files = false;
  // A short text may rightly ask for more memory than there is, as a config does.
  bool may_exhaust_memory = false;
};

// Each target defines this. It is called once, and may leave files for inputs to name.
std::map<std::string, Kind> Kinds();

std::string ContentOf(const char* name);

// Makes kFolder anew, from an input that is what `tail -v` prints of its files.
void UnpackFolder();

// For a step whose size rightly follows from numbers in the input. A large allocation fails there.
void MayExhaustMemory(const std::function<void()>& step);

// For steps after the input has been accepted: an Error from `step` is a find.
void MustSucceed(const std::function<void()>& step);

template <class T>
void CheckNumpyCopy(const T& value) {
  if constexpr (requires { value.sparse(); }) {
    if (value.sparse() != nullptr) return;  // Its dense form may rightly be huge.
  }
  WriteObject(kCopy, value, Encoding::kNumpy);
  const std::string first = ContentOf(kCopy);
  WriteObject(kCopy, ReadObject<T>(kCopy), Encoding::kNumpy);
  JEBENA_CHECK(ContentOf(kCopy) == first);
}

// Whatever was accepted can be written, and read again. The binary form then stays the same.
template <class T>
void CheckCopies(const T& value) {
  MustSucceed([&] {
    WriteObject(kCopy, value, Encoding::kBinary);
    const std::string first = ContentOf(kCopy);
    WriteObject(kCopy, ReadObject<T>(kCopy), Encoding::kBinary);
    JEBENA_CHECK(ContentOf(kCopy) == first);
    if constexpr (requires { &Codec<T>::ReadNumpy; }) CheckNumpyCopy(value);
    WriteObject(kCopy, value, Encoding::kText);
  });
  ReadObject<T>(kCopy);  // Text rounds its numbers, perhaps out of their range.
}

// The input is an archive. `use` does with each entry what programs would.
template <class T>
Kind ArchiveOf(std::function<void(T&)> use = [](T&) {}) {
  return {[use] {
    TableReader<T> table(ReadSpecifier{.name = kInput});
    while (auto entry = table.Next()) {
      if constexpr (requires { &Codec<T>::Write; }) CheckCopies(entry->value);
      use(entry->value);
    }
  }};
}

}  // namespace jebena::fuzz
