#include "io/tally.h"

#include "base/log.h"
#include "base/text.h"

namespace jebena {

void Tally::Process(std::string_view key, const std::function<void()>& work) {
  try {
    work();
    ++done_;
  } catch (const ItemError& error) {
    const std::string cause = fmt::format("key {}: {}", Quote(key), error.what());
    Warn("Skipping {}: {}", source_, cause);
    if (++skipped_ == 1) first_skip_ = cause;
  } catch (Error& error) {
    error.AddContext(fmt::format("{}: key {}", source_, Quote(key)));
    throw;
  }
}

void Tally::Finish() const {
  if (done_ == 0 && skipped_ == 0) throw NothingDoneError("{}: the table is empty", source_);
  if (done_ == 0) {
    throw NothingDoneError("{}: all {} entries were skipped; the first: {}", source_, skipped_,
                           first_skip_);
  }
  Log("Done {} entries, skipped {}.", done_, skipped_);
}

}  // namespace jebena
