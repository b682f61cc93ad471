// Aligns a transcript of any length in one pass, in linear time and memory. It takes the scores as
// they come, and copes with speech that the text lacks and with text that was not said.
#pragma once

#include "decode/phone-segments.h"
#include "decode/search/decoder.h"
#include "speech/transcript-graph.h"

namespace jebena {

// Times are in frames.
struct TextAlignment {
  struct Span {
    int start = 0;
    int end = 0;
  };

  struct Word {
    int place = 0;  // In the transcript.
    Span time;
    double confidence = 0;             // How near its frames come to their best pdfs, from 0 to 1.
    std::vector<PhoneSegment> phones;  // None if only its neighbours place it.
  };

  std::vector<Word> words;
  std::vector<Span> untranscribed;
  std::vector<int> missing;  // The places of the words that were not found.
  double cost = 0;           // Above that of the best pdf in every frame.
};

class TextAligner {
 public:
  // The model must outlive this.
  TextAligner(std::span<const SpokenWord> words, int silence, const Tree& tree,
              const TransitionModel& model, double frame_shift);
  TextAligner(const TextAligner&) = delete;
  TextAligner& operator=(const TextAligner&) = delete;

  [[nodiscard]] int frames() const { return decoder_.frames(); }

  void Advance(const Matrix& scores);
  TextAlignment Finish();

 private:
  void AddWords(std::span<const int> ids, std::span<const int> times, std::span<const int> places,
                const Vector& scores, TextAlignment& result) const;
  void AddGap(TextAlignment::Span gap, std::span<const int> passed, TextAlignment& result) const;

  const TransitionModel& model_;
  double frame_shift_;
  std::vector<bool> is_pronounced_;  // By place.
  std::vector<int> silence_pdfs_;
  SearchGraph graph_;
  Decoder decoder_;
  std::vector<bool> is_speech_;  // By frame.
};

}  // namespace jebena
