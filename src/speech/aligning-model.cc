#include "speech/aligning-model.h"

#include "io/codec.h"

namespace jebena {

AligningModel::AligningModel(Device device, const std::string& folder) {
  if (RecognizerFolder::IsOurs(folder)) {
    const RecognizerFolder ours(folder);
    ours_.emplace(device, ours, 1.0F);
    tree_ = ReadObject<Tree>(ours.PathOf("tree"));
    pronouncer_.emplace(ours);
    return;
  }
  const VoskLanguage language(VoskFolder::Open(folder));
  vosk_.emplace(device, language.folder);
  tree_ = language.ReadTree();
  WithContext(folder, [&] { pronouncer_.emplace(language); });
}

const TransitionModel& AligningModel::transitions() const {
  return ours_ ? ours_->scorer().transitions() : vosk_->transitions();
}

double AligningModel::frame_shift() const {
  return ours_ ? ours_->frame_shift() : vosk_->settings().FrameShift();
}

Cutting AligningModel::cutting() const { return {ours_ ? ours_->piece_seconds() : kPieceSeconds}; }

AligningModel::Scores AligningModel::Score(const Utterance& piece) {
  if (ours_) return {ours_->Score(piece), piece.start};
  if (piece.start == 0) vosk_->Restart(piece.recording);
  const double start = vosk_->frames_scored() * frame_shift();
  return {vosk_->Score(piece.wave, piece.is_last), start};
}

}  // namespace jebena
