#include "text/characters.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace jebena {
namespace {

constexpr char32_t kZwnj = U'\u200c';
constexpr char32_t kZwj = U'\u200d';
constexpr std::u32string_view kApostrophes = U"'‘’‛`´′＇\u05f3";  // The last is Hebrew's geresh.
constexpr std::u32string_view kHyphens = U"-\u2010\u2011";
constexpr std::u32string_view kSpokenSigns = U"#%&@§¶‰‱⁊＃％＆＠﹟﹪﹠﹫\u0609\u060a\u066a";
// Arabic's tatweel, and the marks of intonation that Armenian writes inside a word.
constexpr std::u32string_view kSilentInWords = U"\u0640\u055b\u055c\u055e";
constexpr std::array kUnspacedScripts = {USCRIPT_HAN,     USCRIPT_HIRAGANA, USCRIPT_KATAKANA,
                                         USCRIPT_THAI,    USCRIPT_LAO,      USCRIPT_KHMER,
                                         USCRIPT_MYANMAR, USCRIPT_TIBETAN};

bool IsIn(std::u32string_view set, char32_t c) { return set.find(c) != std::u32string_view::npos; }

int Property(char32_t c, UProperty property) {
  return u_getIntPropertyValue(static_cast<UChar32>(c), property);
}

bool HasCategory(char32_t c, uint32_t mask) {
  return (U_MASK(Property(c, UCHAR_GENERAL_CATEGORY)) & mask) != 0;
}

bool IsOfUnspacedScript(char32_t c) {
  const int script = Property(c, UCHAR_SCRIPT);
  // Both kana share the sign of a long vowel, which therefore has no script of its own.
  if (script == USCRIPT_COMMON) {
    return uscript_hasScript(static_cast<UChar32>(c), USCRIPT_KATAKANA) != 0;
  }
  return std::ranges::find(kUnspacedScripts, script) != kUnspacedScripts.end();
}

bool IsVirama(char32_t c) {
  constexpr int kViramaClass = 9;
  return Property(c, UCHAR_CANONICAL_COMBINING_CLASS) == kViramaClass;
}

}  // namespace

CharacterClass ClassOf(char32_t c) {
  using enum CharacterClass;
  if (c == kZwj || c == kZwnj) return kJoiner;
  if (HasCategory(c, U_GC_Z_MASK | U_GC_CC_MASK)) return kSpace;
  if (HasCategory(c, U_GC_CF_MASK) || Property(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0 ||
      IsIn(kSilentInWords, c)) {
    return kIgnorable;
  }
  if (HasCategory(c, U_GC_L_MASK) || c == U'〇') {
    return IsOfUnspacedScript(c) ? kUnspacedLetter : kLetter;
  }
  if (HasCategory(c, U_GC_M_MASK)) return kMark;
  if (IsIn(kSpokenSigns, c)) return kUnspellable;
  return HasCategory(c, U_GC_P_MASK) || IsIn(kApostrophes, c) ? kPunctuation : kUnspellable;
}

char32_t PlainForm(char32_t c) {
  if (IsIn(kApostrophes, c)) return U'\'';
  return IsIn(kHyphens, c) ? U'-' : c;
}

bool JoinerMatters(char32_t before, char32_t joiner, char32_t after) {
  if (IsVirama(before) || IsVirama(after)) return true;
  const int joining = Property(after, UCHAR_JOINING_TYPE);
  return joiner == kZwnj && (joining == U_JT_DUAL_JOINING || joining == U_JT_RIGHT_JOINING);
}

bool IsDigit(char32_t c) { return HasCategory(c, U_GC_ND_MASK); }

bool IsHangulSyllable(char32_t c) {
  const int type = Property(c, UCHAR_HANGUL_SYLLABLE_TYPE);
  return type == U_HST_LV_SYLLABLE || type == U_HST_LVT_SYLLABLE;
}

}  // namespace jebena
