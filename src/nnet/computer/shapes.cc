#include "nnet/computer/shapes.h"

#include "base/text.h"
#include "nnet/computer/bucket.h"

namespace jebena {
namespace {

std::vector<int> DistinctNs(const Request& request) {
  std::vector<int> ns;
  for (const auto* nodes : {&request.inputs, &request.outputs}) {
    for (const NodeIndexes& node : *nodes) {
      for (const Index& index : node.indexes) {
        if (ns.empty() || ns.back() != index.n) ns.push_back(index.n);
      }
    }
  }
  std::ranges::sort(ns);
  ns.erase(std::unique(ns.begin(), ns.end()), ns.end());
  return ns;
}

std::vector<VertexSlots> SlotsBySequence(const NodeIndexes& node, int vertex,
                                         const Shapes& shapes) {
  JEBENA_CHECK(node.mask.empty() || node.mask.size() == node.indexes.size());
  std::vector<std::vector<Slot>> slots(shapes.sequences());
  std::vector<std::vector<Slot>> masked(shapes.sequences());
  for (size_t row = 0; row < node.indexes.size(); ++row) {
    const Index& index = node.indexes[row];
    slots[shapes.SequenceOf(index)].push_back({index.x, index.t});
    if (!node.mask.empty() && !node.mask[row])
      masked[shapes.SequenceOf(index)].push_back({index.x, index.t});
  }
  std::vector<VertexSlots> sets;
  for (size_t n = 0; n < slots.size(); ++n) {
    sets.push_back({vertex, SlotSet(slots[n]), SlotSet(masked[n])});
    if (sets[n].slots.size() != Size(slots[n]))
      throw Error("{} has an index twice", Quote(node.name));
  }
  return sets;
}

std::vector<SequenceRequest> SplitBySequence(const Dataflow& flow, const Request& request,
                                             const Shapes& shapes) {
  std::vector<SequenceRequest> sequences(shapes.sequences());
  const auto distribute = [&](const NodeIndexes& node, int vertex, auto list) {
    auto sequence = sequences.begin();
    for (VertexSlots& slots : SlotsBySequence(node, vertex, shapes))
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
      std::set_difference(output.slots.begin(), output.slots.end(), output.masked.begin(),
                          output.masked.end(), back_inserter(wanted));
      output = {output.vertex, SlotSet(std::move(wanted))};
    }
  }
  return sequences;
}

bool HasMaskedInput(const SequenceRequest& sequence) {
  return std::ranges::any_of(sequence.inputs,
                             [](const auto& input) { return !input.masked.empty(); });
}

std::vector<Needs> NeedsOf(const Dataflow& flow, std::span<const SequenceRequest> shapes) {
  std::vector<Needs> needs;
  for (int first = 0; first < Size(shapes); first += kSequencesPerSet) {
    needs.emplace_back(flow,
                       shapes.subspan(first, std::min(kSequencesPerSet, Size(shapes) - first)));
  }
  return needs;
}

// The bucket is one more shape, which no sequence has.
std::vector<Needs> NeedsWithBucket(const Dataflow& flow, std::vector<SequenceRequest> shapes) {
  const size_t real = shapes.size();
  if (std::optional<SequenceRequest> bucket = PaddedToBucket(shapes))
    shapes.push_back(std::move(*bucket));
  try {
    return NeedsOf(flow, shapes);
  } catch (const Error&) {
    // Not every network can compute a longer sequence, such as one that rounds its times.
    return NeedsOf(flow, std::span(shapes).first(real));
  }
}

}  // namespace

Shapes::Shapes(const Dataflow& flow, const Request& request) : ns_(DistinctNs(request)) {
  Require(!ns_.empty(), "the example has no rows");
  std::vector<SequenceRequest> distinct;
  for (SequenceRequest& sequence : SplitBySequence(flow, request, *this)) {
    int& length = lengths_.emplace_back();
    for (const VertexSlots& input : sequence.inputs) length += input.slots.size();
    const auto known = std::ranges::find(distinct, sequence);
    shape_of_.push_back(static_cast<int>(known - distinct.begin()));
    if (known == distinct.end()) distinct.push_back(std::move(sequence));
  }
  // The plan of a whole sequence keeps the places of its masked frames, by a shape without them.
  if (flow.SequenceStride() > 0 && std::ranges::any_of(distinct, HasMaskedInput))
    distinct.push_back(jebena::Union(distinct));
  differ_ = distinct.size() > 1;
  const bool has_bucket =
      std::ranges::min(lengths_) < std::ranges::max(lengths_) && TakesBuckets(flow, request);
  needs_ = has_bucket ? NeedsWithBucket(flow, std::move(distinct)) : NeedsOf(flow, distinct);
  validities_.resize(needs_.size());
}

Rows Shapes::Union() const {
  Rows all = needs_.front().Union();
  for (const Needs& more : std::span(needs_).subspan(1)) Merge(all, more.Union());
  return all;
}

Shapes::Validity Shapes::ValidityOf(int vertex, const Slot& slot) const {
  Validity all;
  for (int set = 0; set < Size(needs_); ++set) {
    const auto [place, is_new] = validities_[set].try_emplace(needs_[set].Of(vertex, slot));
    Validity& part = place->second;
    if (is_new) {
      ForEachOf(set, place->first, [&](int n) {
        part = {part.count + 1, std::min(part.least_length, lengths_[n])};
      });
    }
    all = {all.count + part.count, std::min(all.least_length, part.least_length)};
  }
  return all;
}

}  // namespace jebena
