#include "cudamatrix/gpu/tasks.h"

#include <array>
#include <utility>

#include "cudamatrix/scratch.h"

namespace jebena::gpu {
namespace {

using TaskOperands = std::array<Operand, 1 + Operands::kMost>;

// A task in the terms of its kernel.
struct Description {
  std::string_view kernel;
  int64_t groups;
  TaskEntry entry;
  TaskOperands operands;
};

int32_t Number(Functor functor) { return static_cast<int32_t>(functor); }
int32_t Number(WriteMode mode) { return mode == WriteMode::kAccumulate ? 1 : 0; }

TaskOperands ResultAnd(const CuSubMatrix& out, const Operands& in) {
  TaskOperands all = {out};
  std::ranges::copy(in, all.begin() + 1);
  return all;
}

// The threads of a row: as few as take it in one burst, if there are rows enough.
int SpanOf(const op::RowSums& op) {
  const CuSubMatrix& in = op.in[0].view;
  const int span = Strips::SpanFor(CeilDivide(in.cols(), BurstFor(op.in)));
  return in.rows() >= kFillingThreads / span ? span : Strips::SpanFor(in.cols());
}

Grid GridOf(const op::RowSums& op) {
  const CuSubMatrix& in = op.in[0].view;
  return {in.rows(), in.cols(), CeilDivide(in.rows(), kThreads / SpanOf(op))};
}

// A matrix of one strip gets more and narrower groups, whose threads are done in one burst.
Strips StripsOf(const op::ColumnSums& op) {
  const Strips wide(op.in[0].view, Strips::SpanFor(op.out.cols()));
  return wide.count > 1 ? wide : Strips(op.in[0].view, std::min(wide.span, kLanes / 4));
}

// A tall matrix is summed by strips first, so that it keeps the whole device busy. Returns the
// operation that does so, whose results have a row for each strip, and appends those that finish
// it.
op::ColumnSums ByStrips(op::ColumnSums op, Scratch& scratch, std::vector<op::Task>& totals) {
  const int strips = StripsOf(op).count;
  if (strips == 1) return op;
  for (CuSubMatrix* out : {&op.out, &op.second_out}) {
    if (out->empty()) continue;
    const CuSubMatrix parts = scratch.Matrix(strips, out->cols());
    totals.emplace_back(
        op::ColumnSums{Functor::kIdentity, std::exchange(*out, parts), {parts}, op.mode});
  }
  op.mode = WriteMode::kOverwrite;
  return op;
}

Description Describe(const op::Map& op) {
  const int burst = BurstFor(op.in);
  const Grid grid = EachBurst(op.out, burst);
  return {"map_tasks",
          grid.groups,
          {.functor = Number(op.functor), .span = grid.rows, .burst = burst},
          ResultAnd(op.out, op.in)};
}

Description Describe(const op::RowSums& op) {
  return {"row_sum_tasks",
          GridOf(op).groups,
          {.functor = Number(op.functor),
           .accumulate = Number(op.mode),
           .span = SpanOf(op),
           .burst = BurstFor(op.in)},
          ResultAnd(op.out, op.in)};
}

// After ByStrips().
Description Describe(const op::ColumnSums& op) {
  const Strips strips = StripsOf(op);
  return {"column_sum_tasks",
          strips.grid.groups,
          {.functor = Number(op.functor),
           .second_functor = Number(op.second_functor),
           .accumulate = Number(op.mode),
           .span = strips.span,
           .burst = BurstFor(op.in)},
          {op.out, op.in[0], op.in[1], op.in[2], op.in[3], op.valid, op.second_out}};
}

Description Describe(const op::Gemm& op) {
  constexpr int kSide = 64;
  static_assert(kThreads * 16 == kSide * kSide);
  JEBENA_CHECK(!op.HasBfloat16());
  return {"gemm_tasks",
          int64_t{CeilDivide(op.out.rows(), kSide)} * CeilDivide(op.out.cols(), kSide),
          {.accumulate = Number(op.mode),
           .transpose = static_cast<int32_t>(op.transpose),
           .scale = op.scale},
          {op.out, op.left, op.right}};
}

// Returns false, with nothing done, if that would take more buffers than the most.
bool Append(TaskTable& table, const Description& task, int most_buffers) {
  const size_t known = table.buffers.size();
  TaskEntry entry = task.entry;
  entry.first_group = static_cast<int32_t>(table.groups);
  int64_t bytes = entry.accumulate * BytesOf(task.operands[0].view);
  for (size_t i = 0; i < task.operands.size(); ++i) {
    const CuSubMatrix& view = task.operands[i].view;
    entry.views[i] = gpu::Describe(task.operands[i]);
    if (view.empty()) continue;
    bytes += BytesOf(view);
    entry.views[i].buffer = std::ranges::find(table.buffers, view.buffer()) - table.buffers.begin();
    if (entry.views[i].buffer == Size(table.buffers)) table.buffers.push_back(view.buffer());
  }
  if (Size(table.buffers) > most_buffers) {
    table.buffers.resize(known);
    return false;
  }
  table.entries.push_back(entry);
  table.groups += task.groups;
  table.bytes += bytes;
  return true;
}

void LaunchTables(GpuBackend& backend, std::span<const op::Task> tasks) {
  TaskTable table;
  std::string_view kernel;
  const auto launch = [&] {
    backend.Tallied(kernel, table.groups, table.bytes, [&] { backend.LaunchTasks(kernel, table); });
    table = {};
  };
  for (const op::Task& task : tasks) {
    const Description description = std::visit([](const auto& op) { return Describe(op); }, task);
    kernel = description.kernel;
    while (!Append(table, description, backend.MostBuffersOfTasks())) launch();
  }
  if (!table.entries.empty()) launch();
}

}  // namespace

void Enqueue(Launcher& gpu, const op::Map& op) {
  const Operands& in = op.in;
  gpu.Kernel("map", EachBurst(op.out, BurstFor(in)), Operand(op.out), op.functor, in[0], in[1],
             in[2], in[3], in[4], in[5], in[6], BurstFor(in));
}

void Enqueue(Launcher& gpu, const op::RowSums& op) {
  const Operands& in = op.in;
  gpu.Kernel("row_sums", GridOf(op), Operand(op.out), op.functor, in[0], in[1], in[2], in[3],
             BurstFor(in), SpanOf(op), op.mode);
}

void Enqueue(Launcher& gpu, const op::ColumnSums& op) {
  Scratch scratch(gpu.backend());
  std::vector<op::Task> totals;
  const op::ColumnSums first = ByStrips(op, scratch, totals);
  const Operands& in = op.in;
  const Strips strips = StripsOf(op);
  gpu.Kernel("column_sums", strips.grid, Operand(first.out), Operand(first.second_out), op.functor,
             op.second_functor, in[0], in[1], in[2], in[3], Operand(op.valid), BurstFor(in),
             strips.span, first.mode);
  LaunchTables(gpu.backend(), totals);
}

// The matrices get types that the library has.
void Enqueue(Launcher& gpu, op::Gemm op) {
  GpuBackend& backend = gpu.backend();
  if (!backend.Offers(op.precision)) op.precision = Precision::kFloat;
  const ElementType type = op.HasBfloat16() && backend.Offers(Precision::kBfloat16)
                               ? ElementType::kBfloat16
                               : ElementType::kFloat32;
  Scratch scratch(backend);
  for (CuSubMatrix* operand : {&op.left, &op.right}) {
    if (operand->type() == type) continue;
    const CuSubMatrix copy = scratch.Matrix(operand->rows(), operand->cols(), type);
    Enqueue(gpu, op::Copy(copy, std::exchange(*operand, copy)));
  }
  if (op.out.IsPlain() || op.out.type() == type) return backend.Multiply(op);
  const CuSubMatrix out = std::exchange(op.out, scratch.Matrix(op.out.rows(), op.out.cols()));
  const WriteMode mode = std::exchange(op.mode, WriteMode::kOverwrite);
  backend.Multiply(op);
  Enqueue(gpu, mode == WriteMode::kOverwrite ? op::Copy(out, op.out) : op::Add(out, op.out));
}

void EnqueueTasks(GpuBackend& backend, std::span<const op::Task> tasks) {
  if (tasks.empty() || !std::holds_alternative<op::ColumnSums>(tasks.front()))
    return LaunchTables(backend, tasks);
  Scratch scratch(backend);
  std::vector<op::Task> firsts;
  std::vector<op::Task> totals;
  for (const op::Task& task : tasks)
    firsts.emplace_back(ByStrips(std::get<op::ColumnSums>(task), scratch, totals));
  LaunchTables(backend, firsts);
  LaunchTables(backend, totals);
}

void EnqueueOneOrMore(Launcher& gpu, std::span<const op::Task> tasks) {
  if (tasks.size() != 1) return EnqueueTasks(gpu.backend(), tasks);
  std::visit([&](const auto& op) { Enqueue(gpu, op); }, tasks.front());
}

}  // namespace jebena::gpu
