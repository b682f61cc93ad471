#include "nnet/computer/computation.h"

#include <algorithm>

namespace jebena {

Computation::Computation(Backend& backend, const Dataflow& flow, const Rows& rows,
                         const PlanOptions& options, int sequences)
    : flow_(flow),
      options_(options),
      sequences_(sequences),
      plan_(MakePlan(flow, rows, options)),
      flags_(backend) {
  for (const VertexRows& vertex : rows) conditional_users_.push_back(vertex.conditional_users);
  while (gatherers_.size() < plan_.gathers.size()) {
    gatherers_.emplace_back(backend);
    scatterers_.emplace_back(backend);
  }
}

bool Computation::Serves(const Rows& rows, const PlanOptions& options, int sequences) const {
  if (options != options_ || sequences != sequences_) return false;
  for (size_t v = 0; v < rows.size(); ++v) {
    if (rows[v].slots != plan_.layouts[v].set() ||
        rows[v].conditional_users != conditional_users_[v])
      return false;
  }
  return true;
}

void Computation::Bind(const Request& request, const Shapes& shapes) {
  request_ = {};  // So that a failure leaves nothing to be mistaken for either.
  inputs_.clear();
  outputs_.clear();
  for (const NodeIndexes& node : request.inputs) {
    inputs_.push_back(MakePort(flow_.Input(node.name), node, shapes));
  }
  for (const NodeIndexes& node : request.outputs) {
    outputs_.push_back(MakePort(flow_.Output(node.name), node, shapes));
  }
  flags_.Set(plan_.layouts, shapes);
  IndexGathers(shapes);
  request_ = request;
}

Computation::Port Computation::MakePort(int vertex, const NodeIndexes& node,
                                        const Shapes& shapes) const {
  Port port{vertex};
  port.rows.reserve(node.indexes.size());
  for (const Index& index : node.indexes) {
    const Slot slot{index.x, index.t};
    const int n = shapes.SequenceOf(index);
    port.rows.push_back(shapes.IsValid(vertex, slot, n)
                            ? plan_.layouts[vertex].PositionOf(slot) * sequences_ + n
                            : kUnused);
  }
  return port;
}

void Computation::IndexGathers(const Shapes& shapes) {
  std::vector<std::vector<SparseElement>> rows(sequences_);  // Of one slot.
  for (size_t number = 0; number < plan_.gathers.size(); ++number) {
    const Gather& gather = plan_.gathers[number];
    const Read& read = flow_[gather.vertex].reads[gather.read];
    SparseMatrix matrix(gather.sources.count * sequences_);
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
        std::ranges::sort(row, {}, &SparseElement::index);
        matrix.AppendRow(row);
        row.clear();
      }
    }
    gatherers_[number].Assign(matrix);
    if (options_.with_gradient) scatterers_[number].Assign(matrix.Transposed());
  }
}

}  // namespace jebena
