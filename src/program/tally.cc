#include "program/tally.h"

#include "base/log.h"
#include "base/text.h"
#include "program/program.h"

namespace jebena {

void Tally::Process(std::string_view key, const std::function<void()>& work) {
  try {
    work();
    ++done_;
  } catch (const ItemError& error) {
    Warn("Skipping {}: key {}: {}", source_, Quote(key), error.what());
    ++skipped_;
  } catch (Error& error) {
    error.AddContext(fmt::format("{}: key {}", source_, Quote(key)));
    throw;
  }
}

void Tally::Finish() const {
  if (done_ == 0 && skipped_ == 0) throw NothingDoneError("{}: the table is empty", source_);
  if (done_ == 0) throw NothingDoneError("{}: all {} entries were skipped", source_, skipped_);
  Log("Done {} entries, skipped {}.", done_, skipped_);
}

}  // namespace jebena
