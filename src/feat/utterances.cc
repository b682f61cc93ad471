#include "feat/utterances.h"

#include <exception>
#include <utility>

#include "io/progress.h"
#include "io/tally.h"

namespace jebena {
namespace {

// Carries an error through the decoders, which would take it for a fault of the audio.
struct WorkFailure {
  std::exception_ptr error;
};

}  // namespace

UtteranceTable::UtteranceTable(std::string_view specifier, const Cutting& cutting)
    : cutting_(cutting) {
  if (cutting.max_seconds == 0) {
    whole_.emplace(specifier);
  } else {
    to_cut_.emplace(ReadSpecifier::Parse(specifier));
  }
}

void UtteranceTable::ForEach(const Work& work) {
  const auto whole = [&](const std::string& key, const Wave& wave) { work({key, key, wave}); };
  if (whole_) ForEachEntry(*whole_, whole);
  try {
    if (to_cut_) ForEachPiece(*to_cut_, work);
  } catch (const WorkFailure& failure) {
    std::rethrow_exception(failure.error);
  }
}

void UtteranceTable::ForEachPiece(TableScanner& table, const Work& work) const {
  Tally tally(table.name());
  const auto process = [&](const std::string& recording, const PauseCutter::Piece& piece,
                           bool is_last) {
    const std::string key = piece.KeyIn(recording);
    if (!is_last) NoteSeconds(piece.start);
    try {
      tally.Process(key, [&] { work({key, recording, piece.wave, piece.start, is_last}); });
    } catch (const Error&) {
      throw WorkFailure{std::current_exception()};
    }
  };
  std::optional<PauseCutter::Piece> last;
  const ObjectSink read = [&](Reader& reader, std::optional<std::string_view> range) {
    Require(!range, "only matrices and vectors take a [range]");
    PauseCutter cutter(
        cutting_, [&](const PauseCutter::Piece& piece) { process(reader.key(), piece, false); });
    const WaveSink add = [&](Wave part) { cutter.Add(std::move(part)); };
    add(Codec<Wave>::Read(reader, add));
    last = std::move(cutter).Finish();
  };
  while (const std::optional<std::string> key = table.Next(read)) {
    if (const auto piece = std::exchange(last, std::nullopt)) process(*key, *piece, true);
  }
  tally.Finish();
}

}  // namespace jebena
