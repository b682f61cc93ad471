// Bytes on their way to a file, to standard output or to a command. A regular file appears under
// its name only at Commit(); without that call an existing file stays as it was.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/command.h"
#include "io/file-descriptor.h"
#include "io/temporary-file.h"

namespace jebena {

// The reader of standard output has left, as `head` does. The program ends without a word.
struct ReaderLeft {};

class Output {
 public:
  enum class Mode {
    kAtomic,
    kDurable,  // Atomic, and on the disk before it takes its name: for models.
    kInPlace,  // For a file that a reader may be following.
  };

  // Takes an extended file name. Devices, FIFOs and /dev/stdout are always written directly.
  explicit Output(std::string_view name, Mode mode = Mode::kAtomic);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int64_t offset() const { return flushed_ + static_cast<int64_t>(buffered_); }

  // Whether a reader sees the bytes as they are written.
  [[nodiscard]] bool is_direct() const { return !temporary_ || mode_ == Mode::kInPlace; }

  void Write(std::string_view bytes) {
    if (bytes.empty() || bytes.size() > buffer_.size() - buffered_) return WriteBeyondBuffer(bytes);
    std::memcpy(buffer_.data() + buffered_, bytes.data(), bytes.size());
    buffered_ += bytes.size();
  }
  void Flush();

  // Ends the writing and reports any failure, without replacing the old file yet.
  void Close();

  // Removes the file that Commit() will replace.
  void RemoveOld();

  // Closes, and gives the file its name.
  void Commit();

 private:
  void WriteBeyondBuffer(std::string_view bytes);
  void WriteThrough(std::string_view bytes);

  std::string name_;
  Mode mode_;
  std::optional<Command> command_;
  std::optional<TemporaryFile> temporary_;
  FileDescriptor file_;
  int descriptor_ = STDOUT_FILENO;
  bool closed_ = false;
  std::vector<char> buffer_;
  size_t buffered_ = 0;
  int64_t flushed_ = 0;
};

// For before a long computation: throws if the file `name` could not be written now. It changes
// nothing, and so tries no command, FIFO or device.
void RequireWritable(std::string_view name);

// Writes `text` as the whole of the file `name`; "-" is standard output.
void WriteText(std::string_view name, std::string_view text);

}  // namespace jebena
