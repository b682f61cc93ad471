#include "base/status-line.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include "base/text.h"

namespace jebena {
namespace {

constexpr const char* kErase = "\033[K";

// Opened anew, since a lock belongs to an opening and a pipe's programs inherit the same one.
int OpenTerminal() {
  const char* kind = std::getenv("TERM");
  if (!isatty(STDERR_FILENO) || (kind != nullptr && std::string_view(kind) == "dumb")) return -1;
  return open("/proc/self/fd/2", O_WRONLY | O_NOCTTY | O_CLOEXEC);
}

struct StatusLine {
  const int terminal = OpenTerminal();
  std::mutex mutex;
  bool is_ours = false;
  bool is_given_up = false;
};

// Like standard error itself, it belongs to the process.
StatusLine& Line() {
  static StatusLine line;
  return line;
}

bool IsInBackground() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

bool HasStatusLine() { return Line().terminal >= 0; }

void ShowStatus(std::string_view text) {
  StatusLine& line = Line();
  const std::scoped_lock lock(line.mutex);
  if (!HasStatusLine() || line.is_given_up || IsInBackground()) return;
  line.is_ours = flock(line.terminal, LOCK_EX | LOCK_NB) == 0;
  if (!line.is_ours) return;
  // Wrapping is off meanwhile, so that the cursor returns to the start of a long text.
  const std::string drawing = fmt::format("{}\033[?7l{}: {}\033[?7h\r", kErase,
                                          program_invocation_short_name, EscapeControls(text));
  std::fputs(drawing.c_str(), stderr);
}

void ReleaseStatusLine() {
  StatusLine& line = Line();
  const std::scoped_lock lock(line.mutex);
  if (!line.is_ours) return;
  std::fputs(kErase, stderr);
  flock(line.terminal, LOCK_UN);
  line.is_ours = false;
}

void GiveUpStatusLine() {
  {
    const std::scoped_lock lock(Line().mutex);
    Line().is_given_up = true;
  }
  ReleaseStatusLine();
}

std::string_view StatusEraser() {
  StatusLine& line = Line();
  if (!HasStatusLine()) return "";
  const std::scoped_lock lock(line.mutex);
  if (line.is_ours || flock(line.terminal, LOCK_SH | LOCK_NB) != 0) return kErase;
  flock(line.terminal, LOCK_UN);
  return "";
}

}  // namespace jebena
