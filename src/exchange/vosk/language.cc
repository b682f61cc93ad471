#include "exchange/vosk/language.h"

#include "base/log.h"
#include "lang/graph-recovery.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

using enum VoskFile;

// Throws unless the file has the model's phones and no others, each with the suffix of its form.
SymbolTable ReadPlainNames(const std::string& file, const WordBoundaries& boundaries) {
  const SymbolTable names = SymbolTable::Read(file);
  const std::vector<int> phones = boundaries.Phones();
  const int next = phones.back() + 1;
  bool fits = !names.Has(next) || names.SymbolOf(next).starts_with('#');
  SymbolTable plain;
  plain.Add(kEpsilonSymbol);
  for (const int phone : phones) {
    const std::string_view suffix = SuffixOf(boundaries.PositionOf(phone));
    const std::string& name = names.SymbolOf(phone);
    fits = fits && name.ends_with(suffix) &&
           plain.Add(name.substr(0, name.size() - suffix.size())) == boundaries.PlainPhoneOf(phone);
  }
  Require(fits, "{}: it does not fit the model", file);
  return plain;
}

}  // namespace

VoskLanguage::VoskLanguage(VoskFolder source)
    : folder(std::move(source)),
      model(ReadObject<TransitionModel>(folder.ToRead(kModel))),
      graphs(VoskGraphs::Read(folder, model)) {
  if (!graphs.boundaries) {
    throw Error("{}: no such file, and the lexicon cannot be recovered without it",
                folder.PathOf(kWordBoundaries));
  }
  boundaries = *graphs.boundaries;
  graphs.UseNumbersOfWords();
  lexicon = WithContext(folder.PathOf(graphs.graph_file),
                        [&] { return RecoverLexicon(graphs.graph, model, boundaries); });
}

Tree VoskLanguage::ReadTree() const {
  if (!folder.Has(kTree)) {
    return WithContext(fmt::format("{}: no such file, and it cannot be recovered from {}",
                                   folder.PathOf(kTree), folder.PathOf(graphs.graph_file)),
                       [&] { return RecoverTree(graphs.graph, model, boundaries); });
  }
  auto tree = ReadObject<Tree>(folder.ToRead(kTree));
  Require(tree.NumPdfs() == model.NumPdfs(),
          "{}: it has {} pdfs, and {} has {}; is one of them from another model?",
          folder.PathOf(kTree), tree.NumPdfs(), folder.PathOf(kModel), model.NumPdfs());
  return tree;
}

SymbolTable VoskLanguage::PlainPhoneNames() const {
  try {
    if (folder.Has(kPhones)) return ReadPlainNames(folder.ToRead(kPhones), boundaries);
  } catch (const Error& error) {  // Vosk never reads it, so published ones may be wrong.
    Warn("{}, so phones go by their numbers", error.what());
  }
  SymbolTable numbered;
  numbered.Add(kEpsilonSymbol);
  for (int phone = 1; phone <= boundaries.num_plain_phones(); ++phone)
    numbered.Add(fmt::format("p{}", phone));
  return numbered;
}

std::vector<Pronunciation> VoskLanguage::PlainLexicon() const {
  std::vector<Pronunciation> plain = lexicon;
  std::erase_if(plain, [](const Pronunciation& entry) { return entry.word == kEpsilon; });
  for (Pronunciation& entry : plain) {
    for (int& phone : entry.phones) phone = boundaries.PlainPhoneOf(phone);
  }
  return plain;
}

std::set<int> VoskLanguage::PlainSilencePhones() const {
  std::set<int> silences;
  for (int phone = 1; phone <= boundaries.num_plain_phones(); ++phone) {
    if (boundaries.FormsOf(phone).contains(PhonePosition::kNonword)) silences.insert(phone);
  }
  return silences;
}

}  // namespace jebena
