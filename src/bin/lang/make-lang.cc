#include "cli/program.h"
#include "lang/lang.h"
#include "text/unicode.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
It writes words.txt and phones.txt; L.fst, from phones to words; L_disambig.fst, with #1, #2 and
so on after homophones and prefixes, and #0 for backing off; topo; with --oov, oov.txt and
oov.int; and in phones/, disambig.int, silence.csl, optional_silence.int, sets.int and
align_lexicon.int.

Silence is phone 1, and phones do not depend on their position in the word. Probabilities become
costs as they are, without normalisation. Equally likely homophones would tie, so in
L_disambig.fst each costs 0.02 more than the one before it in words.txt. A word that sounds like
a pause comes after the pause.

These finer points hold for every lexicon:

- After the probability may come that of a pause after the word, and factors for a pause and for
  none before it. A 0 among these three means "not estimated".
- Phones may be digits. Where 1 could be a phone or a probability, it stops and asks for 1.0.
- HTK's output symbol, as in `cat [CAT] k a t`, is passed over.
- `#`, `##`, `;`, `;;;` or `//` and a space begin a comment, also after the phones.
  `#hash h a sh` is a word, unless what follows is too long for phones; `#(1)` and `;;;(1)`
  always are.
- A phrase before a tab is left out, with a warning. So is one without a tab, if its second half
  is a word that is longer than the phones.
- The words `<s>`, `</s>`, `<eps>`, `#0` and `#spelling` are left out, with a warning. The phones
  `<eps>`, `#0`, `#1` and so on are refused.
- A first row such as `word, phones` is passed over. Another heading, or a further column, is
  refused.
- If at most one line in 1,000 is not UTF-8, as in CMUdict 0.7b, those are left out with a
  warning.
)";

int main(int argc, char** argv) {
  Program program(
      "Make a language directory from a lexicon.\n"
      "Each line of the lexicon is a word, perhaps probabilities, and phones. A word may have "
      "several lines.",
      "make-lang lexicon.txt lang", kNotes);
  LangOptions options;
  program.options().Bind("silence-phone", options.silence_phone, "The phone of pauses");
  program.options().Bind("silence-probability", options.silence_probability,
                         "Of a pause at the start, and after each word");
  program.options().Bind("oov", options.oov, "The word of the lexicon that stands for all others");
  program.options().Bind("topology", options.topology,
                         "chain (one state to a phone), ctc, or hmm (three states)");
  program.options().Bind(
      "spelling", options.spelling,
      "The phones are letters: add the pieces in which a decoder spells new words");
  const auto& lexicon = program.Argument("lexicon");
  const auto& folder = program.Argument("lang-dir");

  return program.Run(argc, argv, [&] {
    options.oov = Nfc(options.oov);
    options.silence_phone = Nfc(options.silence_phone);
    WriteLang(ReadLexicon(lexicon), options, folder);
  });
}
