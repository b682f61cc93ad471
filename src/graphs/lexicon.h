// A lexicon in words and phones, as people write it: `word phone...` on each line.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace jebena {

using Phones = std::vector<std::string>;
using Lexicon = std::map<std::string, std::set<Phones>>;

// Also takes CMUdict's `WORD(2)` for a further pronunciation, and its `;;;` and `#` comments.
Lexicon ReadLexicon(std::string_view name);

std::string LexiconToText(const Lexicon& lexicon);

// Its Unicode code points. Throws unless it is UTF-8.
Phones Spell(std::string_view word);

}  // namespace jebena
