#include "io/temporary-file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <deque>
#include <filesystem>
#include <mutex>
#include <random>
#include <vector>

#include "base/error.h"

namespace jebena {
namespace {

namespace fs = std::filesystem;

// The unfinished files, in the only form that a signal handler may read: a list of atomics. A slot
// is used again, and never freed.
class UnfinishedFiles {
 public:
  std::atomic<const char*>* Add(const char* path) {
    const std::lock_guard lock(mutex_);
    if (vacant_.empty()) {
      newest_ = &slots_.emplace_back(nullptr, newest_.load());
      vacant_.push_back(&slots_.back().path);
    }
    std::atomic<const char*>* slot = vacant_.back();
    vacant_.pop_back();
    slot->store(path);
    return slot;
  }

  void Forget(std::atomic<const char*>* slot) {
    const std::lock_guard lock(mutex_);
    slot->store(nullptr);
    vacant_.push_back(slot);
  }

  void RemoveAll() const {
    for (const Slot* slot = newest_; slot != nullptr; slot = slot->older) {
      if (const char* path = slot->path) unlink(path);
    }
  }

 private:
  struct Slot {
    Slot(const char* file, const Slot* next) : path(file), older(next) {}
    std::atomic<const char*> path;
    const Slot* older;
  };

  std::mutex mutex_;
  std::deque<Slot> slots_;
  std::atomic<const Slot*> newest_ = nullptr;
  std::vector<std::atomic<const char*>*> vacant_;
};

// Never destroyed, since a signal may come while the process exits.
UnfinishedFiles& Unfinished() {
  static auto& files = *new UnfinishedFiles;
  return files;
}

void RemoveUnfinishedAndDie(int signal) {
  Unfinished().RemoveAll();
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
  registration_ = Unfinished().Add(path_.c_str());
  if (replaces) fchmod(file_.get(), old.st_mode & ACCESSPERMS);
}

TemporaryFile::~TemporaryFile() {
  if (!published_) unlink(path_.c_str());
  Unfinished().Forget(registration_);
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
  Unfinished();  // A handler must not be the first to make it.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent chose to ignore, as nohup does, stays ignored.
    if (std::signal(signal, RemoveUnfinishedAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace jebena
