#include "nnet/plan/lowering.h"

#include <span>
#include <unordered_map>

#include "nnet/components/linear-map.h"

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

float LearningRateOf(const Component& component) {
  return component.update() ? component.update()->learning_rate : 0;
}

class Lowering {
 public:
  explicit Lowering(const Network& network) : network_(network), vertices_(network.nodes.size()) {
    for (int i = 0; i < Size(network.nodes); ++i) {
      const Node& node = network.nodes[i];
      if (node.kind == Node::Kind::kOutput) continue;
      const bool is_range = node.kind == Node::Kind::kDimRange;
      columns_of_[node.name] = {.source = is_range ? network.FindNode(node.input.node) : i,
                                .source_col = node.dim_offset,
                                .cols = network.Dim(node)};
    }
  }

  std::vector<Vertex> Run() && {
    for (int i = 0; i < Size(network_.nodes); ++i) {
      Vertex vertex = Lower(network_.nodes[i]);  // This may add others.
      vertices_[i] = std::move(vertex);
    }
    return std::move(vertices_);
  }

 private:
  Vertex Lower(const Node& node) {
    if (node.kind == Node::Kind::kOutput) return Sum(node.name, TermsOf(node.input));
    if (node.kind != Node::Kind::kComponent) {
      const bool is_input = node.kind == Node::Kind::kInput;
      return {is_input ? Vertex::Kind::kInput : Vertex::Kind::kSum, node.name, node.dim};
    }
    const Component& whole = network_.ComponentAt(node);
    std::vector<const Component*> members = whole.Members();
    if (members.empty()) members = {&whole};
    const float rate = LearningRateOf(whole);
    Descriptor input = node.input;
    for (int i = 0;; ++i) {
      const bool is_last = i + 1 == Size(members);
      Vertex vertex = Apply(is_last ? node.name : fmt::format("{} member {}", node.name, i + 1),
                            *members[i], input);
      if (rate != 0 && vertex.component) vertex.relative_rate = LearningRateOf(*members[i]) / rate;
      if (is_last) return vertex;
      input = Add(std::move(vertex));
    }
  }

  // Returns a descriptor that reads the whole vertex.
  Descriptor Add(Vertex vertex) {
    const std::string name = fmt::format("#{}", vertices_.size());
    columns_of_[name] = {.source = Size(vertices_), .cols = vertex.dim};
    vertices_.push_back(std::move(vertex));
    return {.node = name};
  }

  Vertex Sum(const std::string& name, std::span<const Descriptor> terms) {
    Vertex sum{.kind = Vertex::Kind::kSum, .name = name};
    for (const Descriptor& term : terms) {
      sum.formula.operands.push_back(AddReads(sum, term, {.reader_col = sum.dim}));
      sum.dim += sum.reads.back().cols;
    }
    return sum;
  }

  Vertex Apply(const std::string& name, const Component& component, const Descriptor& input) {
    Vertex vertex{.kind = Vertex::Kind::kComponent,
                  .name = name,
                  .dim = component.OutputDim(),
                  .component = &component,
                  .sequence_stride = component.GetTraits().sequence_stride};
    if (component.GetTraits().ignores_input) return vertex;
    const std::vector<Descriptor> parts = PartsOf(name, component, input);
    if (const std::optional<Window> window = component.InputWindow()) {
      ReadWindow(vertex, parts.front(), *window);
    } else if (component.GetTraits().spreads_over_x) {
      ReadBlocks(vertex, parts.front());
    } else if (const std::optional<MaskState> state = component.GetTraits().sets_mask_state) {
      ReadMasked(vertex, parts.front(), *state);
    } else {
      ReadOffsets(vertex, parts);
    }
    return vertex;
  }

  // The input as plain reads. A linear map takes its terms one by one; any other component needs
  // them in one matrix, and a window needs that matrix's own times.
  std::vector<Descriptor> PartsOf(const std::string& name, const Component& component,
                                  const Descriptor& input) {
    const std::span<const Descriptor> terms = TermsOf(input);
    const size_t group = AsLinearMap(&component) != nullptr ? 1 : terms.size();
    std::vector<Descriptor> parts;
    for (size_t i = 0; i < terms.size(); i += group) {
      const bool is_plain =
          component.InputWindow() ? terms[i].kind == Kind::kNode : IsPlainRead(terms[i]);
      parts.push_back(group == 1 && is_plain ? terms[i]
                                             : Add(Sum(name + "_input", terms.subspan(i, group))));
    }
    return parts;
  }

  void ReadOffsets(Vertex& vertex, const std::vector<Descriptor>& parts) {
    int col = 0;
    for (const int offset : vertex.component->TimeOffsets()) {
      for (const Descriptor& part : parts) {
        const Read path{.reader_col = col,
                        .map = SlotMap().Then({Change::Kind::kShift, offset}),
                        .time_offset = offset,
                        .is_conditional = !vertex.component->RequiresTimeOffset(offset)};
        Formula formula = AddReads(vertex, part, path);
        if (path.is_conditional) formula = {Formula::Kind::kOptional, 0, {formula}};
        vertex.formula.operands.push_back(formula);
        col += vertex.reads.back().cols;
      }
    }
  }

  void ReadWindow(Vertex& vertex, const Descriptor& part, const Window& window) {
    const bool rounds = window.between == Window::Between::kRoundDown;
    Read path{.window = window};
    if (window.is_whole_sequence) path.map = path.map.Then({Change::Kind::kOnlyZero});
    if (window.period > 1) {
      path.map =
          path.map.Then({rounds ? Change::Kind::kRound : Change::Kind::kOnlyPhase, window.period});
    }
    vertex.formula = AddReads(vertex, part, path);
  }

  // Such a component only moves values, so it becomes a sum with one read per block.
  void ReadBlocks(Vertex& vertex, const Descriptor& part) {
    const int blocks = vertex.component->InputDim() / vertex.dim;
    vertex.kind = Vertex::Kind::kSum;
    vertex.component = nullptr;
    vertex.formula.kind = Formula::Kind::kFirstOf;
    for (int block = 0; block < blocks; ++block) {
      vertex.formula.operands.push_back(
          AddReads(vertex, part,
                   {.map = SlotMap().Then({Change::Kind::kBlockOfX, blocks, block}),
                    .is_conditional = true}));
      vertex.reads.back().source_col += block * vertex.dim;
      vertex.reads.back().cols = vertex.dim;
    }
  }

  // So does a mask.
  void ReadMasked(Vertex& vertex, const Descriptor& part, MaskState state) {
    const bool passes = state == MaskState::kPassthrough;
    vertex.kind = Vertex::Kind::kSum;
    vertex.component = nullptr;
    vertex.formula = {passes ? Formula::Kind::kPassthrough : Formula::Kind::kActive,
                      0,
                      {AddReads(vertex, part, {.is_conditional = passes})}};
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
        return AddReads(reader,
                        Add({.kind = Vertex::Kind::kConstant,
                             .name = ToString(term),
                             .dim = term.number,
                             .value = term.value}),
                        path);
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
      branch.depends_on_others |=
          term.kind == Kind::kFailover || (term.kind == Kind::kSum && path.is_conditional);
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
  std::vector<Vertex> vertices_;
  std::unordered_map<std::string, Read> columns_of_;  // By the name of the node.
};

}  // namespace

std::vector<Vertex> LowerToVertices(const Network& network) { return Lowering(network).Run(); }

}  // namespace jebena
