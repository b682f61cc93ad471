// Weighting the costs of a lattice, its best path, and the tables of such paths.
#pragma once

#include <optional>
#include <string>

#include "decode/lattice.h"
#include "decode/optional-table.h"
#include "wfst/symbol-table.h"

namespace jebena {

// Each new cost is a weighted sum of the two old ones.
struct LatticeWeighting {
  void Validate() const;
  void Apply(Lattice& lattice) const;

  float graph_scale = 1;
  float acoustic_scale = 1;
  float acoustic_to_graph = 0;
  float graph_to_acoustic = 0;
  float word_penalty = 0;  // Added to the graph cost of each word, after scaling.
};

struct Path {
  std::vector<int> words;
  Lattice::Weight weight;
};

// Of equal costs, the smaller graph cost wins. A lattice without a path is an ItemError.
Path BestPath(const Lattice& lattice);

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
