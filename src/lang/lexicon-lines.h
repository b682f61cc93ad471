// Finds the entries among the rows of a lexicon, which include comments and headings, and where the
// word of each ends. An ambiguous row is judged by the statistics of the others.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jebena {

struct LexiconLine {
  std::string place;                // `file:line`
  std::string word;                 // Without a variant's number. It may have spaces.
  std::vector<std::string> fields;  // Probabilities, then phones.
  int number_columns = 0;           // So many fields stand apart from the phones, as numbers.
  bool is_spelled_out = false;      // The fields are the word's characters.
  bool has_columns = false;         // A tab or the like shows where the word ends.
};

std::vector<LexiconLine> ReadLexiconLines(std::string_view name);

}  // namespace jebena
