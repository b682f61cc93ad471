// Recognises audio as it arrives, with any recognizer's folder. The words are those that the same
// audio gives as a file.
#pragma once

#include <functional>
#include <memory>

#include "cudamatrix/backend.h"
#include "decode/words/heard-words.h"
#include "feat/wave.h"
#include "nnet/computer/computer.h"

namespace jebena {

class LiveRecognizer {
 public:
  // Gets each utterance as it ends, with times in seconds from the start of the stream.
  using UtteranceSink = std::function<void(const std::vector<HeardWord>&)>;

  // Ours end an utterance at a pause of so many seconds. Vosk's have their own rules. The key seeds
  // the dither.
  static std::unique_ptr<LiveRecognizer> Open(Device device, const std::string& folder, float pause,
                                              const std::string& key, UtteranceSink consume);

  LiveRecognizer() = default;
  LiveRecognizer(const LiveRecognizer&) = delete;
  LiveRecognizer& operator=(const LiveRecognizer&) = delete;
  virtual ~LiveRecognizer() = default;

  [[nodiscard]] virtual int sample_rate() const = 0;

  virtual void Accept(Wave part) = 0;
  virtual void Finish() = 0;

  // Of the utterance that is under way. It may take as long as recognising all of that.
  virtual std::vector<std::string> WordsSoFar() = 0;
};

}  // namespace jebena
