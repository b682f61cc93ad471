// Minibatches for a network that has an output, and a denominator graph, for each language.
#pragma once

#include <map>
#include <string>

#include "chain/objective/chain-minibatches.h"

namespace jebena {

// It must outlive the minibatches.
class MultilingualMinibatches {
 public:
  // Reads `folder`/L.den.fst for each output-L that has one.
  MultilingualMinibatches(Backend& backend, const Network& network, std::string folder,
                          const ChainOptions& options);

  // A key's language is `default`, unless it has ?lang=L.
  MinibatchTable Table(std::string specifier);

 private:
  [[nodiscard]] std::string GraphFile(std::string_view language) const;

  std::string folder_;
  std::map<std::string, ChainMinibatches, std::less<>> languages_;
};

}  // namespace jebena
