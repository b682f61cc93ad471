// OpenFst's files, and Kaldi's tables of them. They go through the bounded reader, since OpenFst's
// own trusts every count and state number. Reading ensures that the start and every arc's end are
// states, that no label is negative, and that no cost is NaN or minus infinity.
#pragma once

#include "fst/wfst.h"
#include "io/codec.h"

namespace jebena {

// Reads the types vector, const, compact_acceptor, ngram and olabel_lookahead, and the text form.
// Writes vector or text.
template <>
struct Codec<Wfst> {
  static constexpr bool kUnmarked = true;
  static Wfst Read(Reader& reader);
  static void Write(Writer& writer, const Wfst& graph);
};

// The form inside a chain supervision: compact_acceptor if binary, and otherwise text.
void WriteAcceptor(Writer& writer, const Wfst& acceptor);

}  // namespace jebena
