#pragma once

#include <unistd.h>

#include <utility>

namespace jebena {

// Owns an open file.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() { Close(); }

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

  // False if it fails, which is how some file systems report a full disk.
  bool Close() { return !is_open() || close(std::exchange(number_, -1)) == 0; }

 private:
  int number_ = -1;
};

}  // namespace jebena
