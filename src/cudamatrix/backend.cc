#include "cudamatrix/backend.h"

#include "cudamatrix/tile-by-tile.h"

namespace jebena {
namespace {

size_t Area(const CuSubMatrix& matrix) {
  return static_cast<size_t>(matrix.rows()) * matrix.cols();
}

}  // namespace

void Backend::Upload(const CuSubMatrix& out, std::span<const float> values) {
  JEBENA_CHECK(values.size() == Area(out));
  if (!out.empty()) UploadRows(out, values.data());
}

void Backend::Download(const CuSubMatrix& in, std::span<float> values) {
  JEBENA_CHECK(values.size() == Area(in));
  if (!in.empty()) DownloadRows(in, values.data());
}

void Backend::Run(const Operation& operation) {
  if (std::visit([](const auto& op) { return op.out.empty(); }, operation)) return;
  JEBENA_CHECK(std::visit([](const auto& op) { return op.Fits(); }, operation));
  // The planner lets matrices share memory, which turns many copies into this.
  const auto* copy = std::get_if<op::Copy>(&operation);
  if (copy != nullptr && copy->out == copy->in && copy->scale == 1) return;
  Launch(operation);
}

void Backend::Run(const op::Compound& compound) {
  const auto run = [&](const auto&... steps) {
    JEBENA_CHECK((steps.Fits() && ...));
    if (!LaunchWhole(compound)) (Launch(steps), ...);
  };
  std::visit(
      [&](const auto& op) {
        if (!op.out.empty()) std::apply(run, op.Steps());
      },
      compound);
}

void Backend::Run(const op::Spliced& spliced) {
  JEBENA_CHECK(std::visit([](const auto& op) { return op.Fits(); }, spliced));
  if (!LaunchSpliced(spliced))
    std::visit([&](const auto& op) { RunTileByTile(*this, op); }, spliced);
}

}  // namespace jebena
