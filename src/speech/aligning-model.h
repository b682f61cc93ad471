// What alignment needs of a recognizer's folder, be it ours or Vosk's.
#pragma once

#include <memory>

#include "exchange/vosk/scorer.h"
#include "speech/pronouncer.h"

namespace jebena {

class AligningModel {
 public:
  struct Scores {
    Matrix rows;
    double start;  // Of the first row in the recording, in seconds.
  };

  AligningModel(Device device, const std::string& folder);

  [[nodiscard]] const TransitionModel& transitions() const;
  [[nodiscard]] const Tree& tree() const { return *tree_; }
  [[nodiscard]] Pronouncer& pronouncer() { return *pronouncer_; }
  [[nodiscard]] double frame_shift() const;
  [[nodiscard]] Cutting cutting() const;

  // For the pieces of each recording in turn, which must leave nothing out.
  Scores Score(const Utterance& piece);

 private:
  std::optional<PieceScorer> ours_;
  std::optional<VoskScorer> vosk_;  // Or else this, whose frames run on from piece to piece.
  std::optional<Tree> tree_;
  std::optional<Pronouncer> pronouncer_;
};

}  // namespace jebena
