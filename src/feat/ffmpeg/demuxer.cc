#include "feat/ffmpeg/demuxer.h"

extern "C" {
#include <libavcodec/avcodec.h>
}

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "feat/audio/fields.h"

namespace jebena::ffmpeg {
namespace {

// An MP4 file can refer to others.
int RefuseToOpen(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
  return AVERROR(EPERM);
}

}  // namespace

std::string ErrorText(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

Demuxer::Demuxer(std::string_view file, const char* format) : file_(file) {
  const AVInputFormat* input_format = av_find_input_format(format);
  Require(input_format != nullptr, "this FFmpeg was built without its demuxer {}", format);
  constexpr int kBufferBytes = 1 << 15;
  auto* buffer = static_cast<unsigned char*>(Allocated(av_malloc(kBufferBytes)));
  io_.reset(Allocated(avio_alloc_context(buffer, kBufferBytes, 0, this, ReadBytes, nullptr, Seek)));

  AVFormatContext* context = Allocated(avformat_alloc_context());
  context->pb = io_.get();
  context->io_open = RefuseToOpen;
  context->protocol_whitelist = av_strdup("none");
  context->format_whitelist = av_strdup(input_format->name);
  const int status = avformat_open_input(&context, "", input_format, nullptr);  // Or frees it.
  Require(status >= 0, "{}", ErrorText(status));
  context_.reset(context);
  int tracks = 0;
  for (AVStream* stream : std::span(context->streams, context->nb_streams)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) {
      stream->discard = AVDISCARD_ALL;
    } else if (avcodec_find_decoder(stream->codecpar->codec_id) != nullptr) {
      ++tracks;
    }
  }
  has_one_track_ = tracks == 1 && (context->ctx_flags & AVFMTCTX_NOHEADER) == 0;
}

std::optional<double> Demuxer::DeclaredSeconds() const {
  double seconds = static_cast<double>(context_->duration) / AV_TIME_BASE;  // Negative if unknown.
  for (const AVStream* stream : std::span(context_->streams, context_->nb_streams)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) return std::nullopt;
    seconds = std::max(seconds, static_cast<double>(stream->duration) * av_q2d(stream->time_base));
  }
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

int Demuxer::ReadBytes(void* self, uint8_t* buffer, int size) {
  Demuxer& demuxer = *static_cast<Demuxer*>(self);
  const auto count = static_cast<int>(
      Field(demuxer.file_, demuxer.position_).copy(reinterpret_cast<char*>(buffer), size));
  demuxer.position_ += count;
  return count > 0 ? count : AVERROR_EOF;
}

// libavformat has made every offset relative to the start, but for those that measure the size.
int64_t Demuxer::Seek(void* self, int64_t offset, int whence) {
  Demuxer& demuxer = *static_cast<Demuxer*>(self);
  if ((whence & AVSEEK_SIZE) != 0) return std::ssize(demuxer.file_);
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  return demuxer.position_ = offset;
}

void Demuxer::FreeIo(AVIOContext** io) {
  av_free((*io)->buffer);
  avio_context_free(io);
}

}  // namespace jebena::ffmpeg
