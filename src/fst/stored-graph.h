// A decoding graph, or a part of one, as a recognizer keeps it on the disk.
#pragma once

#include <optional>
#include <string_view>

#include "fst/flat-wfst.h"
#include "fst/symbol-map.h"

namespace jebena {

struct StoredGraph {
  FlatWfst graph;
  std::optional<SymbolTable> words;  // The output symbols, if the file has them.
};

// It reads what Codec<Wfst> does.
template <>
struct Codec<StoredGraph> {
  static constexpr bool kUnmarked = true;
  static StoredGraph Read(Reader& reader);
};

// These take extended file names. The first writes OpenFst's type const.
void WriteConstFst(std::string_view name, const FlatWfst& graph,
                   const SymbolTable* words = nullptr);
// The type olabel_lookahead. The arcs must be sorted by output, and should have LookaheadLabels().
void WriteLookaheadFst(std::string_view name, const FlatWfst& graph);

}  // namespace jebena
