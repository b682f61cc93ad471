#include "train/fit/run-folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/log.h"
#include "nnet/model/raw-model.h"

namespace jebena {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "<JebenaCheckpoint1>";

void WriteState(const std::string& file, Backend& backend,
                const std::function<void(StateArchive&)>& sync) {
  Output output(file, Output::Mode::kDurable);
  Writer writer(output, Encoding::kBinary);
  writer.BeginObject();
  writer.Token(kFormat);
  StateArchive archive(backend, writer);
  sync(archive);
  output.Commit();
}

void ReadState(const std::string& file, Backend& backend,
               const std::function<void(StateArchive&)>& sync) {
  Reader reader(file);
  reader.Locating([&] {
    reader.BeginObject();
    reader.Expect(kFormat);
    StateArchive archive(backend, reader);
    sync(archive);
  });
}

}  // namespace

RunFolder::RunFolder(std::string path, Backend& backend, Workers& workers)
    : path_(std::move(path)), backend_(backend), workers_(workers) {
  if (workers.is_leader()) {
    Lock();
    RemoveFiles(
        [](const std::string& name) { return name.starts_with('.') && name.ends_with(".part"); });
    OpenMetrics();
  }
  workers.Barrier();
}

std::string RunFolder::File(std::string_view name) const { return fs::path(path_) / name; }

std::string RunFolder::ModelFile(std::string_view name) const {
  return File(fmt::format("{}.raw", name));
}

bool RunFolder::HasModel(std::string_view name) const { return fs::exists(ModelFile(name)); }

void RunFolder::Lock() {
  std::error_code error;
  fs::create_directories(path_, error);
  Require(!error, "{}: {}", path_, error.message());
  const std::string file = File("lock");
  lock_ = FileDescriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE));
  if (!lock_.is_open()) throw SystemError(file);
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK) Warn("Waiting for another run in {} to end", path_);
  if (flock(lock_.get(), LOCK_EX) != 0) throw SystemError(file);
}

// A job may outlive the script that started it. A new folder of the same name is not its own.
void RunFolder::RequireLock() const {
  struct stat ours {};
  struct stat named {};
  Require(fstat(lock_.get(), &ours) == 0 && stat(File("lock").c_str(), &named) == 0 &&
              ours.st_ino == named.st_ino,
          "{}: the folder has been removed or replaced", path_);
}

// A kill or a full disk may have cut the last line short.
void RunFolder::OpenMetrics() {
  const std::string file = File("metrics.jsonl");
  off_t whole = 0;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line) && !lines.eof(); ++metrics_lines_) {
    whole += std::ssize(line) + 1;
  }
  metrics_ =
      FileDescriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE));
  if (!metrics_.is_open() || ftruncate(metrics_.get(), whole) != 0) throw SystemError(file);
}

void RunFolder::AppendMetrics(const std::string& line) {
  const std::string bytes = line + '\n';
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = write(metrics_.get(), rest.data(), rest.size());
    if (count < 0) throw SystemError(File("metrics.jsonl") + ": cannot write");
    rest.remove_prefix(count);
  }
  if (fdatasync(metrics_.get()) != 0) throw SystemError(File("metrics.jsonl") + ": cannot write");
  ++metrics_lines_;
}

void RunFolder::WriteModel(std::string_view name, const Network& network) const {
  RequireLock();
  jebena::WriteModel(ModelFile(name), network, Encoding::kBinary);
}

void RunFolder::RenameModel(std::string_view name, std::string_view new_name) const {
  RequireLock();
  fs::rename(ModelFile(name), ModelFile(new_name));
}

void RunFolder::RemoveFiles(const std::function<bool(const std::string&)>& is_stale) const {
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (is_stale(entry.path().filename())) fs::remove(entry);
  }
}

void RunFolder::SaveCheckpoint(int64_t step, const SyncState& sync) {
  if (workers_.is_leader()) RequireLock();
  workers_.Barrier();
  const std::string prefix = fmt::format("state.{}.", step);
  WriteState(File(prefix + std::to_string(workers_.rank())), backend_,
             [&](StateArchive& archive) { sync(StateScope::kPerWorker, archive); });
  workers_.Barrier();
  if (workers_.is_leader()) {
    WriteState(File("state"), backend_, [&](StateArchive& archive) {
      int64_t workers = workers_.size();
      archive.Sync(step);
      archive.Sync(workers);
      sync(StateScope::kShared, archive);
    });
    RemoveFiles([&](const std::string& name) {
      return name.starts_with("state.") && !name.starts_with(prefix);
    });
  }
  workers_.Barrier();  // A worker that ended now would take the leader with it.
}

bool RunFolder::LoadCheckpoint(const SyncState& sync) {
  if (!fs::exists(File("state"))) return false;
  int64_t step = 0;
  int64_t workers = 0;
  ReadState(File("state"), backend_, [&](StateArchive& archive) {
    archive.Sync(step);
    archive.Sync(workers);
    Require(workers > 0, "expected a number of workers, found {}", workers);
    sync(StateScope::kShared, archive);
  });
  ReadState(File(fmt::format("state.{}.{}", step, workers_.rank() % workers)), backend_,
            [&](StateArchive& archive) { sync(StateScope::kPerWorker, archive); });
  return true;
}

}  // namespace jebena
