// The folders of recognizers, with their i-vector extractors; and what a training keeps in its own.
#include <fstream>

#include "cudamatrix/cpu/cpu-backend.h"
#include "fuzz/harness.h"
#include "speech/aligning-model.h"
#include "speech/live-recognizer.h"
#include "speech/text-aligner.h"
#include "train/loader/data-index.h"
#include "train/objective.h"
#include "train/state-archive.h"

namespace jebena::fuzz {
namespace {

constexpr const char* kFolder = "folder";

// The input is what `tail -v` prints of the files.
void UnpackFolder() {
  constexpr std::string_view kBefore = "\n==> ";
  constexpr std::string_view kAfter = " <==\n";
  std::filesystem::remove_all(kFolder);
  const std::string bytes = '\n' + ContentOf(kInput);
  const std::string_view content = bytes;
  for (size_t start = content.find(kBefore); start != std::string::npos;) {
    const size_t end = content.find(kBefore, start + 1);
    const std::string_view part = content.substr(start, end - start);
    start = end;
    const size_t after = part.find(kAfter, kBefore.size());
    const std::string_view name = part.substr(kBefore.size(), after - kBefore.size());
    Require(after != std::string::npos && name.find("..") == std::string::npos, "no file's name");
    const std::filesystem::path path = fmt::format("{}/{}", kFolder, name);
    std::error_code unusable;
    std::filesystem::create_directories(path.parent_path(), unusable);
    std::ofstream(path) << part.substr(after + kAfter.size());
  }
}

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

void ReadIndex() {
  const DataIndex index(kInput);
  (void)index.Read(index.size() - 1);
}

void ReadState() {
  const std::unique_ptr<Backend> cpu = MakeCpuBackend(1);
  Reader reader(kInput);
  reader.Locating([&] {
    StateArchive archive(*cpu, reader);
    std::map<std::string, Score> scores;
    Matrix matrix;
    archive.Sync(matrix);
    archive.Sync(scores);
  });
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  return {{"recognizer", {.check = Recognize, .may_exhaust_memory = true}},
          {"aligner", {.check = Align, .may_exhaust_memory = true}},
          {"index", {ReadIndex}},
          {"state", {ReadState}}};
}

}  // namespace jebena::fuzz
