#include "cli/program.h"
#include "exchange/vosk/language.h"
#include "fst/wfst-codec.h"
#include "io/folder-writer.h"
#include "io/table-reader.h"
#include "lang/lang.h"

using namespace jebena;

namespace {

std::set<int> WordsOf(std::string_view transcripts) {
  std::set<int> words = {kEpsilon};
  TableReader<std::vector<int>> reader(transcripts);
  while (const auto entry = reader.Next()) words.insert(entry->value.begin(), entry->value.end());
  return words;
}

std::string PlainText(const VoskLanguage& language) {
  const SymbolTable phones = language.PlainPhoneNames();
  std::string text;
  for (const Pronunciation& entry : language.PlainLexicon()) {
    text += language.graphs.words.SymbolOf(entry.word);
    for (const int phone : entry.phones) text += ' ' + phones.SymbolOf(phone);
    text += '\n';
  }
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Recover the lexicon and the tree of a Vosk model from its graph.\n"
      "It writes what training needs of a language directory, the tree, and lexicon.txt to read.",
      "vosk-to-lang vosk vosk-lang && cat vosk-lang/lexicon.txt");
  const auto& transcripts = program.Option(
      "transcripts", "", "A table of word ids; the lexicon then has only those words");
  const auto& folder = program.Argument("vosk-dir");
  const auto& output = program.Argument("lang-dir");

  return program.Run(argc, argv, [&] {
    VoskLanguage language(VoskFolder::Open(folder));
    const Tree tree = language.ReadTree();
    std::vector<Pronunciation>& lexicon = language.lexicon;
    const bool has_pauses = lexicon.front().word == kEpsilon;
    const std::string silence =
        has_pauses ? fmt::format("{}\n", lexicon.front().phones.front()) : "";
    if (!transcripts.empty()) {
      const std::set<int> wanted = WordsOf(transcripts);
      std::erase_if(lexicon,
                    [&](const Pronunciation& entry) { return !wanted.contains(entry.word); });
    }
    std::vector<LexiconEntry> entries;
    entries.reserve(lexicon.size());
    for (const Pronunciation& entry : lexicon) entries.push_back({entry});

    FolderWriter files(output);
    files.WriteText(lang::kWords, language.graphs.words.ToText());
    files.Write(lang::kLexicon, LexiconGraph(entries, language.graphs.words, has_pauses ? 0.5F : 0),
                Encoding::kBinary);
    files.WriteText(lang::kPronunciations, PronunciationsToText(lexicon));
    files.WriteText(lang::kOptionalSilence, silence);
    files.WriteText("lexicon.txt", PlainText(language));
    files.Write("tree", tree, Encoding::kBinary);
    files.Commit();
  });
}
