// Recognises a stream of audio as Vosk does: utterance by utterance, with the i-vector following
// what is heard as speech, and with the words of least Bayes risk.
#pragma once

#include <memory>

#include "decode/minimum-bayes-risk.h"
#include "exchange/vosk/scorer.h"
#include "hmm/word-boundaries.h"
#include "lang/const-arpa.h"

namespace jebena {

class VoskRecognizer {
 public:
  // Times are output frames, from the start of the recording.
  using UtteranceSink = std::function<void(const std::vector<TimedWord>&)>;

  VoskRecognizer(Device device, const VoskFolder& folder);
  VoskRecognizer(const VoskRecognizer&) = delete;
  VoskRecognizer& operator=(const VoskRecognizer&) = delete;

  // Those that it can put out.
  [[nodiscard]] const SymbolTable& words() const { return words_; }
  [[nodiscard]] const VoskSettings& settings() const { return scorer_.settings(); }
  [[nodiscard]] float frame_shift() const { return settings().FrameShift(); }

  // A recording is one call of the first, any number of the second, and one of the last.
  void Restart(std::string_view key);
  void Accept(const Wave& wave, const UtteranceSink& consume);
  void Finish(const UtteranceSink& consume);

  // Of the utterance that is under way.
  [[nodiscard]] std::vector<int> WordsSoFar() const { return decoder_->WordsSoFar(); }

 private:
  void ReadGraphs(const VoskFolder& folder);
  void ReadRescoring(const VoskFolder& folder, const SymbolTable& words);
  void Advance();
  void EndUtterance(const UtteranceSink& consume);
  std::vector<TimedWord> ChooseWords(const RawLattice& raw);

  VoskScorer scorer_;
  EndpointDetector endpoints_;
  SymbolTable words_;
  std::optional<WordBoundaries> boundaries_;
  std::optional<SearchGraph> whole_graph_;
  std::optional<LazyComposition> composition_;  // Or else this.
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<GrammarScorer> old_model_;
  std::unique_ptr<ConstArpa> new_model_;

  // In output frames.
  int utterance_start_ = 0;
  int speaker_start_ = 0;
};

}  // namespace jebena
