// The packets of a file in memory, through libavformat.
#pragma once

extern "C" {
#include <libavformat/avformat.h>
}

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace jebena::ffmpeg {

// Owns an object that FFmpeg frees through a pointer to its pointer.
template <class T, void (*Free)(T**)>
struct Deleter {
  void operator()(T* object) const { Free(&object); }
};
template <class T, void (*Free)(T**)>
using Owner = std::unique_ptr<T, Deleter<T, Free>>;

template <class T>
T* Allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

std::string ErrorText(int status);

class Demuxer {
 public:
  // The format is never probed, so no playlist can pass for audio.
  Demuxer(std::string_view file, const char* format);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  // Returns FFmpeg's status.
  int Read(AVPacket& packet) { return av_read_frame(context_.get(), &packet); }
  [[nodiscard]] const AVStream& StreamOf(const AVPacket& packet) const {
    return *context_->streams[packet.stream_index];
  }

  // Whether the header promises that no more than one audio stream can be decoded.
  [[nodiscard]] bool HasOneTrack() const { return has_one_track_; }

  // What the header says. Nothing if there is video too, which may well outlast the sound.
  [[nodiscard]] std::optional<double> DeclaredSeconds() const;

 private:
  static int ReadBytes(void* self, uint8_t* buffer, int size);
  static int64_t Seek(void* self, int64_t offset, int whence);
  static void FreeIo(AVIOContext** io);

  std::string_view file_;
  int64_t position_ = 0;
  bool has_one_track_ = false;
  Owner<AVIOContext, FreeIo> io_;
  Owner<AVFormatContext, avformat_close_input> context_;
};

}  // namespace jebena::ffmpeg
