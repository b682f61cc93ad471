// A table that is asked by utterance. With an utt2spk table, its own keys are speakers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/table-lookup.h"

namespace jebena {

template <class T>
class SpeakerLookup {
 public:
  // `utt2spk` may be empty.
  SpeakerLookup(std::string_view table, std::string_view utt2spk) : table_(table) {
    if (!utt2spk.empty()) speakers_.emplace(utt2spk);
  }

  [[nodiscard]] const std::string& name() const { return table_.name(); }

  // A key that is absent from either table is an ItemError.
  const T& At(const std::string& utterance) {
    return table_.At(speakers_ ? speakers_->At(utterance) : utterance);
  }

  // Call it before committing any output: throws if a command behind a table failed.
  void Close() {
    table_.Close();
    if (speakers_) speakers_->Close();
  }

 private:
  TableLookup<T> table_;
  std::optional<TableLookup<std::string>> speakers_;
};

}  // namespace jebena
