// The container of WAV files:
//
//   "RIFF" size "WAVE"  then chunks of:  id (4 bytes)  size (4 bytes)  contents
//
// "RIFX" is the same with big-endian numbers. libsndfile decodes the samples, but it needs a whole
// file with true sizes. This finds where a file ends inside an archive, and mends the sizes that a
// program writing to a pipe could not know.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "feat/audio/flaws.h"
#include "io/input.h"
#include "io/writer.h"

namespace jebena {

// In an archive, what follows a file is the next entry.
enum class AudioSource { kOwnFile, kArchive };

bool StartsWithRiff(Input& input);

// Reads one WAV file, and gives it back with only its format and data chunks.
class RiffReader {
 public:
  // Reads up to the first sample.
  RiffReader(Input& input, AudioSource source, AudioFlaws& flaws);

  // Leaves the input just after the file.
  std::string ReadFile() &&;

  // Or else in parts, as they arrive: a WAV file with about so much of the samples. Nothing at
  // their end.
  std::optional<std::string> ReadPart(double seconds);

  struct Outline {
    std::string header;
    int64_t file_bytes;
  };
  // Leaves the samples unread. The input must be a regular file. Nothing if audio goes on beyond
  // what the header claims.
  std::optional<Outline> ReadOutline() &&;

 private:
  struct Chunk {
    std::string id;
    uint32_t size;
  };

  std::optional<Chunk> PeekChunk();
  // Reads the chunk's header, contents and padding.
  std::string ReadChunk(const Chunk& chunk);
  void SkipPadding(int64_t chunk_size);
  bool SamplesGoOn();
  int64_t AppendUndeclaredSamples();
  void SkipToEnd(int64_t data_bytes);
  void SetDataSize(int64_t found);
  void StoreSizes(int64_t data_bytes);
  void StoreSize(size_t position, int64_t size);

  Input& input_;
  AudioSource source_;
  AudioFlaws& flaws_;
  bool big_endian_;
  int64_t declared_end_ = 0;                    // An offset in the input.
  std::optional<int64_t> declared_data_bytes_;  // Nothing if the data runs to the end of the input.
  size_t data_start_ = 0;                       // A position in file_.
  std::string file_;
};

// Writes the plain 44-byte header, then the samples.
void WriteRiff(Writer& writer, int sample_rate, int channels, std::span<const int16_t> interleaved);

}  // namespace jebena
