#include "io/input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/text.h"

namespace jebena {

Input::Input(std::string_view name) : buffer_(kFirstReadBytes) {
  const FileName file = FileName::ForReading(name);
  switch (file.kind) {
    case FileName::Kind::kStandard:
      name_ = "standard input";
      return;
    case FileName::Kind::kCommand:
      name_ = Quote(name);
      descriptor_ = command_.emplace(file.target, Command::Direction::kWeRead).descriptor();
      return;
    case FileName::Kind::kFile:
      name_ = file.target;
      break;
  }
  file_ = FileDescriptor(open(name_.c_str(), O_RDONLY | O_CLOEXEC));
  descriptor_ = file_.get();
  struct stat status {};
  if (!file_.is_open() || fstat(descriptor_, &status) != 0) throw SystemError(name_);
  Require(!S_ISDIR(status.st_mode), "{}: expected a file, found a folder", name_);
  is_regular_file_ = S_ISREG(status.st_mode);
  if (file.offset) WithContext(name_, [&] { Seek(*file.offset); });
}

std::optional<int64_t> Input::BytesLeft() const {
  // Asked afresh, because a writer may still be adding to the file.
  struct stat status {};
  if (!is_regular_file_ || fstat(descriptor_, &status) != 0) return std::nullopt;
  return std::max<int64_t>(status.st_size - offset(), 0);
}

void Input::WaitForBytes() const {
  constexpr int kCheckMilliseconds = 200;
  pollfd source{.fd = descriptor_, .events = POLLIN};
  while (poll(&source, 1, kCheckMilliseconds) == 0) {
    if (interrupted_) throw Interrupted();
  }
}

size_t Input::ReadSome(std::span<char> bytes) {
  while (!exhausted_) {
    if (!is_regular_file_) WaitForBytes();
    const ssize_t count = read(descriptor_, bytes.data(), bytes.size());
    if (count > 0) return count;
    if (count == 0) Close();
    if (count < 0 && errno != EINTR) throw SystemError("cannot read");
  }
  return 0;
}

bool Input::Buffer(size_t count) {
  if (end_ - next_ >= count) return true;
  std::memmove(buffer_.data(), buffer_.data() + next_, end_ - next_);
  buffer_offset_ += static_cast<int64_t>(next_);
  end_ -= std::exchange(next_, 0);
  JEBENA_CHECK(count <= kMaxBufferBytes);
  buffer_.resize(std::max(count, read_bytes_));
  read_bytes_ = std::min(2 * read_bytes_, kMaxBufferBytes);
  while (end_ < count) {
    const size_t added = ReadSome(std::span(buffer_).subspan(end_));
    if (added == 0) return false;
    end_ += added;
  }
  return true;
}

bool Input::SkipIf(std::string_view prefix) {
  // The first byte is tried alone, so as not to wait on a pipe for bytes that cannot matter.
  if (PeekByte() != static_cast<unsigned char>(prefix.front())) return false;
  if (Peek(prefix.size()) != prefix) return false;
  Skip(prefix.size());
  return true;
}

size_t Input::ReadBeyondBuffer(std::span<char> bytes) {
  size_t done = 0;
  while (done < bytes.size()) {
    const std::span<char> rest = bytes.subspan(done);
    size_t count = 0;
    if (next_ == end_ && rest.size() >= read_bytes_) {  // Large reads bypass the buffer.
      count = ReadSome(rest);
      buffer_offset_ = offset() + static_cast<int64_t>(count);
      next_ = end_ = 0;
    } else if (Buffer(1)) {
      count = std::min(rest.size(), end_ - next_);
      std::memcpy(rest.data(), buffer_.data() + next_, count);
      next_ += count;
    }
    if (count == 0) break;
    done += count;
  }
  return done;
}

void Input::Seek(int64_t offset) {
  if (offset >= buffer_offset_ && offset < buffer_offset_ + static_cast<int64_t>(end_)) {
    next_ = offset - buffer_offset_;
    return;
  }
  if (lseek(descriptor_, offset, SEEK_SET) < 0) throw SystemError("cannot seek");
  buffer_offset_ = offset;
  next_ = end_ = 0;
  read_bytes_ = kFirstReadBytes;
  exhausted_ = false;
  Require(BytesLeft() != 0, "the offset {} lies past the end of the file", offset);
}

void Input::Close() {
  exhausted_ = true;
  if (command_) command_->Finish();
}

}  // namespace jebena
