#include "fst/wfst-codec.h"

#include <algorithm>
#include <array>

#include "fst/fst-format.h"
#include "fst/label-reach.h"
#include "fst/ngram-fst.h"
#include "fst/stored-graph.h"

namespace jebena {
namespace {

constexpr const char* kArcType = "standard";
constexpr const char* kAcceptorType = "compact_acceptor";
constexpr const char* kLookaheadType = "olabel_lookahead";
constexpr int32_t kLookaheadMagic = 446681434;
// It has tables: none for the input, and one for the output, which does not look at inputs.
constexpr auto kLookaheadFlags = std::to_array<char>({1, 0, 1, 0});

static_assert(sizeof(Wfst::Arc) == 16, "arcs are read and written as they lie in memory");

struct ConstState {
  float final_cost;
  uint32_t first_arc;
  uint32_t num_arcs;
  uint32_t input_epsilons;
  uint32_t output_epsilons;
};

// An arc, or the final cost, which comes first.
struct AcceptorElement {
  static constexpr int kFinalLabel = -1;

  int label;
  float cost;
  int to;
};

template <class T>
std::vector<T> ReadBlock(Reader& reader, const FstHeader& header, int64_t count) {
  constexpr int kAlignment = 16;
  while (header.is_aligned && reader.input().offset() % kAlignment != 0) reader.Raw<char>();
  return reader.RawArray<T>(count);
}

void ReadVector(Reader& reader, const FstHeader& header, FlatWfst& graph) {
  while (header.HasMoreStates(reader, graph.num_states())) {
    const auto final_cost = reader.Raw<float>();
    graph.AddState(final_cost, reader.Raw<int64_t>());
    while (Size(graph.arcs) < graph.first_arcs.back()) {
      graph.arcs.push_back(reader.Raw<Wfst::Arc>());
    }
  }
}

void ReadConst(Reader& reader, const FstHeader& header, FlatWfst& graph) {
  for (const ConstState& state : ReadBlock<ConstState>(reader, header, header.num_states)) {
    Require(int64_t{state.first_arc} == graph.first_arcs.back(),
            "the arcs of state {} are misplaced", graph.num_states());
    graph.AddState(state.final_cost, state.num_arcs);
  }
  graph.arcs = ReadBlock<Wfst::Arc>(reader, header, graph.first_arcs.back());
}

void ReadCompactAcceptor(Reader& reader, const FstHeader& header, FlatWfst& graph) {
  Require(header.num_states >= 0, "the number of states is missing");
  const auto offsets = ReadBlock<uint32_t>(reader, header, header.num_states + 1);
  Require(std::is_sorted(offsets.begin(), offsets.end()), "the arcs of the states are misplaced");
  const auto elements = ReadBlock<AcceptorElement>(reader, header, offsets.back());
  graph.arcs.reserve(elements.size());
  for (int from = 0; from < header.num_states; ++from) {
    float final_cost = kInfiniteCost;
    for (uint32_t i = offsets[from]; i < offsets[from + 1]; ++i) {
      const auto& [label, cost, to] = elements[i];
      if (label == AcceptorElement::kFinalLabel) {
        final_cost = cost;
      } else {
        graph.arcs.push_back({label, label, cost, to});
      }
    }
    graph.EndState(final_cost);
  }
}

// A const FST, and then its LabelReach. That is quicker made anew than checked.
void ReadLookahead(Reader& reader, FstHeader& header, FlatWfst& graph) {
  Require(reader.Raw<int32_t>() == kLookaheadMagic, "expected the mark of a look-ahead FST");
  header = FstHeader::Read(reader);
  Require(header.type == "const", "expected a const FST within the look-ahead FST");
  graph.start = header.start;
  ReadConst(reader, header, graph);
  Require(reader.Raw<std::array<char, 4>>() == kLookaheadFlags, "expected the look-ahead tables");
  if (const bool has_old_labels = reader.Raw<char>() != 0; has_old_labels) {
    reader.RawArray<std::array<int, 2>>(reader.Raw<int64_t>());
  }
  reader.Raw<int32_t>();
  for (auto sets = reader.Raw<int64_t>(); sets > 0; --sets) {
    for (auto left = reader.Raw<int64_t>(); left > 0; --left) reader.Raw<LabelReach::Interval>();
    reader.Raw<int32_t>();
  }
}

StoredGraph ReadBinary(Reader& reader) {
  FstHeader header = FstHeader::Read(reader);
  Require(header.arc_type == kArcType, R"(expected an FST with arcs of type "{}", found {})",
          kArcType, Quote(header.arc_type));
  FlatWfst graph{.start = header.start};
  if (header.type == "vector") {
    ReadVector(reader, header, graph);
  } else if (header.type == "const") {
    ReadConst(reader, header, graph);
  } else if (header.type == kAcceptorType) {
    ReadCompactAcceptor(reader, header, graph);
  } else if (header.type == "ngram") {
    graph = ReadNgramFst(reader);
  } else if (header.type == kLookaheadType) {
    ReadLookahead(reader, header, graph);
  } else {
    throw Error("expected an FST of type vector, const, {}, ngram or {}, found {}", kAcceptorType,
                kLookaheadType, Quote(header.type));
  }
  if (graph.start != Wfst::kNoState) RequireKnownState(graph.start, graph.num_states());
  for (const float cost : graph.final_costs) CheckedCost(cost);
  for (const Wfst::Arc& arc : graph.arcs) {
    CheckedLabel(std::min(arc.input, arc.output));
    CheckedCost(arc.cost);
    RequireKnownState(arc.to, graph.num_states());
  }
  return {std::move(graph), std::move(header.output_symbols)};
}

Wfst ReadText(Reader& reader) {
  const auto parse_cost = [](std::string_view field) {
    return field.empty() ? 0 : CheckedCost(Parse<float>(field));
  };
  return ReadTextFst<Wfst>(
      reader,
      [&](Wfst::State& state, std::string_view cost) { state.final_cost = parse_cost(cost); },
      [&](std::span<const std::string_view> fields) -> Wfst::Arc {
        Require(fields.size() == 2 || fields.size() == 3,
                "expected an arc, `from to input output [cost]`, found {} fields",
                fields.size() + 2);
        return {CheckedLabel(Parse<int>(fields[0])), CheckedLabel(Parse<int>(fields[1])),
                parse_cost(fields.size() == 3 ? fields[2] : "")};
      });
}

void WriteAsText(Writer& writer, const Wfst& graph) {
  const auto cost_field = [](float cost) { return cost == 0 ? "" : '\t' + CostToText(cost); };
  WriteTextFst(
      writer, graph, [&](const Wfst::State& state) { return cost_field(state.final_cost); },
      [&](const Wfst::Arc& arc) {
        return fmt::format("\t{}\t{}{}", arc.input, arc.output, cost_field(arc.cost));
      });
}

// The properties that one look at each arc decides. The others are left unknown.
template <class Graph>
uint64_t LocalProperties(const Graph& graph) {
  bool is_acceptor = true;
  bool has_epsilons = false;
  bool has_input_epsilons = false;
  bool has_output_epsilons = false;
  bool is_input_sorted = true;
  bool is_output_sorted = true;
  bool is_weighted = false;
  bool is_top_sorted = true;
  const auto weighs = [](float cost) { return cost != 0 && cost != kInfiniteCost; };
  for (int from = 0; from < graph.num_states(); ++from) {
    is_weighted |= weighs(graph.FinalCostOf(from));
    Wfst::Arc previous;
    for (const Wfst::Arc& arc : graph.ArcsOf(from)) {
      is_acceptor &= arc.input == arc.output;
      has_epsilons |= arc.input == kEpsilon && arc.output == kEpsilon;
      has_input_epsilons |= arc.input == kEpsilon;
      has_output_epsilons |= arc.output == kEpsilon;
      is_input_sorted &= arc.input >= previous.input;
      is_output_sorted &= arc.output >= previous.output;
      is_weighted |= weighs(arc.cost);
      is_top_sorted &= arc.to > from;
      previous = arc;
    }
  }
  const auto fact = [](int yes_bit, bool holds) { return uint64_t{holds ? 1U : 2U} << yes_bit; };
  return fact(16, is_acceptor) | fact(22, has_epsilons) | fact(24, has_input_epsilons) |
         fact(26, has_output_epsilons) | fact(28, is_input_sorted) | fact(30, is_output_sorted) |
         fact(32, is_weighted) | fact(38, is_top_sorted);
}

FstHeader HeaderOf(const Wfst& graph) {
  FstHeader header{.arc_type = kArcType, .start = graph.start, .num_states = Size(graph.states)};
  header.properties |= LocalProperties(graph);
  return header;
}

void WriteConst(Writer& writer, const FlatWfst& graph, const SymbolTable* words) {
  FstHeader{.type = "const",
            .arc_type = kArcType,
            .properties = FstHeader::kExpanded | LocalProperties(graph),
            .start = graph.start,
            .num_states = graph.num_states(),
            .num_arcs = Size(graph.arcs)}
      .Write(writer, words);
  for (int state = 0; state < graph.num_states(); ++state) {
    const std::span<const Wfst::Arc> arcs = graph.ArcsOf(state);
    const auto epsilons = [&](int Wfst::Arc::*label) {
      return static_cast<uint32_t>(std::ranges::count(arcs, kEpsilon, label));
    };
    writer.Raw(ConstState{graph.final_costs[state], static_cast<uint32_t>(graph.first_arcs[state]),
                          static_cast<uint32_t>(arcs.size()), epsilons(&Wfst::Arc::input),
                          epsilons(&Wfst::Arc::output)});
  }
  writer.RawArray(std::span(graph.arcs));
}

}  // namespace

Wfst Codec<Wfst>::Read(Reader& reader) {
  return BeginFst(reader, "an FST") == Encoding::kText ? ReadText(reader)
                                                       : ReadBinary(reader).graph.Unflattened();
}

StoredGraph Codec<StoredGraph>::Read(Reader& reader) {
  if (BeginFst(reader, "an FST") == Encoding::kText) return {FlatWfst::From(ReadText(reader))};
  return ReadBinary(reader);
}

FlatWfst Codec<FlatWfst>::Read(Reader& reader) { return Codec<StoredGraph>::Read(reader).graph; }

void WriteConstFst(std::string_view name, const FlatWfst& graph, const SymbolTable* words) {
  Output output(name);
  Writer writer(output, Encoding::kBinary);
  WriteConst(writer, graph, words);
  output.Commit();
}

void WriteLookaheadFst(std::string_view name, const FlatWfst& graph) {
  Output output(name);
  Writer writer(output, Encoding::kBinary);
  FstHeader{.type = kLookaheadType,
            .arc_type = kArcType,
            .properties = FstHeader::kExpanded | LocalProperties(graph),
            .version = 1}
      .Write(writer);
  writer.Raw(kLookaheadMagic);
  WriteConst(writer, graph, nullptr);
  writer.Raw(kLookaheadFlags);
  writer.Raw<char>(0);  // The old labels are not kept.
  const LabelReach reach(graph);
  writer.Raw<int32_t>(reach.final_label());
  writer.Raw<int64_t>(graph.num_states());
  for (int state = 0; state < graph.num_states(); ++state) {
    int32_t labels = 0;
    for (const auto [begin, end] : reach.Of(state)) labels += end - begin;
    writer.Raw<int64_t>(Size(reach.Of(state)));
    writer.RawArray(reach.Of(state));
    writer.Raw(labels);
  }
  output.Commit();
}

void Codec<Wfst>::Write(Writer& writer, const Wfst& graph) {
  if (!writer.binary()) return WriteAsText(writer, graph);
  HeaderOf(graph).Write(writer);
  for (const Wfst::State& state : graph.states) {
    writer.Raw(state.final_cost);
    writer.Raw<int64_t>(Size(state.arcs));
    writer.RawArray(std::span(state.arcs));
  }
}

void WriteAcceptor(Writer& writer, const Wfst& acceptor) {
  if (!writer.binary()) return WriteAsText(writer, acceptor);
  FstHeader header = HeaderOf(acceptor);
  header.type = kAcceptorType;
  header.properties &= ~FstHeader::kMutable;
  std::vector<uint32_t> offsets = {0};
  std::vector<AcceptorElement> elements;
  for (const Wfst::State& state : acceptor.states) {
    if (state.is_final()) {
      elements.push_back({AcceptorElement::kFinalLabel, state.final_cost, Wfst::kNoState});
    }
    for (const Wfst::Arc& arc : state.arcs) {
      JEBENA_CHECK(arc.input == arc.output);
      elements.push_back({arc.input, arc.cost, arc.to});
    }
    header.num_arcs += Size(state.arcs);
    offsets.push_back(elements.size());
  }
  header.Write(writer);
  writer.RawArray<uint32_t>(offsets);
  writer.RawArray<AcceptorElement>(elements);
}

}  // namespace jebena
