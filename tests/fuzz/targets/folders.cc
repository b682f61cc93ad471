// The folders of recognizers, with their i-vector extractors.
#include "cudamatrix/cpu/cpu-backend.h"
#include "exchange/vosk/language-change.h"
#include "fuzz/harness.h"
#include "speech/aligning-model.h"
#include "speech/live-recognizer.h"
#include "speech/text-aligner.h"

namespace jebena::fuzz {
namespace {

Wave SomeAudio() {
  Wave wave{16000, Matrix(1, 4000)};
  for (int i = 0; i < wave.samples.cols(); ++i)
    wave.samples(0, i) = static_cast<float>(i * i % 997);
  return wave;
}

void Recognize() {
  UnpackFolder();
  const std::unique_ptr<Backend> cpu = MakeCpuBackend(1);
  const auto recognizer = LiveRecognizer::Open({*cpu}, kFolder, 0.6F, "a", [](const auto&) {});
  recognizer->Accept(SomeAudio());
  recognizer->WordsSoFar();
  recognizer->Finish();
}

void Align() {
  UnpackFolder();
  const std::unique_ptr<Backend> cpu = MakeCpuBackend(1);
  AligningModel model({*cpu}, kFolder);
  const std::vector<SpokenWord> words = model.pronouncer().Pronounce("Yes, 2 soy");
  TextAligner aligner(words, model.pronouncer().silence(), model.tree(), model.transitions(),
                      model.frame_shift());
  aligner.Advance(model.Score({"a", "a", SomeAudio()}).rows);
  const TextAlignment alignment = aligner.Finish();
  JEBENA_CHECK(alignment.words.size() + alignment.missing.size() <= words.size());
}

void AddSentences() {
  UnpackFolder();
  const VoskFolder source = VoskFolder::Open(kFolder);
  ChangeLanguage(source, {.text = "sentences"}, source.Like("changed"));
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  WriteText("sentences", "Soy, yes.\n");
  return {{"recognizer", {.check = Recognize, .may_exhaust_memory = true}},
          {"aligner", {.check = Align, .may_exhaust_memory = true}},
          {"language change", {.check = AddSentences, .may_exhaust_memory = true}}};
}

}  // namespace jebena::fuzz
