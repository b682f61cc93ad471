// From normalised words to their characters, and back to running text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jebena {

// Throws unless `word` is UTF-8.
std::vector<std::string> CodePoints(std::string_view word);

// Its code points without apostrophes, hyphens and joiners. Hangul becomes jamo, which NFC rejoins.
std::vector<std::string> SoundingLetters(std::string_view word);

// Makes one word of neighbours that meet in characters of scripts without spaces.
std::vector<std::string> JoinUnspaced(std::span<const std::string> words);

// What a character error rate counts: the code points of the joined words, and a space between
// each two. A word that is not UTF-8 gives its bytes.
std::vector<std::string> Characters(std::span<const std::string> words);

}  // namespace jebena
