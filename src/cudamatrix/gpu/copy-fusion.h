// Fuses a run of copies into few launches, mostly one. It works out what each place holds in the
// end, as a sum of what was in memory at the start.
#pragma once

#include <vector>

#include "cudamatrix/gpu/launcher.h"
#include "cudamatrix/gpu/overlap.h"

namespace jebena::gpu {

class CopyFusion {
 public:
  // The writes take effect in order.
  void Write(const op::ScaledCopy& copy);
  void Write(const CuSubMatrix& to, const Operand& from, WriteMode mode = WriteMode::kOverwrite) {
    Write({to, from, mode});
  }

  void Enqueue(Launcher& gpu);

 private:
  struct Term {
    CuSubMatrix view;  // Perhaps one row for all.
    float scale;
  };

  // out = constant + the terms.
  struct Cell {
    [[nodiscard]] Cell Part(const Block& block) const;
    [[nodiscard]] op::Map AsMap() const;

    CuSubMatrix out;
    float constant = 0;
    std::vector<Term> terms;
  };

  // False, with nothing changed, if the copy needs a later launch than the cells.
  bool Merge(const op::ScaledCopy& copy);
  // Adds `scale` times what `from` will hold to cells that have its shape together.
  [[nodiscard]] bool AddContents(Cell sum, const CuSubMatrix& from, float scale,
                                 std::vector<Cell>& sums) const;
  void EndLaunch();

  std::vector<std::vector<op::Task>> launches_;
  std::vector<Cell> cells_;  // Of the last launch. No two overlap, and none reads another.
};

inline void Enqueue(Launcher& gpu, const op::Copies& op) {
  CopyFusion fusion;
  for (const op::ScaledCopy& copy : op.copies) fusion.Write(copy);
  fusion.Enqueue(gpu);
}

}  // namespace jebena::gpu
