// Archives, NumPy arrays, scp files, specifiers, audio and option files.
#include "cli/program.h"
#include "feat/audio-stream.h"
#include "feat/augment/noise.h"
#include "feat/feature-config.h"
#include "feat/pause-cutter.h"
#include "feat/segment.h"
#include "feat/utterances.h"
#include "feat/wave.h"
#include "fuzz/harness.h"
#include "io/table-lookup.h"
#include "io/table-writer.h"
#include "matrix/general-matrix.h"
#include "matrix/matrix-codec.h"
#include "matrix/posterior.h"

namespace jebena::fuzz {
namespace {

void UseMatrix(GeneralMatrix& matrix) {
  if (matrix.rows() > 0) (void)matrix.SelectRows(std::vector{matrix.rows() - 1, 0});
  if (matrix.sparse() != nullptr) return;  // Its dense form may rightly be huge.
  matrix.Decompress();
  matrix.Compress();
  CheckCopies(matrix);
}

void ReadAudio() {
  TableReader<Wave> table("ark:input");
  while (auto entry = table.Next()) CheckCopies(entry->value);
}

void CutStream() {
  Input input(kInput);
  AudioStream stream(input, 8000);
  PauseCutter cutter({3, 0.1F}, [](const PauseCutter::Piece&) {});
  while (std::optional<Wave> part = stream.Next()) cutter.Add(std::move(*part));
  std::move(cutter).Finish();
}

void CutRecording() {
  UtteranceTable("scp:input.scp", {3, 0.1F}).ForEach([](const Utterance&) {});
}

void MixSounds(const std::string& script) {
  Random random(0);
  Vector signal(10);
  SoundBank(script, 8000).AddTo(signal, 1, random);
}

void ReadScript() {
  TableReader<Matrix> in_order("scp,p:input");
  while (in_order.Next()) continue;
  TableLookup<Matrix>("scp:input").Find("a");
}

void ParseSpecifier() {
  const std::string text = ContentOf(kInput);
  if (!IsTableSpecifier(text)) return (void)FileName::ForReading(RangedName::Split(text).name);
  try {
    ReadSpecifier::Parse(text);
  } catch (const Error&) {
    WriteSpecifier::Parse(text);
  }
}

void CutSegments() {
  const Wave recording{.sample_rate = 100, .samples = Matrix(2, 100)};
  ForEachLine(kInput,
              [&](std::string_view line) { CutSegment(recording, Segment::Parse(line), {}); });
}

void ReadOptions() {
  Program program("", "");
  program.Option("flag", false, "");
  program.Option("count", 0, "");
  program.Option("scale", 1.0F, "");
  const std::string& table = program.Option("table", "ark:matrices", "");
  const std::array arguments = {"program", "--config=input"};
  const int status =
      program.Run(Size(arguments), arguments.data(), [&] { TableReader<Matrix>(table).Next(); });
  Require(status == 0, "refused");
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  TableWriter<Matrix> matrices("ark:matrices");
  matrices.Write("a", Matrix(3, 2));
  matrices.Commit();
  WriteObject("clip", Wave{8000, Matrix(1, 4, {1, 2, 3, 4})}, Encoding::kBinary);
  WriteText("input.scp", "a input\n");
  return {{"matrices", ArchiveOf<GeneralMatrix>(UseMatrix)},
          {"doubles", ArchiveOf<DoubleMatrix>()},
          {"packed", ArchiveOf<PackedMatrix>()},
          {"vectors", ArchiveOf<Vector>()},
          {"integers", ArchiveOf<std::vector<int>>()},
          {"numbers", ArchiveOf<float>()},
          {"posteriors", ArchiveOf<Posterior>([](Posterior& post) { (void)post.ToSparse(10); })},
          {"text", ArchiveOf<std::vector<std::string>>()},
          {"utt2spk", {[] { TableLookup<std::string>("ark,s,cs:input").At("b"); }}},
          {"audio", {ReadAudio}},
          {"recording", {[] { CheckCopies(ReadObject<Wave>(kInput)); }}},
          {"cut recording", {CutRecording}},
          {"stored clip", {[] { MixSounds("input.scp"); }}},
          {"sounds", {.check = [] { MixSounds(kInput); }, .names_files = true}},
          {"mfcc config",
           {.check = [] { (void)FeatureConfig{.mfcc = kInput}.Read(); }, .names_files = true}},
          {"stream", {CutStream}},
          {"duration", {[] { ReadObject<WaveLength>(kInput); }}},
          {"durations", ArchiveOf<WaveLength>()},
          {"scp", {.check = ReadScript, .names_files = true}},
          {"specifier", {ParseSpecifier}},
          {"segments", {CutSegments}},
          {"options", {.check = ReadOptions, .names_files = true}}};
}

}  // namespace jebena::fuzz
