#include "nnet/plan/dataflow.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "base/integers.h"
#include "base/text.h"
#include "nnet/components/linear-map.h"
#include "nnet/graph/validate.h"

namespace jebena {
namespace {

using Change = SlotMap::Change;
using Kind = Descriptor::Kind;

std::span<const Descriptor> TermsOf(const Descriptor& descriptor) {
  return descriptor.kind == Kind::kAppend ? std::span(descriptor.operands)
                                          : std::span(&descriptor, 1);
}

// Whether the term only moves rows and columns about.
bool IsPlainRead(const Descriptor& term) {
  const bool changes_index = term.kind == Kind::kOffset || term.kind == Kind::kRound ||
                             term.kind == Kind::kReplaceT || term.kind == Kind::kReplaceX;
  return changes_index ? IsPlainRead(term.operands.front()) : term.kind == Kind::kNode;
}

class Lowering {
 public:
  Lowering(const Network& network, std::vector<Vertex>& vertices)
      : network_(network), vertices_(vertices) {}

  // Returns the vertex that holds the node's value.
  int AddNode(const Node& node) {
    Read& columns = columns_of_[node.name];
    switch (node.kind) {
      case Node::Kind::kInput:
        columns = Add({.kind = Vertex::Kind::kInput, .name = node.name, .dim = node.dim});
        break;
      case Node::Kind::kDimRange:
        columns = columns_of_.at(node.input.node);
        columns.source_col = node.dim_offset;
        columns.cols = node.dim;
        break;
      case Node::Kind::kComponent:
        columns = AddComponent(node);
        break;
      case Node::Kind::kOutput:
        columns = AddSum(node.name, TermsOf(node.input));
        break;
    }
    return columns.source;
  }

 private:
  // Returns a read of the whole vertex.
  Read Add(Vertex vertex) {
    vertices_.push_back(std::move(vertex));
    return {.source = Size(vertices_) - 1, .cols = vertices_.back().dim};
  }

  Read AddSum(const std::string& name, std::span<const Descriptor> terms) {
    Vertex sum{.kind = Vertex::Kind::kSum, .name = name};
    for (const Descriptor& term : terms) {
      sum.formula.operands.push_back(AddReads(sum, term, {.reader_col = sum.dim}));
      sum.dim += sum.reads.back().cols;
    }
    return Add(std::move(sum));
  }

  Read AddComponent(const Node& node) {
    Vertex vertex{.kind = Vertex::Kind::kComponent, .name = node.name};
    vertex.component_number = network_.FindComponent(node.component);
    vertex.component = network_.components[vertex.component_number].component.get();
    vertex.dim = vertex.component->OutputDim();

    // A linear map takes its terms one by one; any other component needs them in one matrix.
    const std::span<const Descriptor> terms = TermsOf(node.input);
    const size_t group = dynamic_cast<const LinearMap*>(vertex.component) ? 1 : terms.size();
    std::vector<Descriptor> parts;
    for (size_t i = 0; i < terms.size(); i += group) {
      if (group == 1 && IsPlainRead(terms[i])) {
        parts.push_back(terms[i]);
        continue;
      }
      parts.push_back({.node = fmt::format("{} input {}", node.name, i)});
      columns_of_[parts.back().node] = AddSum(node.name + "_input", terms.subspan(i, group));
    }

    int col = 0;
    for (const int offset : vertex.component->TimeOffsets()) {
      for (const Descriptor& part : parts) {
        const Read path{.reader_col = col,
                        .map = SlotMap().Then({Change::Kind::kShift, offset}),
                        .time_offset = offset};
        vertex.formula.operands.push_back(AddReads(vertex, part, path));
        col += vertex.reads.back().cols;
      }
    }
    return Add(std::move(vertex));
  }

  // Follows `term` down to its nodes. `path` holds what the operators above it have contributed.
  Formula AddReads(Vertex& reader, const Descriptor& term, Read path) {
    const auto inward = [&](const Change& change) {
      path.map = path.map.Then(change);
      return AddReads(reader, term.operands.front(), path);
    };
    switch (term.kind) {
      case Kind::kNode:
        return AddRead(reader, path, columns_of_.at(term.node));
      case Kind::kConst:
        path.map = path.map.Then({Change::Kind::kSetT}).Then({Change::Kind::kSetX});
        return AddRead(reader, path,
                       Add({.kind = Vertex::Kind::kConstant,
                            .name = ToString(term),
                            .dim = term.number,
                            .value = term.value}));
      case Kind::kScale:
        path.scale = term.value;
        return AddReads(reader, term.operands.front(), path);
      case Kind::kOffset:
        return inward({Change::Kind::kShift, term.number, term.dx});
      case Kind::kRound:
        return inward({Change::Kind::kRound, term.number});
      case Kind::kReplaceT:
        return inward({Change::Kind::kSetT, term.number});
      case Kind::kReplaceX:
        return inward({Change::Kind::kSetX, term.number});
      default:
        return AddOperands(reader, term, path);
    }
  }

  Formula AddOperands(Vertex& reader, const Descriptor& term, const Read& path) {
    Formula formula{term.kind == Kind::kSum         ? Formula::Kind::kAll
                    : term.kind == Kind::kIfDefined ? Formula::Kind::kOptional
                                                    : Formula::Kind::kFirstOf};
    for (int arm = 0; arm < Size(term.operands); ++arm) {
      Read branch = path;
      branch.is_conditional |= term.kind != Kind::kSum;
      if (term.kind == Kind::kSwitch) {
        branch.map = path.map.Then({Change::Kind::kOnlyPhase, Size(term.operands), arm});
      }
      formula.operands.push_back(AddReads(reader, term.operands[arm], branch));
    }
    return formula;
  }

  static Formula AddRead(Vertex& reader, Read path, const Read& columns) {
    path.source = columns.source;
    path.source_col = columns.source_col;
    path.cols = columns.cols;
    reader.reads.push_back(std::move(path));
    return {.kind = Formula::Kind::kRead, .read = Size(reader.reads) - 1};
  }

  const Network& network_;
  std::vector<Vertex>& vertices_;
  std::unordered_map<std::string, Read> columns_of_;  // By the name of the node.
};

}  // namespace

Dataflow::Dataflow(const Network& network) {
  Lowering lowering(network, vertices_);
  for (const int number : TopologicalOrder(network)) {
    const Node& node = network.nodes[number];
    const int vertex = lowering.AddNode(node);
    if (node.kind == Node::Kind::kInput) inputs_.push_back(vertex);
    if (node.kind == Node::Kind::kOutput) outputs_.push_back(vertex);
  }
}

int Dataflow::Input(std::string_view name) const { return Find(inputs_, "input", name); }
int Dataflow::Output(std::string_view name) const { return Find(outputs_, "output", name); }

bool Dataflow::IsOutput(int vertex) const {
  return std::find(outputs_.begin(), outputs_.end(), vertex) != outputs_.end();
}

int Dataflow::Find(const std::vector<int>& among, std::string_view kind,
                   std::string_view name) const {
  std::vector<std::string> names;
  for (const int vertex : among) {
    if (vertices_[vertex].name == name) return vertex;
    names.push_back(Quote(vertices_[vertex].name));
  }
  throw Error("the network has no {} node {}; it has {}", kind, Quote(name), Join(names, ", "));
}

bool Dataflow::IsTimeInvariant() const {
  const auto is_invariant = [this](const Read& read) {
    return !read.is_conditional &&
           (read.map.IsShift() || vertices_[read.source].kind == Vertex::Kind::kConstant);
  };
  return std::all_of(vertices_.begin(), vertices_.end(), [&](const Vertex& vertex) {
    return std::all_of(vertex.reads.begin(), vertex.reads.end(), is_invariant);
  });
}

}  // namespace jebena
