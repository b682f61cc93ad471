#include "fst/openfst-files.h"

#include <fst/compact-fst.h>
#include <fst/const-fst.h>
#include <fst/extensions/ngram/ngram-fst.h>
#include <fst/test-properties.h>
#include <fst/vector-fst.h>

#include <memory>
#include <sstream>

namespace jebena {

std::string WrittenByOpenFst(const Wfst& graph, const FstFileOptions& options) {
  fst::StdVectorFst vector;
  for (const Wfst::State& state : graph.states) {
    const int from = vector.AddState();
    vector.SetFinal(from, state.final_cost);
    for (const Wfst::Arc& arc : state.arcs) {
      vector.AddArc(from, {arc.input, arc.output, arc.cost, arc.to});
    }
  }
  vector.SetStart(graph.start);
  if (options.with_symbols) {
    fst::SymbolTable symbols("some symbols");
    for (const char* symbol : {"<eps>", "a", "three"}) symbols.AddSymbol(symbol);
    vector.SetInputSymbols(&symbols);
    vector.SetOutputSymbols(&symbols);
  }
  std::ostringstream stream;
  fst::FstWriteOptions write;
  write.align = options.aligned;
  if (options.type == FstType::kVector) vector.Write(stream, write);
  if (options.type == FstType::kConst) fst::StdConstFst(vector).Write(stream, write);
  if (options.type == FstType::kCompactAcceptor) {
    fst::StdCompactAcceptorFst(vector).Write(stream, write);
  }
  if (options.type == FstType::kNgram) fst::NGramFst<fst::StdArc>(vector).Write(stream, write);
  return stream.str();
}

std::optional<Wfst> ReadByOpenFst(const std::string& bytes) {
  std::istringstream stream(bytes);
  const std::unique_ptr<fst::StdExpandedFst> read(
      fst::StdExpandedFst::Read(stream, fst::FstReadOptions()));
  if (!read) return std::nullopt;
  const uint64_t computed = fst::internal::ComputeProperties(*read, fst::kFstProperties, nullptr);
  if (!fst::internal::CompatProperties(read->Properties(fst::kFstProperties, false), computed))
    return {};
  Wfst graph;
  graph.start = read->Start();
  for (int from = 0; from < read->NumStates(); ++from) {
    Wfst::State& state = graph.states.emplace_back();
    state.final_cost = read->Final(from).Value();
    for (fst::ArcIterator<fst::StdFst> arcs(*read, from); !arcs.Done(); arcs.Next()) {
      const fst::StdArc& arc = arcs.Value();
      state.arcs.push_back({arc.ilabel, arc.olabel, arc.weight.Value(), arc.nextstate});
    }
  }
  return graph;
}

}  // namespace jebena
