#include "io/temporary-file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <random>

#include "base/error.h"

namespace jebena {
namespace {

namespace fs = std::filesystem;

// The unfinished files, in the only form that a signal handler may read. Files beyond its size are
// still removed after an error, but not after a signal.
constinit std::array<std::atomic<const char*>, 4096> unfinished{};

std::atomic<const char*>* Register(const char* path) {
  for (std::atomic<const char*>& place : unfinished) {
    const char* vacant = nullptr;
    if (place.compare_exchange_strong(vacant, path)) return &place;
  }
  return nullptr;
}

void RemoveUnfinishedAndDie(int signal) {
  for (const std::atomic<const char*>& place : unfinished) {
    if (const char* path = place.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Unlike fs::canonical, this also follows a link whose target does not exist yet.
fs::path FollowLinks(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(path, ignored); ++links) {
    Require(links < kMaxLinks, "too many levels of symbolic links");
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

TemporaryFile::TemporaryFile(const std::string& final_path) {
  const fs::path target = FollowLinks(final_path);
  final_path_ = target;
  struct stat old {};
  const bool replaces = stat(final_path_.c_str(), &old) == 0;
  if (replaces && access(final_path_.c_str(), W_OK) != 0) throw SystemError("cannot write");

  constexpr size_t kMostBytesKept = 200;  // The name must stay within the 255 of a file system.
  const std::string name = target.filename().string().substr(0, kMostBytesKept);
  // Jobs on several machines share folders, so a process id alone is not unique.
  path_ = target.parent_path() / fmt::format(".{}.{:08x}.part", name, std::random_device()());
  file_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
  if (!file_.is_open()) throw SystemError("cannot write");
  registration_ = Register(path_.c_str());
  if (replaces) fchmod(file_.get(), old.st_mode & ACCESSPERMS);
}

TemporaryFile::~TemporaryFile() {
  if (!published_) unlink(path_.c_str());
  if (registration_ != nullptr) registration_->store(nullptr);
}

void TemporaryFile::Close() {
  if (!file_.Close()) throw SystemError("cannot write");
}

void TemporaryFile::RemoveOld() const {
  if (unlink(final_path_.c_str()) != 0 && errno != ENOENT) throw SystemError("cannot replace");
}

void TemporaryFile::Publish() {
  if (rename(path_.c_str(), final_path_.c_str()) != 0) throw SystemError("cannot replace");
  published_ = true;
}

void TemporaryFile::RemoveAllOnSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent chose to ignore, as nohup does, stays ignored.
    if (std::signal(signal, RemoveUnfinishedAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace jebena
