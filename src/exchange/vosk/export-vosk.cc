#include "exchange/vosk/export-vosk.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "exchange/vosk/graphs.h"
#include "exchange/vosk/mean-subtraction.h"
#include "exchange/vosk/settings.h"
#include "feat/transform/sliding-cmvn.h"
#include "io/lines.h"
#include "lang/arpa.h"
#include "lang/grammar.h"
#include "lang/symbols.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/network/edits.h"

namespace jebena {
namespace {

using enum VoskFile;

constexpr int kSilence = 1;

void RequireKaldisComponents(const Network& network) {
  constexpr auto kOurs = std::to_array<std::string_view>(
      {"CosineComponent", "GaussianSampleComponent", "GeluComponent", "GlobalPoolingComponent",
       "GluComponent", "GroupNormComponent", "LayerNormComponent", "MaskComponent",
       "SelfAttentionComponent", "SiluComponent", "TimeConvolutionComponent"});
  for (const auto& [name, component] : network.components) {
    Require(std::ranges::count(kOurs, component->Type()) == 0,
            "component {} is a {}, which Vosk does not have", Quote(name), component->Type());
  }
}

void AdaptNetwork(Network& network, const VoskExportOptions& options) {
  constexpr int kMaxWindow = 500;  // Vosk looks no further for a network's context.
  ApplyEdits(network, "remove-output-nodes name=output-*; remove-orphans");
  RequireKaldisComponents(network);
  SetTestMode(network);
  if (options.cmvn_config.empty()) return;
  const auto cmvn = FromConfig<SlidingCmvnOptions>(options.cmvn_config);
  Require(cmvn.center && !cmvn.norm_vars && cmvn.window > 1 && cmvn.window <= kMaxWindow,
          "{}: only a centred mean of at most {} frames can be exported", options.cmvn_config,
          kMaxWindow);
  const int right = std::min(options.lookahead.value_or(cmvn.window), (cmvn.window - 1) / 2);
  PrependMeanSubtraction(network, cmvn.window - 1 - right, right);
}

// All forms of a phone get its pdfs. Vosk needs them to time words.
Tree::Node WithPositions(const Tree::Node& plain, const WordBoundaries& boundaries) {
  Tree::Node node{.kind = plain.kind, .pdf = plain.pdf, .key = plain.key, .yes = plain.yes};
  for (const Tree::Node& child : plain.children)
    node.children.push_back(WithPositions(child, boundaries));
  if (node.children.empty() || node.key == Tree::Node::kPdfClassKey) return node;
  const bool is_table = node.kind == Tree::Node::Kind::kTable;
  const std::vector<Tree::Node> by_plain_phone =
      is_table ? std::exchange(node.children, {}) : std::vector<Tree::Node>();
  node.yes.clear();
  for (int phone = 0, last = Size(boundaries.Phones()); phone <= last; ++phone) {
    const int value = phone == 0 ? 0 : boundaries.PlainPhoneOf(phone);
    if (is_table && value < Size(by_plain_phone)) node.children.push_back(by_plain_phone[value]);
    if (std::ranges::binary_search(plain.yes, value)) node.yes.push_back(phone);
  }
  return node;
}

Topology WithPositions(const Topology& plain, const WordBoundaries& boundaries) {
  std::map<int, int> hmm_numbers;
  for (const int phone : boundaries.Phones()) {
    hmm_numbers[phone] = plain.hmm_numbers().at(boundaries.PlainPhoneOf(phone));
  }
  return {plain.hmms(), std::move(hmm_numbers)};
}

std::vector<LexiconEntry> ReadEntries(const RecognizerFiles& files, const SymbolTable& phones,
                                      const WordBoundaries& boundaries, SymbolTable& words) {
  std::vector<LexiconEntry> entries = {{{.phones = {kSilence}}}};
  words.Add(kEpsilonSymbol);
  for (const auto& [word, pronunciations] : ReadLexicon(files.lexicon)) {
    const int id = words.Add(word);
    for (const auto& [names, weights] : pronunciations) {
      std::vector<int> plain;
      for (const std::string& name : names) {
        const int phone = plain.emplace_back(phones.Find(name).value_or(kEpsilon));
        Require(phone != kEpsilon && phone <= boundaries.num_plain_phones(),
                "{}: {} has no phone {}", files.lexicon, files.model, Quote(name));
      }
      entries.push_back({{id, id, boundaries.InWord(plain)}, weights});
    }
  }
  return entries;
}

std::string PhoneNames(const SymbolTable& plain, const WordBoundaries& boundaries) {
  SymbolTable names;
  names.Add(kEpsilonSymbol);
  for (const int phone : boundaries.Phones()) {
    names.Insert(plain.SymbolOf(boundaries.PlainPhoneOf(phone)) +
                     std::string(SuffixOf(boundaries.PositionOf(phone))),
                 phone);
  }
  return names.ToText();
}

// Vosk takes one channel, and stops at an option that it does not know.
std::string FeatureConfig(const std::string& name) {
  std::string text;
  ForEachLine(name, [&](std::string_view line) {
    const bool is_of_channels = line.starts_with("--mix-channels") || line.starts_with("--channel");
    if (!is_of_channels) text += fmt::format("{}\n", line);
  });
  return text;
}

// The scale makes up for the one that Vosk gives the graph. If an utterance ends in the very last
// piece of a recording, Vosk drops what it has not yet decoded. Longer pauses make that rare.
std::string ModelConfig(float lm_weight) {
  const float scale = kVoskGraphScale / lm_weight;
  return fmt::format(
      "--acoustic-scale={:g}\n--frame-subsampling-factor=3\n--beam={:g}\n--lattice-beam=4\n"
      "--max-active=7000\n--endpoint.silence-phones=1:2:3:4:5\n"
      "--endpoint.rule2.min-trailing-silence=1\n--endpoint.rule3.min-trailing-silence=1.5\n",
      scale, 15 * std::max(scale, 1.0F));
}

}  // namespace

void VoskExportOptions::Bind(Options& options) {
  options.Bind("arpa", arpa, "A language model in ARPA form");
  options.Bind("word-list", word_list, "Instead, a file of words that may come in any order");
  options.Bind("lm-weight", lm_weight, "Of the graph's costs against the network's");
  options.Bind("fbank-config", fbank_config, "The config of compute-fbank-feats; required");
  options.Bind("cmvn-config", cmvn_config,
               "That of apply-cmvn-sliding, which the network then does");
  options.Bind("lookahead", lookahead,
               "The most frames that this may wait for; by default half its window");
}

void VoskExportOptions::Validate() const {
  Require(arpa.empty() != word_list.empty(), "give either --arpa or --word-list");
  Require(!fbank_config.empty(), "give --fbank-config");
  Require(lm_weight > 0, "--lm-weight must be positive");
  Require(lookahead.value_or(0) >= 0, "--lookahead cannot be negative");
}

void ExportVosk(const RecognizerFiles& files, const VoskExportOptions& options,
                const VoskFolder& folder) {
  AcousticModel model = ReadAcousticModel(files.model);
  WithContext(files.model, [&] { AdaptNetwork(model.network, options); });
  const std::vector<int> plain_phones = model.transitions.topology().Phones();
  Require(plain_phones.back() == Size(plain_phones), "{}: its phones must be numbered from 1 up",
          files.model);
  const auto boundaries = WordBoundaries::ForPlainPhones(Size(plain_phones));
  const auto plain_tree = ReadObject<Tree>(files.tree);
  Require(plain_tree.NumPdfs() == model.transitions.NumPdfs(), "{}: it is not the tree of {}",
          files.tree, files.model);
  const Tree tree(plain_tree.context_width(), plain_tree.central_position(),
                  WithPositions(plain_tree.root(), boundaries));
  model.transitions =
      TransitionModel::FromTree(tree, WithPositions(model.transitions.topology(), boundaries));

  const SymbolTable phones = SymbolTable::Read(files.phones);
  SymbolTable words;
  FlatWfst hcl = MakeHcl(ReadEntries(files, phones, boundaries, words), tree, model.transitions);
  const Wfst grammar =
      options.arpa.empty()
          ? GrammarFromWordList(options.word_list, words)
          : GrammarFromNgrams(ReadArpa(options.arpa, VocabularyOf(words)), words, kEpsilon);
  const LookaheadGraphs graphs =
      Relabelled({std::move(hcl), FlatWfst::From(grammar), std::move(words)});

  WriteText(folder.ToWrite(kFbankConfig), FeatureConfig(options.fbank_config));
  WriteText(folder.ToWrite(kModelConfig), ModelConfig(options.lm_weight));
  VoskSettings::Read(folder);
  WriteAcousticModel(folder.ToWrite(kModel), model, Encoding::kBinary);
  WriteObject(folder.ToWrite(kTree), tree, Encoding::kBinary);
  WriteLookaheadGraphs(folder, graphs, model.transitions);
  WriteText(folder.ToWrite(kPhones), PhoneNames(phones, boundaries));
  WriteText(folder.ToWrite(kWordBoundaries), boundaries.ToText());
}

}  // namespace jebena
