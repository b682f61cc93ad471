// What a program writes and logs of the best path of each utterance.
#pragma once

#include <optional>
#include <string>

#include "decode/best-path.h"
#include "fst/symbol-map.h"
#include "io/optional-table.h"

namespace jebena {

// Logs the mean of the costs that it has been given, as Kaldi's decoders do.
class LikelihoodReport {
 public:
  void Add(double cost, int frames);
  void Log() const;

 private:
  double cost_ = 0;
  int64_t frames_ = 0;
};

class PathWriter {
 public:
  // With a symbol table, each path's words are also printed on standard error.
  PathWriter(const std::optional<std::string>& words, const std::optional<std::string>& alignments,
             const std::string& symbol_table);

  void Write(const std::string& key, const Path& path);
  void Commit();

 private:
  OptionalTable<std::vector<int>> words_;
  OptionalTable<std::vector<int>> alignments_;
  std::optional<SymbolTable> symbols_;
  LikelihoodReport report_;
};

}  // namespace jebena
