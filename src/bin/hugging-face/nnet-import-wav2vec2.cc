#include <cmath>

#include "base/text.h"
#include "cli/program.h"
#include "exchange/hugging-face/wav2vec2.h"
#include "io/folder-writer.h"
#include "nnet/model/network-codec.h"

using namespace jebena;

namespace {

// For compute-waveform-feats, which rounds a frame down to whole samples.
std::string WaveformConfig(const hugging_face::Wav2Vec2& model) {
  constexpr double kDigits = 1e5;
  const double milliseconds =
      std::ceil(kDigits * 1000 * model.samples_per_frame / model.sample_rate) / kDigits;
  return fmt::format(
      "--sample-frequency={0}\n--frame-length={1}\n--frame-shift={1}\n--normalize={2}\n"
      "--allow-upsample=true\n--allow-downsample=true\n--mix-channels=true\n",
      model.sample_rate, milliseconds, model.normalizes);
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Read a Hugging Face folder of wav2vec 2.0: config.json, safetensors and vocab.json.\n"
      "Writes final.raw, waveform.conf for compute-waveform-feats, compute.conf for nnet-compute,\n"
      "and tokens.txt if the model has a CTC head.",
      "nnet-import-wav2vec2 wav2vec2 imported");
  const auto& source = program.Argument("folder-in");
  const auto& target = program.Argument("folder-out");

  return program.Run(argc, argv, [&] {
    const hugging_face::Wav2Vec2 model = hugging_face::ImportWav2Vec2(source);
    FolderWriter files(target);
    files.Write("final.raw", model.network, Encoding::kBinary);
    files.WriteText("waveform.conf", WaveformConfig(model));
    files.WriteText("compute.conf",
                    fmt::format("--frame-subsampling-factor={}\n--pad-input=false\n",
                                model.frame_subsampling_factor));
    if (model.tokens.empty()) return files.Commit(/*obsolete=*/{"tokens.txt"});
    files.WriteText("tokens.txt", Join(model.tokens, "\n") + '\n');
    files.Commit();
  });
}
