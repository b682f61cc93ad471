// The size of a file by its own structure. Decoders silently take what is there, so this is what
// shows that a file is cut short, or that another follows it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "feat/audio/flaws.h"
#include "feat/audio/format.h"

namespace jebena {

// Nothing if the file does not say, as when it was written to a pipe.
std::optional<uint64_t> DeclaredSize(Container container, std::string_view file);

// A writer that cannot seek leaves 0 or all ones, or like sox and arecord claims about 2 GiB.
bool IsPlaceholderSize(uint32_t size);

// Less than this after the end of a file gets no warning.
inline constexpr size_t kNegligibleBytes = 1024;

// For MP3 or a browser's WebM that claims no length, so that nothing else shows what is missing.
void NoteZerosAtEnd(std::string_view file, AudioFlaws& flaws);

}  // namespace jebena
