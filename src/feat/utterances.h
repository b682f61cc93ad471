// The recordings of a table, whole or in pieces.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "feat/wave.h"
#include "io/table-reader.h"

namespace jebena {

struct Utterance {
  const std::string& key;
  const std::string& recording;  // Its key, which is also that of its first piece.
  const Wave& wave;
  bool is_first = true;
  bool is_last = true;
};

class UtteranceTable {
 public:
  using Work = std::function<void(const Utterance&)>;

  // Unless `max_seconds` is 0, a longer recording is cut at pauses while it is read. The keys of
  // its further pieces are KEY.START, with the start in milliseconds.
  UtteranceTable(std::string_view specifier, double max_seconds);

  // Under a Tally.
  void ForEach(const Work& work);

 private:
  void ForEachPiece(TableScanner& table, const Work& work) const;

  double max_seconds_;
  std::optional<TableReader<Wave>> whole_;
  std::optional<TableScanner> to_cut_;
};

}  // namespace jebena
