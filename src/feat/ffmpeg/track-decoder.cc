#include "feat/ffmpeg/track-decoder.h"

#include <utility>
#include <vector>

#include "base/integers.h"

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

TrackDecoder::TrackDecoder(const AVStream& stream, Track& track, AudioFlaws& flaws)
    : stream_(stream), flaws_(flaws), track_(track) {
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

void TrackDecoder::Finish() {
  Send(nullptr);
  Require(found_ > 0, "the audio has no samples");
  const int64_t declared =
      stream_.duration > 0 ? av_rescale_q(stream_.duration, stream_.time_base, {1, rate_}) : 0;
  // Its container cannot show a cut, as it does not give the compressed size.
  if (context_->codec_id == AV_CODEC_ID_SHORTEN && found_ < declared) {
    flaws_.ReportLoss("the audio is cut short: {} of {} samples are there", found_, declared);
  }
  // The encoder filled the last frame, and older versions of FFmpeg leave that in.
  const int64_t padding = (found_ - declared) * channels_;
  if (context_->codec_id == AV_CODEC_ID_AAC && declared > 0 && padding > 0 &&
      padding < Size(latest_))
    latest_.resize(latest_.size() - padding);
  track_.Append(rate_, channels_, latest_);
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
  if (frame.nb_samples == 0) return;
  track_.Append(rate_, channels_, std::exchange(latest_, SamplesOf(frame)));
  rate_ = frame.sample_rate;
  channels_ = frame.ch_layout.nb_channels;
  found_ += frame.nb_samples;
  if (frame.pts == AV_NOPTS_VALUE) return;
  constexpr double kMaxJitter = 0.5;
  const double time = static_cast<double>(frame.pts) * av_q2d(stream_.time_base);
  if (next_time_ && time > *next_time_ + kMaxJitter) {
    flaws_.ReportWarning("the audio was paused or has lost packets; its gaps are closed up");
  }
  next_time_ = time + static_cast<double>(frame.nb_samples) / frame.sample_rate;
}

}  // namespace jebena::ffmpeg
