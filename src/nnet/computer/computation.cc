#include "nnet/computer/computation.h"

#include <algorithm>
#include <limits>

#include "base/log.h"
#include "base/text.h"
#include "nnet/computer/shapes.h"

namespace jebena {
namespace {

// Numbers the request's values of n from 0, since they may have gaps.
class SequenceNumbers {
 public:
  explicit SequenceNumbers(const Request& request) {
    for (const auto* nodes : {&request.inputs, &request.outputs}) {
      for (const NodeIndexes& node : *nodes) {
        for (const Index& index : node.indexes) {
          if (ns_.empty() || ns_.back() != index.n) ns_.push_back(index.n);
        }
      }
    }
    std::sort(ns_.begin(), ns_.end());
    ns_.erase(std::unique(ns_.begin(), ns_.end()), ns_.end());
  }

  [[nodiscard]] int size() const { return Size(ns_); }
  int operator()(const Index& index) const {
    return static_cast<int>(std::lower_bound(ns_.begin(), ns_.end(), index.n) - ns_.begin());
  }

 private:
  std::vector<int> ns_;
};

std::vector<VertexSlots> SlotsBySequence(const NodeIndexes& node, int vertex,
                                         const SequenceNumbers& numbers) {
  JEBENA_CHECK(node.mask.empty() || node.mask.size() == node.indexes.size());
  std::vector<std::vector<Slot>> slots(numbers.size());
  std::vector<std::vector<Slot>> off(numbers.size());
  for (size_t row = 0; row < node.indexes.size(); ++row) {
    const Index& index = node.indexes[row];
    slots[numbers(index)].push_back({index.x, index.t});
    if (!node.mask.empty() && !node.mask[row]) off[numbers(index)].push_back({index.x, index.t});
  }
  std::vector<VertexSlots> sets;
  for (size_t n = 0; n < slots.size(); ++n) {
    sets.push_back({vertex, SlotSet(slots[n]), SlotSet(off[n])});
    if (sets[n].slots.size() != Size(slots[n]))
      throw Error("{} has an index twice", Quote(node.name));
  }
  return sets;
}

std::vector<SequenceRequest> SplitBySequence(const Dataflow& flow, const Request& request,
                                             const SequenceNumbers& numbers) {
  std::vector<SequenceRequest> sequences(numbers.size());
  const auto distribute = [&](const NodeIndexes& node, int vertex, auto list) {
    auto sequence = sequences.begin();
    for (VertexSlots& slots : SlotsBySequence(node, vertex, numbers))
      ((*sequence++).*list).push_back(std::move(slots));
  };
  for (const NodeIndexes& node : request.inputs) {
    distribute(node, flow.Input(node.name), &SequenceRequest::inputs);
  }
  for (const NodeIndexes& node : request.outputs) {
    distribute(node, flow.Output(node.name), &SequenceRequest::outputs);
  }
  for (SequenceRequest& sequence : sequences) {
    for (VertexSlots& output : sequence.outputs) {
      std::vector<Slot> wanted;
      std::set_difference(output.slots.begin(), output.slots.end(), output.off.begin(),
                          output.off.end(), back_inserter(wanted));
      output = {output.vertex, SlotSet(std::move(wanted))};
    }
  }
  return sequences;
}

Computation::Port MakePort(int vertex, const NodeIndexes& node, const Layout& layout,
                           const SequenceNumbers& numbers) {
  Computation::Port port{vertex};
  port.rows.reserve(node.indexes.size());
  for (const Index& index : node.indexes) {
    const int position = layout.PositionOf({index.x, index.t});
    port.rows.push_back(position == Layout::kAbsent ? Computation::kUnused
                                                    : position * numbers.size() + numbers(index));
  }
  return port;
}

}  // namespace

Computation::Computation(Backend& backend, const Dataflow& flow, Request request)
    : request_(std::move(request)) {
  const SequenceNumbers numbers(request_);
  sequences_ = numbers.size();
  Require(sequences_ > 0, "the example has no rows");
  const Shapes shapes(flow, SplitBySequence(flow, request_, numbers));
  const Rows all = shapes.Union();
  for (const VertexRows& rows : all) {
    Require(rows.slots.size() <= std::numeric_limits<int>::max() / sequences_,
            "{} sequences of {} frames are beyond the limit on a matrix's rows", sequences_,
            rows.slots.size());
  }

  PlanOptions options{.with_gradient = request_.with_gradient,
                      .has_padded_rows = shapes.differ(),
                      .fuse = request_.fuse};
  options.deriv_times = {request_.min_deriv_time.value_or(options.deriv_times.first),
                         request_.max_deriv_time.value_or(options.deriv_times.last)};
  plan_ = MakePlan(flow, all, options);
  constexpr int kPlanVerbosity = 4;
  if (IsVerbose(kPlanVerbosity)) {
    for (const std::string& line : DescribePlan(flow, plan_))
      LogVerbose(kPlanVerbosity, "{}", line);
  }

  for (const NodeIndexes& node : request_.inputs) {
    const int vertex = flow.Input(node.name);
    inputs_.push_back(MakePort(vertex, node, plan_.layouts[vertex], numbers));
  }
  for (const NodeIndexes& node : request_.outputs) {
    const int vertex = flow.Output(node.name);
    outputs_.push_back(MakePort(vertex, node, plan_.layouts[vertex], numbers));
    for (size_t row = 0; row < node.indexes.size(); ++row) {
      const Index& index = node.indexes[row];
      if (!shapes.IsValid(vertex, {index.x, index.t}, numbers(index)))
        outputs_.back().rows[row] = kUnused;
    }
  }
  masks_.resize(flow.size());
  if (shapes.differ()) FlagValidRows(backend, shapes);
  IndexGathers(backend, flow, shapes);
}

void Computation::FlagValidRows(Backend& backend, const Shapes& shapes) {
  for (int v = 0; v < Size(masks_); ++v) {
    Matrix flags(plan_.layouts[v].size() * sequences_, 1);
    std::vector<int> valid_before = {0};
    for (const Slot& slot : plan_.layouts[v].slots()) {
      const int first_row = (Size(valid_before) - 1) * sequences_;
      valid_before.push_back(valid_before.back());
      shapes.ForEachValid(v, slot, [&](int n) {
        flags(first_row + n, 0) = 1;
        ++valid_before.back();
      });
    }
    if (valid_before.back() == flags.rows()) continue;
    masks_[v].emplace(Mask{CuMatrix(backend), std::move(valid_before)}).flags.Assign(flags);
  }
}

ValidRows Computation::Valid(int vertex, int first_slot, int slots) const {
  const std::optional<Mask>& mask = masks_[vertex];
  if (!mask) return {slots * sequences_};
  return {mask->valid_before[first_slot + slots] - mask->valid_before[first_slot],
          mask->flags.view().Rows(first_slot * sequences_, slots * sequences_)};
}

void Computation::IndexGathers(Backend& backend, const Dataflow& flow, const Shapes& shapes) {
  std::vector<std::vector<SparseElement>> rows(sequences_);  // Of one slot.
  for (const Gather& gather : plan_.gathers) {
    const Read& read = flow[gather.vertex].reads[gather.read];
    SparseMatrix mover(gather.sources.count * sequences_);
    for (const Slot& slot :
         plan_.layouts[gather.vertex].slots().subspan(gather.readers.first, gather.readers.count)) {
      shapes.ForEachSource(
          gather.vertex, gather.read, slot, [&](int n, const Slot& source, int tap) {
            const int position =
                plan_.layouts[read.source].PositionOf(source) - gather.sources.first;
            rows[n].push_back(
                {position * sequences_ + n, read.window ? static_cast<float>(tap) : read.scale});
          });
      for (std::vector<SparseElement>& row : rows) {
        std::sort(row.begin(), row.end(),
                  [](const SparseElement& a, const SparseElement& b) { return a.index < b.index; });
        mover.AppendRow(row);
        row.clear();
      }
    }
    gatherers_.emplace_back(backend).Assign(mover);
    if (request_.with_gradient) scatterers_.emplace_back(backend).Assign(mover.Transposed());
  }
}

}  // namespace jebena
