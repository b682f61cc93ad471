#include "cudamatrix/backend.h"

#include <algorithm>

#include "cudamatrix/waiting-strands.h"

namespace jebena {
namespace {

template <class Operation>
bool HasWork(const Operation& op) {
  if constexpr (requires { op.out; }) {
    if (op.out.empty()) return false;
  }
  JEBENA_CHECK(op.Fits());
  return true;
}

}  // namespace

Backend::Backend() = default;
Backend::~Backend() = default;

void Backend::FreeScratch() {
  scratch_.clear();
  strands_.reset();
}

void Backend::Upload(const CuSubMatrix& out, std::span<const float> values) {
  JEBENA_CHECK(out.IsPlain() && values.size() == Area(out));
  if (!out.empty()) UploadRows(out, values.data());
}

void Backend::Download(const CuSubMatrix& in, std::span<float> values) {
  JEBENA_CHECK(in.IsPlain() && values.size() == Area(in));
  if (!in.empty()) DownloadRows(in, values.data());
}

Backend::Arrival Backend::StartDownload(const CuSubMatrix& in) {
  std::vector<float> copy(Area(in));
  Download(in, copy);
  return [copy = std::move(copy)](std::span<float> values) {
    std::ranges::copy(copy, values.begin());
  };
}

Future<std::vector<float>> Backend::DownloadAsync(const CuSubVector& in) {
  return [size = in.size(), arrival = StartDownload(in.AsRow())] {
    std::vector<float> values(size);
    arrival(values);
    return values;
  };
}

void Backend::Run(const op::Primitive& primitive) {
  if (!std::visit([](const auto& op) { return HasWork(op); }, primitive)) return;
  // The planner lets matrices share memory, which turns many copies into this.
  const auto* map = std::get_if<op::Map>(&primitive);
  if (map != nullptr && map->functor == Functor::kIdentity && map->out == map->in[0].view) return;
  Launch(primitive);
}

void Backend::Run(const op::Fused& fused) {
  const auto run = [&](const auto& op) {
    if (HasWork(op) && !LaunchFused(fused)) op.Decompose(*this);
  };
  std::visit(run, fused);
}

void Backend::JoinStrands() {
  if (strands_) strands_->Join();
}

void Backend::LaunchTogether(std::span<const op::Task> tasks) {
  for (const op::Task& task : tasks) std::visit([&](const auto& op) { Launch(op); }, task);
}

}  // namespace jebena
