#include "lang/transcript-compiler.h"

#include "base/error.h"

namespace jebena {
namespace {

std::unordered_set<int> OutputLabels(const Wfst& graph) {
  std::unordered_set<int> labels;
  ForEachArc(graph, [&](const Wfst::Arc& arc) { labels.insert(arc.output); });
  labels.erase(kEpsilon);
  return labels;
}

Wfst WithoutInputs(Wfst graph, const std::set<int>& labels) {
  ForEachArc(graph, [&](Wfst::Arc& arc) {
    if (labels.contains(arc.input)) arc.input = kEpsilon;
  });
  return graph;
}

}  // namespace

TranscriptCompiler::TranscriptCompiler(Wfst lexicon, const std::set<int>& disambig_symbols)
    : known_words_(OutputLabels(lexicon)),
      lexicon_(WithoutInputs(std::move(lexicon), disambig_symbols)) {}

Wfst TranscriptCompiler::Compile(const std::vector<int>& words) const {
  if (words.empty()) throw ItemError("the transcript is empty");
  Wfst sentence{.start = 0};
  for (const int word : words) {
    if (!known_words_.contains(word)) throw ItemError("the lexicon has no word with id {}", word);
    sentence.states.push_back({.arcs = {{word, word, 0, Size(sentence.states) + 1}}});
  }
  sentence.states.push_back({.final_cost = 0});
  const Wfst phones = RemoveEpsilons(Compose(lexicon_, sentence), Semiring::kLog);
  if (phones.empty()) throw ItemError("the lexicon does not allow these words in this order");
  return DeterminizeTransducer(phones);
}

}  // namespace jebena
