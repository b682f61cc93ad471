#include "feat/ffmpeg/track-decoder.h"

#include <utility>
#include <vector>

namespace jebena::ffmpeg {
namespace {

template <class Sample>
std::vector<float> Interleave(const AVFrame& frame, double zero, double full_scale) {
  const size_t channels = frame.ch_layout.nb_channels;
  const bool is_planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
  std::vector<float> samples(channels * frame.nb_samples);
  for (size_t channel = 0; channel < channels; ++channel) {
    const auto* plane =
        reinterpret_cast<const Sample*>(frame.extended_data[is_planar ? channel : 0]);
    for (size_t t = 0, i = channel; i < samples.size(); ++t, i += channels) {
      samples[i] = static_cast<float>((plane[is_planar ? t : i] - zero) / full_scale);
    }
  }
  return samples;
}

std::vector<float> SamplesOf(const AVFrame& frame) {
  switch (av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame.format))) {
    case AV_SAMPLE_FMT_U8:
      return Interleave<uint8_t>(frame, 0x1p7, 0x1p7);
    case AV_SAMPLE_FMT_S16:
      return Interleave<int16_t>(frame, 0, 0x1p15);
    case AV_SAMPLE_FMT_S32:
      return Interleave<int32_t>(frame, 0, 0x1p31);
    case AV_SAMPLE_FMT_FLT:
      return Interleave<float>(frame, 0, 1);
    case AV_SAMPLE_FMT_DBL:
      return Interleave<double>(frame, 0, 1);
    default:
      throw Error("its samples are integers of 64 bits");
  }
}

}  // namespace

TrackDecoder::TrackDecoder(const AVStream& stream, AudioFlaws& flaws)
    : stream_(stream), flaws_(flaws) {
  const char* name = avcodec_get_name(stream.codecpar->codec_id);
  // FFmpeg 7.1 decodes wideband Speex to twice its length.
  Require(stream.codecpar->codec_id != AV_CODEC_ID_SPEEX, "the codec Speex is not supported");
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
  Require(codec != nullptr, "FFmpeg has no decoder for the codec ({})", name);
  context_.reset(Allocated(avcodec_alloc_context3(codec)));
  int status = avcodec_parameters_to_context(context_.get(), stream.codecpar);
  context_->pkt_timebase = stream.time_base;  // To leave out the encoder's delay.
  if (status >= 0) status = avcodec_open2(context_.get(), codec, nullptr);
  Require(status >= 0, "{}: {}", name, ErrorText(status));
}

void TrackDecoder::Decode(const AVPacket& packet) {
  // PCM has no packets of its own, so the last one of a stream without a size is always short.
  const bool is_pcm = av_get_exact_bits_per_sample(context_->codec_id) > 0;
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && !is_pcm) {
    flaws_.ReportLoss("the audio is cut short or damaged: a packet is not whole");
  }
  const int status = Send(&packet);
  // Some phones store the codec's settings as the first packet.
  if (++packets_ > 1 && status < 0) {
    flaws_.ReportLoss("the audio is cut short or damaged: packet {} cannot be decoded", packets_);
  }
}

Wave TrackDecoder::Finish() && {
  Send(nullptr);
  Wave wave = std::move(track_).Finish();
  if (stream_.duration <= 0) return wave;
  const int64_t declared = av_rescale_q(stream_.duration, stream_.time_base, {1, wave.sample_rate});
  const int found = wave.samples.cols();
  // Its container cannot show a cut, as it does not give the compressed size.
  if (context_->codec_id == AV_CODEC_ID_SHORTEN && found < declared) {
    flaws_.ReportLoss("the audio is cut short: {} of {} samples are there", found, declared);
  }
  // The encoder filled the last frame, and older versions of FFmpeg leave that in.
  if (context_->codec_id == AV_CODEC_ID_AAC && declared > 0 && found > declared &&
      found < declared + context_->frame_size) {
    wave.samples = wave.samples.Block(0, wave.channels(), 0, static_cast<int>(declared));
  }
  return wave;
}

int TrackDecoder::Send(const AVPacket* packet) {
  int status = avcodec_send_packet(context_.get(), packet);
  while (status >= 0) {
    status = avcodec_receive_frame(context_.get(), frame_.get());
    if (status >= 0) Take(*frame_);
  }
  return status == AVERROR(EAGAIN) || status == AVERROR_EOF ? 0 : status;
}

void TrackDecoder::Take(const AVFrame& frame) {
  track_.Append(frame.sample_rate, frame.ch_layout.nb_channels, SamplesOf(frame));
  if (frame.pts == AV_NOPTS_VALUE || frame.nb_samples == 0) return;
  constexpr double kMaxJitter = 0.5;
  const double time = static_cast<double>(frame.pts) * av_q2d(stream_.time_base);
  if (next_time_ && time > *next_time_ + kMaxJitter) {
    flaws_.ReportWarning("the audio was paused or has lost packets; its gaps are closed up");
  }
  next_time_ = time + static_cast<double>(frame.nb_samples) / frame.sample_rate;
}

}  // namespace jebena::ffmpeg
