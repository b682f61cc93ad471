#include "feat/utterances.h"

#include <cmath>
#include <exception>
#include <utility>

#include "feat/pause-cutter.h"
#include "io/tally.h"

namespace jebena {
namespace {

// Carries an error through the decoders, which would take it for a fault of the audio.
struct WorkFailure {
  std::exception_ptr error;
};

}  // namespace

UtteranceTable::UtteranceTable(std::string_view specifier, double max_seconds)
    : max_seconds_(max_seconds) {
  max_seconds == 0 ? void(whole_.emplace(specifier))
                   : void(to_cut_.emplace(ReadSpecifier::Parse(specifier)));
}

void UtteranceTable::ForEach(const Work& work) {
  try {
    if (to_cut_) ForEachPiece(*to_cut_, work);
  } catch (const WorkFailure& failure) {
    std::rethrow_exception(failure.error);
  }
  if (whole_)
    ForEachEntry(*whole_, [&](const std::string& key, const Wave& wave) {
      work({key, key, wave});
    });
}

void UtteranceTable::ForEachPiece(TableScanner& table, const Work& work) const {
  Tally tally(table.name());
  const auto process = [&](const std::string& recording, const PauseCutter::Piece& piece,
                           bool is_last) {
    const std::string key = piece.start == 0
                                ? recording
                                : fmt::format("{}.{}", recording, std::llround(1000 * piece.start));
    try {
      tally.Process(key, [&] { work({key, recording, piece.wave, piece.start == 0, is_last}); });
    } catch (const Error&) {
      throw WorkFailure{std::current_exception()};
    }
  };
  PauseCutter::Piece last{};
  const ObjectSink read = [&](Reader& reader, std::optional<std::string_view> range) {
    Require(!range, "only matrices and vectors take a [range]");
    PauseCutter cutter(max_seconds_, [&](const PauseCutter::Piece& piece) {
      process(reader.key(), piece, false);
    });
    const WaveSink add = [&](Wave part) { cutter.Add(std::move(part)); };
    add(Codec<Wave>::Read(reader, add));
    last = std::move(cutter).Finish();
  };
  while (const std::optional<std::string> key = table.Next(read))
    process(*key, std::exchange(last, {}), true);
  tally.Finish();
}

}  // namespace jebena
