// From the packets of one audio stream to its samples, through libavcodec.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
}

#include <optional>
#include <vector>

#include "feat/audio/flaws.h"
#include "feat/audio/track.h"
#include "feat/ffmpeg/demuxer.h"

namespace jebena::ffmpeg {

class TrackDecoder {
 public:
  // Throws if FFmpeg has no decoder for the stream.
  TrackDecoder(const AVStream& stream, Track& track, AudioFlaws& flaws);

  void Decode(const AVPacket& packet);
  // Throws if there were no samples.
  void Finish();

  // Where the samples so far end, by the timestamps.
  [[nodiscard]] std::optional<double> end_time() const { return next_time_; }

 private:
  // Null asks for what the decoder still holds. Returns FFmpeg's status.
  int Send(const AVPacket* packet);
  void Take(const AVFrame& frame);

  const AVStream& stream_;
  AudioFlaws& flaws_;
  Owner<AVCodecContext, avcodec_free_context> context_;
  Owner<AVFrame, av_frame_free> frame_{Allocated(av_frame_alloc())};
  Track& track_;
  // The latest frame waits, since the end of the last may be padding.
  int rate_ = 0;
  int channels_ = 0;
  std::vector<float> latest_;
  int64_t found_ = 0;
  int64_t packets_ = 0;
  std::optional<double> next_time_;  // In seconds, by the timestamps.
};

}  // namespace jebena::ffmpeg
