// The part of the command line that gmm-init-mono and gmm-init-biphone share.
#pragma once

#include "base/text.h"
#include "cli/program.h"
#include "hmm/flat-start-model.h"
#include "hmm/flat-start.h"

namespace jebena {

class FlatStartArguments {
 public:
  explicit FlatStartArguments(Program& program)
      : binary_(program.Option("binary", true, "Write in binary form")),
        sets_(
            program.Option("shared-phones", "", "A file whose lines list phones that share pdfs")),
        topology_(program.Argument("topology")),
        dim_(program.Argument("dim")),
        model_(program.Argument("model-out")),
        tree_(program.Argument("tree-out")) {}

  // Writes `make_tree(topology, sets)` and its model.
  template <class Function>
  void Write(Function make_tree) const {
    const int dim = WithContext("dim", [&] { return Parse<int>(dim_); });
    const auto topology = ReadObject<Topology>(topology_);
    WriteFlatStart(make_tree(topology, ReadPhoneSets(sets_, topology)), topology, dim, model_,
                   tree_, BinaryIf(binary_));
  }

 private:
  const bool& binary_;
  const std::string& sets_;
  const std::string& topology_;
  const std::string& dim_;
  const std::string& model_;
  const std::string& tree_;
};

}  // namespace jebena
