// The recordings of a table, whole or in pieces.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "feat/pause-cutter.h"
#include "io/table-reader.h"

namespace jebena {

struct Utterance {
  const std::string& key;
  const std::string& recording;  // Its key, which is also that of its first piece.
  const Wave& wave;
  double start = 0;     // In seconds.
  bool is_last = true;  // It reaches the end of the recording.
};

class UtteranceTable {
 public:
  using Work = std::function<void(const Utterance&)>;

  // Recordings are cut while they are read.
  UtteranceTable(std::string_view specifier, const Cutting& cutting);

  // Under a Tally.
  void ForEach(const Work& work);

 private:
  void ForEachPiece(TableScanner& table, const Work& work) const;

  Cutting cutting_;
  std::optional<TableReader<Wave>> whole_;
  std::optional<TableScanner> to_cut_;
};

}  // namespace jebena
