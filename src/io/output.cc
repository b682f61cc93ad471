#include "io/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "base/error.h"
#include "base/status-line.h"
#include "base/text.h"
#include "io/file-name.h"

namespace jebena {
namespace {

constexpr size_t kBufferBytes = size_t{1} << 16;

// These name a descriptor of ours, even when a regular file is behind it.
bool NamesOpenDescriptor(std::string_view path) {
  return path == "/dev/stderr" || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

bool CanBeReplaced(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode);
}

}  // namespace

Output::Output(std::string_view name, Mode mode) : name_(name), mode_(mode), buffer_(kBufferBytes) {
  const FileName file = FileName::ForWriting(name);
  if (file.kind == FileName::Kind::kStandard || file.target == "/dev/stdout") {
    name_ = "standard output";
    if (isatty(STDOUT_FILENO)) GiveUpStatusLine();
  } else if (file.kind == FileName::Kind::kCommand) {
    name_ = Quote(name);
    descriptor_ = command_.emplace(file.target, Command::Direction::kWeWrite).descriptor();
  } else if (!NamesOpenDescriptor(name_) && CanBeReplaced(name_)) {
    WithContext(name_, [&] {
      descriptor_ = temporary_.emplace(name_).descriptor();
      // Replaced, not emptied: the old file may be open as this program's input.
      if (mode == Mode::kInPlace) temporary_->Publish();
    });
  } else {
    file_ = FileDescriptor(open(name_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!file_.is_open()) throw SystemError(name_ + ": cannot write");
    descriptor_ = file_.get();
  }
}

void Output::WriteBeyondBuffer(std::string_view bytes) {
  if (bytes.empty()) return;
  Flush();
  bytes.size() < buffer_.size() ? Write(bytes) : WriteThrough(bytes);
}

void Output::Flush() { WriteThrough({buffer_.data(), std::exchange(buffered_, 0)}); }

void Output::WriteThrough(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
      flushed_ += count;
    } else if (errno == EPIPE && command_) {
      WithContext(name_, [&] { command_->Finish(); });
      throw Error("{}: the command ended before it had read everything", name_);
    } else if (errno == EPIPE) {
      throw ReaderLeft();
    } else if (errno != EINTR) {
      throw SystemError(name_ + ": cannot write");
    }
  }
}

void Output::Close() {
  if (std::exchange(closed_, true)) return;
  Flush();
  buffer_ = std::vector<char>();  // Thousands of closed files may wait for their Commit().
  WithContext(name_, [&] {
    if (command_) command_->Finish();
    if (temporary_ && mode_ == Mode::kDurable && fsync(descriptor_) != 0) {
      throw SystemError("cannot write");
    }
    if (temporary_) temporary_->Close();
    if (!file_.Close()) throw SystemError("cannot write");
  });
}

void Output::RemoveOld() {
  if (!is_direct()) WithContext(name_, [&] { temporary_->RemoveOld(); });
}

void Output::Commit() {
  Close();
  if (!is_direct()) WithContext(name_, [&] { temporary_->Publish(); });
}

void RequireWritable(std::string_view name) {
  const FileName file = FileName::ForWriting(name);
  if (file.kind != FileName::Kind::kFile) return;
  std::error_code ignored;
  if (CanBeReplaced(file.target) || std::filesystem::is_directory(file.target, ignored)) {
    const Output never_committed(name);
  }
}

void WriteText(std::string_view name, std::string_view text) {
  Output output(name);
  output.Write(text);
  output.Commit();
}

}  // namespace jebena
