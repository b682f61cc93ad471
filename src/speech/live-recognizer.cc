#include "speech/live-recognizer.h"

#include "exchange/vosk/recognizer.h"
#include "feat/audio/track.h"
#include "lang/lang.h"
#include "speech/recognizer-folder.h"

namespace jebena {
namespace {

// Each piece between two pauses is recognised whole, since the mean that is subtracted from a
// frame, and attention, look ahead.
class OurLiveRecognizer final : public LiveRecognizer {
 public:
  OurLiveRecognizer(Device device, const RecognizerFolder& folder, float pause, std::string key,
                    UtteranceSink consume)
      : key_(std::move(key)),
        consume_(std::move(consume)),
        scorer_(device, folder, IsGreedy(folder) ? std::optional(1.0F) : std::nullopt),
        cutter_({scorer_.piece_seconds(), pause},
                [this](const PauseCutter::Piece& piece) { consume_(WordsOf(piece)); }) {
    if (IsGreedy(folder)) {
      tokens_.emplace(folder.PathOf("tokens.txt"));
      return;
    }
    graph_.emplace(scorer_.scorer().ReadGraph(folder.PathOf("HCLG.fst")));
    decoder_.emplace(*graph_, scorer_.decoding().search);
    const RecognizerFolder lang(folder.PathOf("lang"));
    reader_.emplace(scorer_.scorer().transitions(), lang.PathOf(lang::kPronunciations),
                    lang.PathOf(lang::kWords));
  }

  [[nodiscard]] int sample_rate() const override { return scorer_.sample_rate(); }

  void Accept(Wave part) override { cutter_.Add(std::move(part)); }

  void Finish() override {
    if (const auto piece = std::move(cutter_).Finish()) consume_(WordsOf(*piece));
  }

  std::vector<std::string> WordsSoFar() override {
    std::vector<std::string> words;
    if (const auto piece = cutter_.Unfinished()) {
      for (HeardWord& word : WordsOf(*piece)) words.push_back(std::move(word.text));
    }
    return words;
  }

 private:
  static bool IsGreedy(const RecognizerFolder& folder) {
    return folder.Has("tokens.txt") && !folder.Has("HCLG.fst");
  }

  std::vector<HeardWord> WordsOf(const PauseCutter::Piece& piece) {
    const Matrix scores =
        scorer_.Score({piece.KeyIn(key_), key_, piece.wave, piece.start, /*is_last=*/false});
    if (scores.empty()) return {};
    std::vector<HeardWord> words = tokens_ ? GreedyWords(scores, *tokens_) : Search(scores);
    for (HeardWord& word : words) {
      for (double* time : {&word.start, &word.end})
        *time = piece.start + *time * scorer_.frame_shift();
    }
    return words;
  }

  std::vector<HeardWord> Search(const Matrix& scores) {
    const std::optional<RawLattice> raw =
        decoder_->Decode({scores.rows(), scores.cols(), [&] { return scores.values(); }});
    if (!raw) return {};
    const RecognizerOptions& options = scorer_.decoding();
    return reader_->BestWords(
        Determinize(*raw, options.search.lattice_beam, options.determinization).lattice);
  }

  std::string key_;
  UtteranceSink consume_;
  PieceScorer scorer_;
  PauseCutter cutter_;
  std::optional<Tokens> tokens_;  // Or else the other three.
  std::optional<SearchGraph> graph_;
  std::optional<Decoder> decoder_;
  std::optional<LatticeReader> reader_;
};

class VoskLiveRecognizer final : public LiveRecognizer {
 public:
  VoskLiveRecognizer(Device device, const VoskFolder& folder, std::string_view key,
                     UtteranceSink consume)
      : recognizer_(device, folder), consume_(std::move(consume)) {
    recognizer_.Restart(key);
  }

  [[nodiscard]] int sample_rate() const override {
    return static_cast<int>(recognizer_.settings().features.frame.sample_frequency);
  }

  // Channels are mixed by what they hold, which takes some audio to judge.
  void Accept(Wave part) override {
    constexpr double kMixedSeconds = 0.2;
    held_seconds_ += held_.emplace_back(std::move(part)).length().Seconds();
    if (held_.back().channels() == 1 || held_seconds_ >= kMixedSeconds) PassOn();
  }

  void Finish() override {
    if (!held_.empty()) PassOn();
    recognizer_.Finish(std::bind_front(&VoskLiveRecognizer::Report, this));
  }

  std::vector<std::string> WordsSoFar() override {
    std::vector<std::string> words;
    for (const int word : recognizer_.WordsSoFar())
      words.push_back(recognizer_.words().SymbolOf(word));
    return words;
  }

 private:
  void PassOn() {
    held_seconds_ = 0;
    recognizer_.Accept(Concatenate(std::exchange(held_, {})),
                       std::bind_front(&VoskLiveRecognizer::Report, this));
  }

  void Report(const std::vector<TimedWord>& heard) const {
    const double shift = recognizer_.frame_shift();
    std::vector<HeardWord> words;
    words.reserve(heard.size());
    for (const auto& [word, confidence, time] : heard) {
      words.push_back(
          {recognizer_.words().SymbolOf(word), shift * time.begin, shift * time.end, confidence});
    }
    consume_(words);
  }

  VoskRecognizer recognizer_;
  UtteranceSink consume_;
  std::vector<Wave> held_;
  double held_seconds_ = 0;
};

}  // namespace

std::unique_ptr<LiveRecognizer> LiveRecognizer::Open(Device device, const std::string& folder,
                                                     float pause, const std::string& key,
                                                     UtteranceSink consume) {
  if (RecognizerFolder::IsOurs(folder)) {
    return std::make_unique<OurLiveRecognizer>(device, RecognizerFolder(folder), pause, key,
                                               std::move(consume));
  }
  return std::make_unique<VoskLiveRecognizer>(device, VoskFolder::Open(folder), key,
                                              std::move(consume));
}

}  // namespace jebena
