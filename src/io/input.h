// The bytes of a file, of standard input or of a command's output, with a buffer in front.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/command.h"
#include "io/file-descriptor.h"
#include "io/file-name.h"

namespace jebena {

class Input {
 public:
  // Not an Error, so that nothing takes it for a fault of the data.
  struct Interrupted {};

  static constexpr int kEnd = -1;

  // Takes an extended file name. Only the errors of opening name the file; the caller knows more
  // about the place of later ones.
  explicit Input(std::string_view name);

  // The name for messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int64_t offset() const { return buffer_offset_ + static_cast<int64_t>(next_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  // Known for regular files only.
  [[nodiscard]] std::optional<int64_t> BytesLeft() const;

  // The next byte, or kEnd. Reaching the end of a command that failed throws.
  int PeekByte() {
    return next_ < end_ || Buffer(1) ? static_cast<unsigned char>(buffer_[next_]) : kEnd;
  }

  // The next `count` bytes (64 KiB at most), or all that are left. Valid until the next call.
  std::string_view Peek(size_t count) {
    if (end_ - next_ < count && !Buffer(count)) count = end_ - next_;
    return {buffer_.data() + next_, count};
  }

  // Passes over bytes that were just peeked at.
  void Skip(size_t count) { next_ += count; }

  // Passes over `prefix` if it comes next.
  bool SkipIf(std::string_view prefix);

  // Fills `bytes`, or as much of it as the input allows, and returns the count.
  size_t ReadUpTo(std::span<char> bytes) {
    if (bytes.empty() || bytes.size() > end_ - next_) return ReadBeyondBuffer(bytes);
    std::memcpy(bytes.data(), buffer_.data() + next_, bytes.size());
    next_ += bytes.size();
    return bytes.size();
  }

  // For regular files.
  void Seek(int64_t offset);

  // Throws if a command failed. What was not read is abandoned.
  void Close();

  // For another thread: a read that waits on an idle pipe or terminal throws Interrupted.
  void Interrupt() { interrupted_ = true; }

 private:
  // Reads grow while they follow one another, so that one entry of a large archive costs little.
  static constexpr size_t kFirstReadBytes = size_t{1} << 12;
  static constexpr size_t kMaxBufferBytes = size_t{1} << 16;

  // Tries to hold at least `count` unread bytes.
  bool Buffer(size_t count);
  size_t ReadBeyondBuffer(std::span<char> bytes);
  size_t ReadSome(std::span<char> bytes);
  void WaitForBytes() const;

  std::string name_;
  std::optional<Command> command_;
  FileDescriptor file_;
  int descriptor_ = STDIN_FILENO;
  bool is_regular_file_ = false;
  bool exhausted_ = false;
  std::atomic<bool> interrupted_ = false;

  std::vector<char> buffer_;
  size_t read_bytes_ = kFirstReadBytes;
  int64_t buffer_offset_ = 0;  // Where buffer_[0] lies in the input.
  size_t next_ = 0;
  size_t end_ = 0;
};

}  // namespace jebena
