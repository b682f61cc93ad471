#include "exchange/vosk/graphs.h"

#include <algorithm>

#include "fst/label-reach.h"
#include "fst/stored-graph.h"
#include "lang/graph-recovery.h"
#include "lang/lang.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

using enum VoskFile;

constexpr std::string_view kQuestion = "is one of them from another model?";

StoredGraph ReadGraph(const std::string& name) {
  auto stored = ReadObject<StoredGraph>(name);
  Require(stored.graph.start != Wfst::kNoState, "{}: the graph is empty", name);
  return stored;
}

// By label.
std::vector<bool> UsedOutputs(const FlatWfst& graph) {
  std::vector<bool> is_used(LargestOutput(graph) + 1);
  for (const Wfst::Arc& arc : graph.arcs) is_used[arc.output] = true;
  is_used[kEpsilon] = false;
  return is_used;
}

}  // namespace

VoskGraphs VoskGraphs::Read(const VoskFolder& folder, const TransitionModel& model) {
  VoskGraphs graphs;
  if (folder.Has(kHclg) || !(folder.Has(kHcl) || folder.Has(kGrammar))) {
    graphs.ReadWhole(folder);
  } else {
    graphs.ReadPair(folder, model);
  }
  const std::string graph_name = folder.PathOf(graphs.graph_file);
  const std::string model_name = folder.PathOf(kModel);
  for (const Wfst::Arc& arc : graphs.graph.arcs) {
    Require(arc.input <= model.num_ids(),
            "{}: it has the transition id {}, but {} has only {}{}; {}", graph_name, arc.input,
            model_name, model.num_ids(), graphs.grammar ? ", and disambig_tid.int lacks it" : "",
            kQuestion);
  }
  if (!folder.Has(kWordBoundaries)) return graphs;

  const WordBoundaries& boundaries =
      graphs.boundaries.emplace(WordBoundaries::Read(folder.ToRead(kWordBoundaries)));
  Require(boundaries.Phones() == model.topology().Phones(),
          "{}: it has {} phones, and {} has {}; {}", folder.PathOf(kWordBoundaries),
          boundaries.Phones().size(), model_name, model.topology().Phones().size(), kQuestion);
  try {
    RequireWholeWords(graphs.graph, model, boundaries);
  } catch (const Error& error) {
    throw Error("{}: by {} and {}, {}; {}", graph_name, model_name, folder.PathOf(kWordBoundaries),
                error.what(), kQuestion);
  }
  return graphs;
}

void VoskGraphs::ReadWhole(const VoskFolder& folder) {
  StoredGraph stored = ReadGraph(folder.ToRead(kHclg));
  graph = std::move(stored.graph);
  TakeWords(folder, kHclg, std::move(stored.words), graph);
}

void VoskGraphs::TakeWords(const VoskFolder& folder, VoskFile file, std::optional<SymbolTable> own,
                           const FlatWfst& labelled) {
  graph_has_words = own.has_value();
  words = own ? std::move(*own) : SymbolTable::ReadRelabelled(folder.ToRead(kWords));
  const std::vector<bool> is_used =
      WithContext(folder.PathOf(file), [&] { return UsedOutputs(labelled); });
  for (int label = 0; label < Size(is_used); ++label) {
    if (!is_used[label] || (words.Has(label) && IsWord(words.SymbolOf(label)))) continue;
    throw Error("{}: it has no word {}, which {} puts out; is it cut short, or from another model?",
                folder.PathOf(graph_has_words ? file : kWords), label, folder.PathOf(file));
  }
}

void VoskGraphs::ReadPair(const VoskFolder& folder, const TransitionModel& model) {
  graph_file = kHcl;
  StoredGraph stored = ReadGraph(folder.ToRead(kGrammar));
  FlatWfst& g = grammar.emplace(std::move(stored.graph));
  TakeWords(folder, kGrammar, std::move(stored.words), g);
  graph = ReadGraph(folder.ToRead(kHcl)).graph;

  const std::set<int> disambig_ids = ReadLabels(folder.ToRead(kDisambigIds));
  Require(disambig_ids.empty() || *disambig_ids.begin() > model.num_ids(),
          "{}: it begins at {}, but {} has {} transition ids; {}", folder.PathOf(kDisambigIds),
          disambig_ids.empty() ? 0 : *disambig_ids.begin(), folder.PathOf(kModel), model.num_ids(),
          kQuestion);
  for (Wfst::Arc& arc : graph.arcs) {
    if (arc.input > model.num_ids() && disambig_ids.contains(arc.input)) arc.input = kEpsilon;
  }

  const std::vector<bool> is_used =
      WithContext(folder.PathOf(kHcl), [&] { return UsedOutputs(graph); });
  word_of_label_.resize(is_used.size());
  bool is_acceptor = true;
  int64_t unpronounceable = 0;
  for (Wfst::Arc& arc : g.arcs) {
    if (arc.output == kEpsilon) arc.input = kEpsilon;  // It may have been #0.
    is_acceptor &= arc.input == arc.output;
    if (arc.input < Size(is_used) && is_used[arc.input]) {
      word_of_label_[arc.input] = arc.output;
    } else if (arc.input != kEpsilon) {
      ++unpronounceable;
    }
  }
  // An acceptor's table also names the words that only a runtime grammar can ask for.
  int64_t nameless = 0;
  for (int label = 1; is_acceptor && label < Size(is_used); ++label) {
    if (words.Has(label) && IsWord(words.SymbolOf(label))) word_of_label_[label] = label;
    nameless += is_used[label] && !words.Has(label) ? 1 : 0;
  }
  // A few words of a language model may lack a pronunciation.
  Require(unpronounceable <= std::ssize(g.arcs) / 20 && nameless <= 1,
          "{} and {} have different words; {}", folder.PathOf(kHcl), folder.PathOf(kGrammar),
          kQuestion);
  graph.RemoveArcs([&](const Wfst::Arc& arc) {
    return arc.output != kEpsilon && word_of_label_[arc.output] == kEpsilon;
  });
}

void VoskGraphs::UseNumbersOfWords() {
  if (!grammar || word_of_label_.empty()) return;
  for (Wfst::Arc& arc : graph.arcs) arc.output = word_of_label_[arc.output];
  for (Wfst::Arc& arc : grammar->arcs) arc.input = arc.output;
  word_of_label_.clear();
}

SymbolTable VoskGraphs::Vocabulary() const {
  const std::vector<bool> is_used = UsedOutputs(graph);
  SymbolTable vocabulary;
  vocabulary.Add(kEpsilonSymbol);
  for (int label = 1; label < Size(is_used); ++label) {
    const int word = word_of_label_.empty() ? label : word_of_label_[label];
    if (is_used[label] && !vocabulary.Has(word)) vocabulary.Insert(words.SymbolOf(word), word);
  }
  vocabulary.Sort();
  return vocabulary;
}

// HCL has no disambiguation symbols left, but Vosk insists on their list.
void WriteLookaheadGraphs(const VoskFolder& folder, const LookaheadGraphs& graphs,
                          const TransitionModel& model) {
  WriteLookaheadFst(folder.ToWrite(kHcl), graphs.hcl);
  WriteConstFst(folder.ToWrite(kGrammar), graphs.grammar, &graphs.words);
  WriteText(folder.ToWrite(kDisambigIds), fmt::format("{}\n", model.num_ids() + 1));
}

}  // namespace jebena
