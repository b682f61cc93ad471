// Properties that every stored type must have.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "io/codec.h"
#include "support/scratch-folder.h"

namespace jebena {

template <class T>
std::string Stored(const T& value, Encoding encoding) {
  const ScratchFolder folder;
  WriteObject(folder.Path("object"), value, encoding);
  return folder.Read("object");
}

template <class T>
T Loaded(std::string_view bytes) {
  ScratchFolder folder;
  return ReadObject<T>(folder.Write("object", bytes));
}

// Cut anywhere after its mark, the binary form gives an Error that names the file.
template <class T>
void ExpectEveryTruncationFails(const T& value) {
  const std::string bytes = Stored(value, Encoding::kBinary);
  ScratchFolder folder;
  for (size_t size = 2; size < bytes.size(); ++size) {
    if (size + 1 == bytes.size() && bytes.ends_with("> ")) continue;  // Only a space is lost.
    const std::string path = folder.Write(std::to_string(size), bytes.substr(0, size));
    ASSERT_THAT([&] { ReadObject<T>(path); },
                testing::ThrowsMessage<Error>(testing::AllOf(testing::StartsWith(path),
                                                             testing::HasSubstr("ends too early"))))
        << "with " << size << " of " << bytes.size() << " bytes";
  }
}

}  // namespace jebena
