// The files of one run of nnet-fit:
//
//   state             the checkpoint: its step, and what all workers share
//   state.STEP.RANK   what each has for itself
//   metrics.jsonl     a line for each iteration
//   N.raw, final.raw  models
//
// Writing `state` commits a checkpoint, and comes after the other parts are on the disk.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "io/file-descriptor.h"
#include "nnet/network/network.h"
#include "train/state-archive.h"
#include "train/workers/workers.h"

namespace jebena {

class RunFolder {
 public:
  using SyncState = std::function<void(StateScope, StateArchive&)>;

  // Makes the folder, and waits until no other run uses it. All workers must call this, and the
  // next two.
  RunFolder(std::string path, Backend& backend, Workers& workers);

  void SaveCheckpoint(int64_t step, const SyncState& sync);
  // False if there is none. It may be one of another number of workers.
  bool LoadCheckpoint(const SyncState& sync);

  [[nodiscard]] std::string ModelFile(std::string_view name) const;
  [[nodiscard]] bool HasModel(std::string_view name) const;

  // These are for the leader alone.
  void WriteModel(std::string_view name, const Network& network) const;
  void RenameModel(std::string_view name, std::string_view new_name) const;
  // A run that was killed may have come further than its checkpoint.
  [[nodiscard]] int metrics_lines() const { return metrics_lines_; }
  void AppendMetrics(const std::string& line);

 private:
  [[nodiscard]] std::string File(std::string_view name) const;
  void Lock();
  void RequireLock() const;
  void OpenMetrics();
  void RemoveFiles(const std::function<bool(const std::string&)>& is_stale) const;

  std::string path_;
  Backend& backend_;
  Workers& workers_;
  FileDescriptor lock_;
  FileDescriptor metrics_;
  int metrics_lines_ = 0;
};

}  // namespace jebena
