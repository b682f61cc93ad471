// A shell command at the other end of a pipe. A failure of any of its stages is a failure, except
// SIGPIPE in a stage whose reader has finished.
#pragma once

#include <sys/types.h>

#include <string>

#include "io/file-descriptor.h"

namespace jebena {

class Command {
 public:
  enum class Direction { kWeRead, kWeWrite };

  Command(const std::string& text, Direction direction);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command();

  // Our end of the pipe.
  [[nodiscard]] int descriptor() const { return pipe_.get(); }

  // Closes the pipe, waits for the command, and throws if it failed. Later calls do nothing.
  void Finish();

 private:
  int Wait();

  FileDescriptor pipe_;
  pid_t process_ = -1;
};

}  // namespace jebena
