// The utterances of a training, as nnet-index-data lists them. A line is
//
//   key length min-frames targets input
//
// Only the numbers are held in memory, 16 bytes for each utterance. The rest is read when needed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/integers.h"

namespace jebena {

struct UtteranceSize {
  int length = 0;      // Of the input, in frames or in samples.
  int min_frames = 0;  // The fewest input frames that the targets fit into.
};

struct IndexEntry {
  [[nodiscard]] std::string Line() const;

  std::string key;
  UtteranceSize size;
  std::string targets;  // `archive:offset`. In the file, the archive is one beside the index.
  std::string input;    // As in an scp file.
};

class DataIndex {
 public:
  // It must be a file, and have an utterance.
  explicit DataIndex(std::string file);

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] int size() const { return Size(sizes_); }
  [[nodiscard]] const UtteranceSize& SizeOf(int utterance) const { return sizes_[utterance]; }

  // Several threads may call it.
  [[nodiscard]] IndexEntry Read(int utterance) const;

 private:
  std::string file_;
  std::vector<int64_t> offsets_;
  std::vector<UtteranceSize> sizes_;
};

}  // namespace jebena
