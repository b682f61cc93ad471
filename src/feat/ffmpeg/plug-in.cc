#include "feat/audio/plug-in.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "feat/ffmpeg/demuxer.h"
#include "feat/ffmpeg/track-decoder.h"

namespace jebena::ffmpeg {
namespace {

// The demuxers of WebM and WMA take damage for the end of the file.
void CheckDuration(const Demuxer& packets, double end_time, AudioFlaws& flaws) {
  constexpr double kSlack = 0.3;  // Seconds: a frame that the decoder still holds, and padding.
  const std::optional<double> declared = packets.DeclaredSeconds();
  if (declared && end_time > 0 && end_time < *declared - kSlack) {
    flaws.ReportLoss("the audio is cut short or damaged: it ends at {:.2f} of {:.2f} s", end_time,
                     *declared);
  }
}

void DecodeTracks(std::string_view file, const char* demuxer, Track& out, AudioFlaws& flaws) {
  Demuxer packets(file, demuxer);
  const Owner<AVPacket, av_packet_free> packet(Allocated(av_packet_alloc()));
  std::map<int, std::optional<TrackDecoder>> decoders;  // By stream.
  std::map<int, Track> apart;  // Several tracks are decoded whole, and then stacked.
  // An iPhone's video has a track of spatial audio beside the plain one, so one may fail.
  std::string failure;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      failure = error.what();
    }
  };

  int status = 0;
  for (; (status = packets.Read(*packet)) >= 0; av_packet_unref(packet.get())) {
    const AVStream& stream = packets.StreamOf(*packet);
    if (stream.codecpar->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    const auto [entry, is_new] = decoders.try_emplace(stream.index);
    std::optional<TrackDecoder>& decoder = entry->second;
    if (is_new)
      attempt([&] {
        decoder.emplace(stream, packets.HasOneTrack() ? out : apart[stream.index], flaws);
      });
    if (decoder) decoder->Decode(*packet);
  }
  if (status != AVERROR_EOF)
    flaws.ReportLoss("the audio is cut short or damaged: {}", ErrorText(status));

  bool has_audio = false;
  std::vector<Wave> tracks;
  double end_time = 0;
  for (auto& entry : decoders) {
    if (!entry.second) continue;
    end_time = std::max(end_time, entry.second->end_time().value_or(0));
    attempt([&] {
      entry.second->Finish();
      has_audio = true;
      if (!packets.HasOneTrack()) tracks.push_back(std::move(apart[entry.first]).Finish());
    });
  }
  Require(has_audio, "{}", failure.empty() ? "it has no audio track" : failure);
  failure.empty() ? CheckDuration(packets, end_time, flaws)
                  : flaws.ReportWarning("one of the audio tracks is left out: {}", failure);
  if (!tracks.empty()) out.Append(StackChannels(std::move(tracks), flaws));
}

}  // namespace
}  // namespace jebena::ffmpeg

void JebenaDecodeWithFfmpeg(std::string_view file, const char* demuxer, jebena::Track& track,
                            jebena::AudioFlaws& flaws) {
  av_log_set_level(AV_LOG_QUIET);
  jebena::ffmpeg::DecodeTracks(file, demuxer, track, flaws);
}
