// OpenFst's own reading and writing, behind plain types: its headers need C++17.
#pragma once

#include <optional>
#include <string>

#include "fst/wfst.h"

namespace jebena {

enum class FstType { kVector, kConst, kCompactAcceptor, kNgram };

struct FstFileOptions {
  FstType type = FstType::kVector;
  bool aligned = false;
  bool with_symbols = false;
};

std::string WrittenByOpenFst(const Wfst& graph, const FstFileOptions& options);

// Nothing if OpenFst cannot read the bytes, or finds that their property bits are wrong.
std::optional<Wfst> ReadByOpenFst(const std::string& bytes);

}  // namespace jebena
