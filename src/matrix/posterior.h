// Soft labels: for each frame a list of (id, weight) pairs. Unlike the rows of a sparse matrix, the
// lists have no width, and their ids may repeat and come in any order.
#pragma once

#include <span>
#include <vector>

#include "base/integers.h"
#include "io/codec.h"
#include "matrix/sparse-matrix.h"

namespace jebena {

class Posterior {
 public:
  Posterior() = default;

  // One id per frame, with weight 1.
  static Posterior FromAlignment(std::span<const int> ids);

  [[nodiscard]] int frames() const { return Size(starts_) - 1; }
  [[nodiscard]] std::span<const SparseElement> Frame(int frame) const {
    return std::span(pairs_).subspan(starts_[frame], starts_[frame + 1] - starts_[frame]);
  }

  void AppendFrame(std::span<const SparseElement> pairs);

  // A factor of 0 leaves the frames empty.
  void Scale(float factor);

  // One row per frame. Equal ids are added up and zeros are dropped. Throws unless every id is from
  // 0 to `cols` - 1.
  [[nodiscard]] SparseMatrix ToSparse(int cols) const;

  bool operator==(const Posterior&) const = default;

 private:
  std::vector<size_t> starts_ = {0};
  std::vector<SparseElement> pairs_;
};

// In text, one line: `[ 1 0.5 2 0.5 ] [ ] [ 7 1 ]`.
template <>
struct Codec<Posterior> {
  static Posterior Read(Reader& reader);
  static void Write(Writer& writer, const Posterior& posterior);
};

}  // namespace jebena
