// The bytes of a regular file, which take memory only from their first use until Release().
#pragma once

#include <string_view>

#include "io/input.h"

namespace jebena {

class MappedFile {
 public:
  // The whole file, wherever the input stands. It must not be empty.
  explicit MappedFile(const Input& input);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<char*>(data_), size_}; }

  // The bytes stay valid, and are read again when they are next used.
  void Release() const;

 private:
  size_t size_;
  void* data_;
};

}  // namespace jebena
