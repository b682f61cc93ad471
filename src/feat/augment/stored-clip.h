// Audio that wav-resample has stored: 16-bit WAV of one channel, of which any part can be read
// without the rest.
#pragma once

#include <string_view>
#include <vector>

#include "io/reader.h"

namespace jebena {

class StoredClip {
 public:
  // `location` is a file or `archive:offset`, and may end in a range of samples, `[first:last]`.
  // A range is cut off at the end of the audio. Throws unless the audio has this rate.
  StoredClip(std::string_view location, int sample_rate);

  [[nodiscard]] int size() const { return size_; }

  [[nodiscard]] std::vector<float> Read(int first, int count);

 private:
  Reader reader_;
  int64_t offset_ = 0;  // Of the first sample.
  int size_ = 0;
};

}  // namespace jebena
