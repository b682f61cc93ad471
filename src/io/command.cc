#include "io/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/error.h"

namespace jebena {
namespace {

constexpr int kShellSignalBase = 128;
constexpr int kShellNotFound = 127;

// Starts `text` with `source` as its descriptor `target`. Bash, because sh has no pipefail.
pid_t Spawn(std::string text, int source, int target) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, source, target);

  // We ignore these signals to see the errors behind them; the command must not inherit that.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  std::array<std::string, 4> words = {"bash", "-o", "pipefail", "-c"};
  const std::array<char*, 6> arguments = {words[0].data(), words[1].data(), words[2].data(),
                                          words[3].data(), text.data(),     nullptr};
  pid_t process = -1;
  const int failure =
      posix_spawn(&process, "/bin/bash", &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) throw SystemError("cannot start /bin/bash");
  return process;
}

}  // namespace

Command::Command(const std::string& text, Direction direction) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("cannot make a pipe");
  const bool we_read = direction == Direction::kWeRead;
  pipe_ = FileDescriptor(ends[we_read ? 0 : 1]);
  const FileDescriptor theirs(ends[we_read ? 1 : 0]);
  process_ = Spawn(text, theirs.get(), we_read ? STDOUT_FILENO : STDIN_FILENO);
}

Command::~Command() { Wait(); }

int Command::Wait() {
  pipe_.Close();
  int status = 0;
  while (process_ > 0 && waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = -1;
  return WIFSIGNALED(status) ? kShellSignalBase + WTERMSIG(status) : WEXITSTATUS(status);
}

void Command::Finish() {
  const int status = Wait();
  if (status == 0 || status == kShellSignalBase + SIGPIPE) return;
  throw Error("the command failed with status {}{}", status,
              status == kShellNotFound ? " (a program was not found)" : "");
}

}  // namespace jebena
