// Sums of stored matrices or vectors. The forms of the names say what is added:
//
//   TABLE... TABLE    key by key; the first table gives the keys
//   TABLE file        all entries
//   file... file      the files
#pragma once

#include <string>
#include <vector>

#include "base/options.h"

namespace jebena {

struct SumOptions {
  // Leaves out the scales, which only matrix-sum has.
  void Bind(Options& options);

  bool binary = true;
  bool average = false;
  float first_scale = 1;
  float second_scale = 1;
};

// Defined for Matrix and Vector. Adds in double precision.
template <class T>
void SumObjects(const std::vector<std::string>& inputs, const std::string& output,
                const SumOptions& options);

}  // namespace jebena
