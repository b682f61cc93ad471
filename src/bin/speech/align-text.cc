#include <cmath>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/output.h"
#include "io/table-lookup.h"
#include "speech/aligning-model.h"
#include "speech/text-aligner.h"
#include "text/sentences.h"

using namespace jebena;

namespace {

// From frames to seconds. A piece of audio is no whole number of frames.
struct Timeline {
  [[nodiscard]] double At(int frame) const {
    constexpr double kTicks = 1000;
    const auto& [first, start] = *std::prev(piece_starts.upper_bound(frame));
    return std::round(kTicks * std::min(start + (frame - first) * frame_shift, seconds)) / kTicks;
  }
  [[nodiscard]] JsonValue With(JsonValue object, int start, int end) const {
    object["start"] = At(start);
    object["end"] = At(end);
    return object;
  }

  double frame_shift;
  std::map<int, double> piece_starts;  // By their first frames.
  double seconds = 0;
};

// One transcript of one recording.
struct Task {
  Task(AligningModel& model, const Sentence& transcript)
      : words(model.pronouncer().Pronounce(Join(transcript, " "))),
        aligner(words, model.pronouncer().silence(), model.tree(), model.transitions(),
                model.frame_shift()) {}

  std::vector<SpokenWord> words;
  TextAligner aligner;
};

JsonValue Finish(Task& task, const Timeline& timeline, const Pronouncer& pronouncer) {
  const TextAlignment alignment = task.aligner.Finish();
  JsonValue words = JsonValue::array();
  for (const auto& [place, time, confidence, phones] : alignment.words) {
    JsonValue word = timeline.With({{"word", task.words[place].text}}, time.start, time.end);
    word["confidence"] = std::round(100 * confidence) / 100;
    if (!pronouncer.has_letters()) {
      word["phones"] = JsonValue::array();
      for (const auto& [phone, start, frames] : phones) {
        word["phones"].push_back(
            timeline.With({{"phone", pronouncer.NameOf(phone)}}, start, start + frames));
      }
    }
    words.push_back(std::move(word));
  }
  JsonValue untranscribed = JsonValue::array();
  for (const auto& [start, end] : alignment.untranscribed)
    untranscribed.push_back(timeline.With(JsonValue::object(), start, end));
  JsonValue missing = JsonValue::array();
  for (const int place : alignment.missing) missing.push_back(task.words[place].text);
  return {{"duration", timeline.seconds},
          {"words", std::move(words)},
          {"untranscribed", std::move(untranscribed)},
          {"missing", std::move(missing)},
          {"cost", alignment.cost}};
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Align recordings of any length with their text, and write a line of JSON for each.\n"
      "The folder is any recognizer's. The text may lack some of the speech, and have unknown "
      "words.",
      "align-text vosk ark:text scp:wav.scp -");
  ComputeOptions compute{.device = {.prefers_gpu = false}};
  compute.Bind(program.options());
  const auto& rivals_name =
      program.Option("rivals", "", "A second table of text, of which only the cost is written");
  const auto& folder = program.Argument("model-dir");
  const auto& text_name = program.Argument("text-rspecifier");
  const auto& audio_name = program.Argument("wav-rspecifier");
  const auto& output_name = program.Argument("json-out");

  const auto align = [&](Device device) {
    AligningModel model(device, folder);
    TableLookup<Sentence> transcripts(text_name);
    std::optional<TableLookup<Sentence>> rivals;
    if (!rivals_name.empty()) rivals.emplace(rivals_name);
    Output output(output_name);
    std::optional<Task> task;
    std::optional<Task> rival;
    Timeline timeline{model.frame_shift()};
    UtteranceTable(audio_name, model.cutting()).ForEach([&](const Utterance& piece) {
      if (piece.start == 0) {
        task.reset();
        timeline.piece_starts.clear();
        if (rivals) rival.emplace(model, rivals->At(piece.recording));
        task.emplace(model, transcripts.At(piece.recording));
      }
      if (!task) return;  // Its first piece was skipped.
      const auto [scores, start] = model.Score(piece);
      timeline.piece_starts[task->aligner.frames()] = start;
      task->aligner.Advance(scores);
      if (rival) rival->aligner.Advance(scores);
      if (!piece.is_last) return;
      timeline.seconds = piece.start + piece.wave.length().Seconds();
      JsonValue line = {{"key", piece.recording}};
      line.update(Finish(*task, timeline, model.pronouncer()));
      if (rival) line["rival_cost"] = rival->aligner.Finish().cost;
      output.Write(JsonText(line) + '\n');
    });
    transcripts.Close();
    if (rivals) rivals->Close();
    output.Commit();
  };
  return program.Run(argc, argv, [&] { RunOnDevice(compute, align); });
}
