#include "cudamatrix/gpu/copy-fusion.h"

#include "cudamatrix/gpu/tasks.h"

namespace jebena::gpu {
namespace {

constexpr int kMostTerms = 3;   // Of Functor::kWeightedSum.
constexpr int kMostCells = 64;  // The work of merging grows with their square.

}  // namespace

CopyFusion::Cell CopyFusion::Cell::Part(const Block& block) const {
  const auto part_of = [&](const CuSubMatrix& view) {
    return (view.rows() == 1 ? view : view.Rows(block.row, block.rows)).Cols(block.col, block.cols);
  };
  Cell part{part_of(out), constant, terms};
  for (Term& term : part.terms) term.view = part_of(term.view);
  return part;
}

op::Map CopyFusion::Cell::AsMap() const {
  if (terms.empty()) return op::Fill(out, constant);
  if (terms.size() == 1 && constant == 0)
    return {Functor::kMultiply, out, {terms.front().view, terms.front().scale}};
  // With fewer operands, a thread has more of them under way.
  if (terms.size() == 2 && constant == 0 && terms[0].scale == 1 && terms[1].scale == 1)
    return {Functor::kAdd, out, {terms[0].view, terms[1].view}};
  op::Map sum{Functor::kWeightedSum, out};
  for (int i = 0; i < kMostTerms; ++i) {
    sum.in.Append(i < Size(terms) ? terms[i].view : Operand(0));
    sum.in.Append(i < Size(terms) ? terms[i].scale : 0);
  }
  sum.in.Append(constant);
  return sum;
}

void CopyFusion::Write(const op::ScaledCopy& copy) {
  const bool is_in_place = copy.to == copy.from.view && copy.mode == WriteMode::kOverwrite;
  if (copy.to.empty() || (is_in_place && copy.scale == 1)) return;
  if (Size(cells_) < kMostCells && Merge(copy)) return;
  EndLaunch();
  JEBENA_CHECK(Merge(copy));
}

// NOLINTNEXTLINE(misc-no-recursion)
bool CopyFusion::AddContents(Cell sum, const CuSubMatrix& from, float scale,
                             std::vector<Cell>& sums) const {
  for (const Cell& cell : cells_) {
    const Overlap overlap(from, cell.out);
    if (!overlap.exists) continue;
    if (!overlap.is_block || from.rows() != sum.out.rows()) return false;
    const Cell written = cell.Part(overlap.in_b);
    Cell& part = sums.emplace_back(sum.Part(overlap.in_a));
    part.constant += scale * written.constant;
    for (const Term& term : written.terms) part.terms.push_back({term.view, scale * term.scale});
    for (const Block& rest : Around(overlap.in_a, from)) {
      if (!AddContents(sum.Part(rest), Cell{from}.Part(rest).out, scale, sums)) return false;
    }
    return true;
  }
  sum.terms.push_back({from, scale});
  sums.push_back(std::move(sum));
  return true;
}

bool CopyFusion::Merge(const op::ScaledCopy& copy) {
  std::vector<Cell> added;
  if (copy.from.is_constant) {
    added.push_back({copy.to, copy.scale * copy.from.constant});
  } else if (!AddContents({copy.to}, copy.from.view, copy.scale, added)) {
    return false;
  }
  if (copy.mode == WriteMode::kAccumulate) {
    for (const Cell& part : std::exchange(added, {})) {
      if (!AddContents(part, part.out, 1, added)) return false;
    }
  }

  std::vector<Cell> cells;
  for (const Cell& cell : cells_) {
    const Overlap overlap(cell.out, copy.to);
    if (overlap.exists && !overlap.is_block) return false;
    for (const Block& rest : Around(overlap.in_a, cell.out)) cells.push_back(cell.Part(rest));
  }
  cells.insert(cells.end(), added.begin(), added.end());

  // A cell may read its own place.
  const auto reads = [](const Cell& reader, const Cell& writer) {
    return std::ranges::any_of(reader.terms, [&](const Term& term) {
      return (&reader != &writer || term.view != writer.out) &&
             Overlap(term.view, writer.out).exists;
    });
  };
  for (const Cell& one : std::span(cells).last(added.size())) {
    const auto conflicts = [&](const Cell& other) {
      return reads(one, other) || reads(other, one);
    };
    if (Size(one.terms) > kMostTerms || std::ranges::any_of(cells, conflicts)) return false;
  }
  cells_ = std::move(cells);
  return true;
}

void CopyFusion::EndLaunch() {
  std::vector<op::Task>& maps = launches_.emplace_back();
  for (const Cell& cell : std::exchange(cells_, {})) maps.emplace_back(cell.AsMap());
}

void CopyFusion::Enqueue(Launcher& gpu) {
  EndLaunch();
  for (const std::vector<op::Task>& maps : std::exchange(launches_, {}))
    EnqueueOneOrMore(gpu, maps);
}

}  // namespace jebena::gpu
