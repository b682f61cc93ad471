#include "nnet/computer/plan-cache.h"

#include <algorithm>
#include <limits>

#include "base/log.h"
#include "cudamatrix/profile-range.h"

namespace jebena {
namespace {

PlanOptions OptionsFor(const Device& device, const Dataflow& flow, const Request& request,
                       const Shapes& shapes) {
  PlanOptions options{.with_gradient = request.with_gradient,
                      .has_padded_rows = shapes.differ(),
                      .fuse = request.fuse,
                      .rematerializes = request.rematerializes && request.with_gradient,
                      .is_for_gpu = device.backend.IsAsynchronous()};
  if (request.with_gradient && device.precision == Precision::kBfloat16)
    options.activations = ElementType::kBfloat16;
  options.deriv_times = {request.min_deriv_time.value_or(options.deriv_times.first),
                         request.max_deriv_time.value_or(options.deriv_times.last)};
  for (const NodeIndexes& output : request.outputs) {
    if (output.has_sparse_deriv) options.sparse_derivs.push_back(flow.Output(output.name));
  }
  return options;
}

void RequireFit(const Rows& rows, int sequences) {
  for (const VertexRows& vertex : rows) {
    Require(vertex.slots.size() <= std::numeric_limits<int>::max() / sequences,
            "{} sequences of {} frames are beyond the limit on a matrix's rows", sequences,
            vertex.slots.size());
  }
}

}  // namespace

template <class Predicate>
bool PlanCache::Lookup(const Predicate& matches) {
  const auto known = std::ranges::find_if(computations_, matches);
  if (known == computations_.end()) return false;
  computations_.splice(computations_.begin(), computations_, known);
  return true;
}

void PlanCache::Prepare(const Request& request) {
  constexpr size_t kCapacity = 32;
  constexpr int kPlanVerbosity = 4;
  if (Lookup([&](const Computation& old) { return old.request() == request; })) return;

  const ProfileRange lengths(backend_, "lengths");
  const Shapes shapes(flow_, request);
  const Rows rows = shapes.Union();
  const PlanOptions options = OptionsFor({backend_, precision_}, flow_, request, shapes);
  if (!Lookup(
          [&](const Computation& old) { return old.Serves(rows, options, shapes.sequences()); })) {
    const ProfileRange range(backend_, "plan");
    RequireFit(rows, shapes.sequences());
    computations_.emplace_front(backend_, flow_, rows, options, shapes.sequences());
    if (computations_.size() > kCapacity) computations_.pop_back();
    ++plans_made_;
    if (IsVerbose(kPlanVerbosity)) {
      for (const std::string& line : DescribePlan(flow_, current().plan()))
        LogVerbose(kPlanVerbosity, "{}", line);
    }
  }
  computations_.front().Bind(request, shapes);
}

}  // namespace jebena
