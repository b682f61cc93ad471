#include "cudamatrix/ops/attention.h"

#include <vector>

#include "cudamatrix/eager.h"

namespace jebena::op {
namespace {

using enum Functor;

// The input of one head, gathered for each place of the window.
struct Head {
  Head(Scratch& scratch, const AttentionShape& of, const CuSubMatrix& x, const CuSparseView& window)
      : shape(of), has_rows(scratch, scratch.Matrix(window.rows, 1)) {
    for (int j = 0; j < shape.places; ++j) {
      const CuSubMatrix rows = scratch.Matrix(window.rows, x.cols());
      scratch.backend().Run(
          SumWindow{.out = rows, .in = x, .window = window, .counts = has_rows.view(), .place = j});
      places.emplace_back(scratch, rows);
    }
  }

  [[nodiscard]] Eager Key(int j) const { return places[j].Cols(0, shape.key_dim); }
  [[nodiscard]] Eager Value(int j) const { return places[j].Cols(shape.key_dim, shape.value_dim); }
  [[nodiscard]] Eager Query() const {
    return places[shape.own_place].Cols(shape.query_col(), shape.key_dim);
  }
  [[nodiscard]] Eager Term(int j) const {
    return places[shape.own_place].Cols(shape.terms_col() + j, 1);
  }

  const AttentionShape& shape;
  Eager has_rows;
  std::vector<Eager> places;
};

}  // namespace

void Attend::Decompose(Backend& backend) const {
  backend.Run(Fill(out));
  for (int h = 0; h < shape.heads; ++h) {
    Scratch scratch(backend);
    const Head head(scratch, shape, x.ColumnBlocks(shape.heads).Item(h), window);
    const Eager w(scratch, weights.ColumnBlocks(shape.heads).Item(h));
    for (int j = 0; j < shape.places; ++j) {
      (head.Query().RowSums(kMultiply, {head.Key(j)}) * shape.key_scale + head.Term(j))
          .CopyTo(w.view().Cols(j, 1));
    }
    backend.Run(Softmax{SoftmaxKind::kPlain, w.view(), w.view()});
    (w.RowSums(kMultiply, {w.Map(kLog)}) * -1)
        .Map(kMask, {head.has_rows})
        .CopyTo(entropies.Cols(h, 1));
    backend.Run(ZeroRows{w.view(), head.has_rows.view()});

    const CuSubMatrix y = out.ColumnBlocks(shape.heads).Item(h);
    for (int j = 0; j < shape.places; ++j) {
      (head.Value(j) * w.Cols(j, 1)).AddTo(y.Cols(0, shape.value_dim));
    }
    if (shape.with_weights) w.CopyTo(y.Cols(shape.value_dim, shape.places));
  }
}

void AttendBackward::Decompose(Backend& backend) const {
  backend.Run(Fill(out));
  for (int h = 0; h < shape.heads; ++h) {
    Scratch temporaries(backend);
    const Head head(temporaries, shape, x.ColumnBlocks(shape.heads).Item(h), window);
    const Eager w(temporaries, weights.ColumnBlocks(shape.heads).Item(h));
    const Eager dy(temporaries, y_deriv.ColumnBlocks(shape.heads).Item(h));
    const Eager d_value = dy.Cols(0, shape.value_dim);
    const Eager d_scores(temporaries, scratch.ColumnBlocks(shape.heads).Item(h));
    for (int j = 0; j < shape.places; ++j) {
      d_value.RowSums(kMultiply, {head.Value(j)}).CopyTo(d_scores.view().Cols(j, 1));
    }
    if (shape.with_weights) dy.Cols(shape.value_dim, shape.places).AddTo(d_scores.view());
    backend.Run(SoftmaxBackward{SoftmaxKind::kPlain, d_scores.view(), w.view(), d_scores.view()});

    const auto scatter = [&](const Eager& deriv, int place, int col) {
      const CuSubMatrix rows = temporaries.Matrix(x.rows(), deriv.view().cols());
      backend.Run(SumWindow{.out = rows, .in = deriv.view(), .window = readers, .place = place});
      backend.Run(Add(out.Cols(h * shape.head_in() + col, rows.cols()), rows));
    };
    for (int j = 0; j < shape.places; ++j) {
      const Eager d_dot = d_scores.Cols(j, 1) * shape.key_scale;
      scatter(head.Query() * d_dot, j, 0);
      scatter(d_value * w.Cols(j, 1), j, shape.key_dim);
      scatter(head.Key(j) * d_dot, shape.own_place, shape.query_col());
    }
    scatter(d_scores, shape.own_place, shape.terms_col());
  }
}

}  // namespace jebena::op
