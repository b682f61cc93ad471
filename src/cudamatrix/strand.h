// Work that is too small to fill a GPU, and that nobody is waiting for, such as the update of one
// layer's statistics. Within a StrandScope a GPU sets such strands aside, and then advances all of
// them together, with one launch for each round. So the launches do not grow with the number of
// layers. Anywhere else, and on the CPU, a strand's tasks run at once.
#pragma once

#include "cudamatrix/scratch.h"

namespace jebena {

// Its tasks run in order, after all that was queued before them, and by the next
// Backend::JoinStrands(). Until then nothing else may write what they read, nor touch what they
// write, except that several strands may add to the very same view.
class Strand {
 public:
  explicit Strand(Backend& backend);
  Strand(const Strand&) = delete;
  Strand& operator=(const Strand&) = delete;
  ~Strand();

  [[nodiscard]] Backend& backend() const { return scratch_.backend(); }

  // Scratch that lasts as long as this object, and until the tasks have run. Its place depends on
  // what all strands have taken before, so taking it by chance would keep graphs from replaying.
  CuSubMatrix Matrix(int rows, int cols);

  void Run(const op::Task& task);

 private:
  Scratch scratch_;
  WaitingStrands* waiting_;  // Null if tasks run at once.
  int number_ = 0;
};

// Scopes may nest. The end of each joins all strands.
class StrandScope {
 public:
  explicit StrandScope(Backend& backend);
  StrandScope(const StrandScope&) = delete;
  StrandScope& operator=(const StrandScope&) = delete;
  // A launch can fail.
  ~StrandScope() noexcept(false);

 private:
  Backend& backend_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace jebena
