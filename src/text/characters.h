// The part that a code point plays in a transcript.
#pragma once

namespace jebena {

enum class CharacterClass {
  kLetter,
  kUnspacedLetter,  // Of a script that has no spaces between its words.
  kMark,            // Combines with the character before it.
  kUnspellable,     // Digits, symbols, and the signs that are read out, such as %.
  kJoiner,          // ZWJ and ZWNJ.
  kIgnorable,       // Has no sound, and does not end a word.
  kPunctuation,
  kSpace,
};

CharacterClass ClassOf(char32_t c);

// ' for whatever people type as an apostrophe, - for any hyphen, and else `c`.
char32_t PlainForm(char32_t c);

// Whether that joiner changes how its neighbours are written, as it does in Persian and in Indic
// scripts. `after` is 0 at the end of a word.
bool JoinerMatters(char32_t before, char32_t joiner, char32_t after);

bool IsDigit(char32_t c);
bool IsHangulSyllable(char32_t c);

}  // namespace jebena
