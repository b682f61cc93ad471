#include "exchange/vosk/recognizer.h"

#include "base/log.h"
#include "decode/lattice-weighting.h"
#include "decode/rescoring/rescore.h"
#include "decode/word-lattice.h"
#include "exchange/vosk/graphs.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

using enum VoskFile;

constexpr float kSilenceWeight = 0.001F;
constexpr int kRevisedFrames = 100;
constexpr int kSpeakerFrames = 20'000;

}  // namespace

VoskRecognizer::VoskRecognizer(Device device, const VoskFolder& folder)
    : scorer_(device, folder), endpoints_(WithContext(folder.PathOf(kModelConfig), [&] {
        return EndpointDetector(scorer_.settings().endpoint, scorer_.transitions(), frame_shift());
      })) {
  ReadGraphs(folder);
  if (folder.Has(kRnnlm)) {
    Warn("{}: Jebena has no rescoring with an RNNLM, and decodes without it",
         folder.PathOf(kRnnlm));
  }
}

void VoskRecognizer::ReadGraphs(const VoskFolder& folder) {
  const TransitionModel& model = scorer_.transitions();
  const SearchOptions& search = scorer_.settings().search;
  VoskGraphs graphs = VoskGraphs::Read(folder, model);
  if (folder.Has(kConstArpa)) ReadRescoring(folder, graphs.words);
  words_ = graphs.Vocabulary();
  graphs.words = SymbolTable();
  boundaries_ = std::move(graphs.boundaries);
  decoder_ = WithContext(folder.PathOf(graphs.graph_file), [&] {
    if (!graphs.grammar) {
      return std::make_unique<Decoder>(whole_graph_.emplace(std::move(graphs.graph), model),
                                       search);
    }
    return std::make_unique<Decoder>(
        composition_.emplace(std::move(graphs.graph), std::move(*graphs.grammar), model), search);
  });
}

void VoskRecognizer::ReadRescoring(const VoskFolder& folder, const SymbolTable& words) {
  const std::string grammar_name = folder.ToRead(kRescoringGrammar);
  FlatWfst grammar = OutputAcceptor(ReadObject<FlatWfst>(grammar_name));
  for (const Wfst::Arc& arc : grammar.arcs) {
    Require(arc.output == kEpsilon || words.Has(arc.output),
            "{}: it has the word {}, which the graph lacks; is it from another model?",
            grammar_name, arc.output);
  }
  old_model_ = WithContext(grammar_name,
                           [&] { return std::make_unique<GrammarScorer>(std::move(grammar)); });
  new_model_ = std::make_unique<ConstArpa>(folder.ToRead(kConstArpa));
  const int start = new_model_->special_words().start;
  Require(words.Find(kSentenceStart).value_or(start) == start,
          "{}: it numbers {} unlike the graph; is it from another model?",
          folder.PathOf(kConstArpa), kSentenceStart);
}

void VoskRecognizer::Restart(std::string_view key) {
  scorer_.Restart(key);
  decoder_->Begin();
  utterance_start_ = speaker_start_ = 0;
}

void VoskRecognizer::Accept(const Wave& wave, const UtteranceSink& consume) {
  scorer_.Accept(wave, [&] {
    Advance();
    if (endpoints_.HasEnded(*decoder_)) EndUtterance(consume);
  });
}

void VoskRecognizer::Finish(const UtteranceSink& consume) {
  scorer_.Finish();
  Advance();
  EndUtterance(consume);
}

// Frames that are not yet decoded are taken to be like the last that is.
void VoskRecognizer::Advance() {
  Vector weights;
  for (const int id : decoder_->LatestIds(kRevisedFrames)) {
    weights.push_back(endpoints_.IsSilence(id) ? kSilenceWeight : 1);
  }
  const int first = utterance_start_ + decoder_->frames() - Size(weights);
  scorer_.Weigh(first, weights.empty() ? Vector{kSilenceWeight} : weights);
  while (const std::optional<Matrix> scores = scorer_.NextScores()) {
    for (int t = 0; t < scores->rows(); ++t) decoder_->Advance(scores->Row(t));
  }
}

void VoskRecognizer::EndUtterance(const UtteranceSink& consume) {
  const int frames = decoder_->frames();
  if (const std::optional<RawLattice> raw = frames > 0 ? decoder_->Finish() : std::nullopt) {
    consume(ChooseWords(*raw));
  }
  utterance_start_ += frames;
  if (utterance_start_ - speaker_start_ > kSpeakerFrames) {
    scorer_.ForgetSpeaker(speaker_start_ = utterance_start_);
  }
  decoder_->Begin();
}

std::vector<TimedWord> VoskRecognizer::ChooseWords(const RawLattice& raw) {
  Lattice lattice =
      Determinize(raw, settings().search.lattice_beam, settings().determinization).lattice;
  if (new_model_) {
    Lattice rescored = Rescored(Rescored(lattice, *old_model_, -1), *new_model_, 1);
    if (!rescored.empty()) lattice = std::move(rescored);
  }
  LatticeWeighting{.graph_scale = kVoskGraphScale}.Apply(lattice);
  if (boundaries_) lattice = AlignWords(lattice, scorer_.transitions(), *boundaries_, {}).lattice;
  std::vector<TimedWord> words = DecodeMbr(lattice, {}).words;
  for (TimedWord& word : words) {
    word.time = {utterance_start_ + word.time.begin, utterance_start_ + word.time.end};
  }
  return words;
}

}  // namespace jebena
