// What lattice-align-words and lattice-align-words-lexicon share.
#pragma once

#include "base/log.h"
#include "base/text.h"
#include "decode/word-lattice.h"
#include "io/tally.h"

namespace jebena {

struct WordAlignmentRun {
  void Bind(Options& bound) {
    options.Bind(bound);
    bound.Bind("output-error-lats", keeps_faulty,
               "Write a lattice even if its phones do not make its words");
  }

  // Fails, after writing, unless most lattices have no fault.
  void Run(std::string_view input, std::string_view output,
           const std::function<WordLattice(const Lattice&)>& align) const {
    int64_t all = 0;
    int64_t faultless = 0;
    TransformTable<Lattice>(input, output, [&](const std::string& key, const Lattice& lattice) {
      ++all;
      WordLattice aligned = align(lattice);
      if (aligned.lattice.empty()) throw ItemError("no path of the lattice can be aligned");
      if (aligned.has_fault) {
        if (!keeps_faulty) throw ItemError("the phones do not make the words");
        Warn("In the lattice of {}, the phones do not make the words", Quote(key));
      }
      faultless += aligned.has_fault ? 0 : 1;
      return std::move(aligned.lattice);
    });
    if (2 * faultless > all) return;
    throw NothingDoneError("{}: only {} of {} lattices have phones that make their words", input,
                           faultless, all);
  }

  WordLatticeOptions options;
  bool keeps_faulty = true;
};

}  // namespace jebena
