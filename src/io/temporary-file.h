// A file that is written beside its final name and takes that name only when it is whole.
#pragma once

#include <atomic>
#include <string>

#include "io/file-descriptor.h"

namespace jebena {

class TemporaryFile {
 public:
  // Follows symbolic links first: recipes link archives to other disks.
  explicit TemporaryFile(const std::string& final_path);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] int descriptor() const { return file_.get(); }

  // Ends the writing; throws if the data did not fit.
  void Close();

  // Removes the file that this one will replace.
  void RemoveOld() const;

  // Replaces the old file in one step.
  void Publish();

  // Makes the signals that end a job (SIGINT, SIGTERM, SIGHUP) remove unfinished files first.
  static void RemoveAllOnSignals();

 private:
  std::string final_path_;
  std::string path_;
  FileDescriptor file_;
  std::atomic<const char*>* registration_ = nullptr;
  bool published_ = false;
};

}  // namespace jebena
