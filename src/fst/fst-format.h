// What graphs and lattices share in OpenFst's files: the header, and the lines of the text form. A
// `Graph` has `start` and `states`, a state has `arcs`, and an arc has `to`.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/text.h"
#include "fst/symbol-map.h"
#include "fst/wfst.h"
#include "io/reader.h"
#include "io/writer.h"

namespace jebena {

struct FstHeader {
  // Tools trust these bits. Each fact has one for yes and the next one for no; neither is unknown.
  static constexpr uint64_t kExpanded = 1;
  static constexpr uint64_t kMutable = 2;
  // A vector FST that was written to a pipe may run to the end of the data.
  static constexpr int kUnknownCount = -1;

  // With the symbol tables that follow. That of the input is passed over.
  static FstHeader Read(Reader& reader);
  void Write(Writer& writer, const SymbolTable* words = nullptr) const;

  // Whether a vector FST has another state, once `done` have been read.
  [[nodiscard]] bool HasMoreStates(Reader& reader, int done) const {
    return num_states == kUnknownCount ? reader.PeekItem() != Input::kEnd : done < num_states;
  }

  std::string type = "vector";
  std::string arc_type;
  bool is_aligned = false;
  uint64_t properties = kExpanded | kMutable;
  int start = Wfst::kNoState;
  int num_states = 0;
  int64_t num_arcs = 0;
  int version = 2;
  std::optional<SymbolTable> output_symbols;  // Only of a header that has been read.
};

// Says which form comes next, and sets the reader to it. Throws if it is neither, naming `what`.
Encoding BeginFst(Reader& reader, std::string_view what);

// Calls `visit` with the fields of each line: up to a blank line, or all of a file of its own.
void ForEachFstLine(Reader& reader,
                    const std::function<void(std::span<const std::string_view>)>& visit);

// These throw unless the value can be one.
inline int CheckedLabel(int label) {
  Require(label >= 0, "a label cannot be negative, found {}", label);
  return label;
}
inline float CheckedCost(float cost) {
  Require(cost > -kInfiniteCost, "a cost cannot be {}", std::isnan(cost) ? "NaN" : "-Infinity");
  return cost;
}

std::string CostToText(float cost);

// Throws unless `state` is one of `count`.
inline void RequireKnownState(int state, int count) {
  Require(state >= 0 && state < count, "there are {} states, but the start or an arc has state {}",
          count, state);
}

// A line of up to two fields is `set_final(state, weight)`, where the weight may be empty. A longer
// one is two states and `parse_arc(the other fields)`.
template <class Graph, class SetFinal, class ParseArc>
Graph ReadTextFst(Reader& reader, SetFinal set_final, ParseArc parse_arc) {
  Graph graph;
  // States keep their numbers, but a number alone must not claim memory.
  std::map<int, typename Graph::State> states;
  const auto parse_state = [&](std::string_view field) {
    const int state = Parse<int>(field);
    Require(state >= 0, "expected a state, numbered from 0 up, found {}", state);
    return states.try_emplace(states.end(), state);
  };
  ForEachFstLine(reader, [&](std::span<const std::string_view> fields) {
    const auto from = parse_state(fields[0]);
    if (graph.start == Wfst::kNoState) graph.start = from->first;
    if (fields.size() <= 2) {
      set_final(from->second, fields.size() == 2 ? fields[1] : std::string_view());
      return;
    }
    const int to = parse_state(fields[1])->first;
    from->second.arcs.emplace_back(parse_arc(fields.subspan(2))).to = to;
  });
  if (states.empty()) return graph;
  constexpr int kMostUnusedNumbers = 100'000;
  const int last = states.rbegin()->first;
  Require(last - Size(states) < kMostUnusedNumbers,
          "there are {} states, but one has the number {}; the limit of unused numbers is {}",
          states.size(), last, kMostUnusedNumbers);
  graph.states.resize(last + 1);
  for (auto& [number, state] : states) graph.states[number] = std::move(state);
  return graph;
}

// Both functions give the fields that follow the state numbers, each after a tab.
template <class Graph, class FinalFields, class ArcFields>
void WriteTextFst(Writer& writer, const Graph& graph, FinalFields final_fields,
                  ArcFields arc_fields) {
  const auto write_state = [&](int from) {
    const auto& state = graph.states[from];
    for (const auto& arc : state.arcs) {
      writer.Bytes(fmt::format("{}\t{}{}\n", from, arc.to, arc_fields(arc)));
    }
    if (state.is_final() || state.arcs.empty()) {
      writer.Bytes(fmt::format("{}{}\n", from, final_fields(state)));
    }
  };
  writer.EndLine();
  if (graph.start != Wfst::kNoState) {
    write_state(graph.start);
    for (int from = 0; from < Size(graph.states); ++from) {
      if (from != graph.start) write_state(from);
    }
  }
  writer.EndLine();
}

}  // namespace jebena
