// Tells how far a program has come through its table, once that has taken a second: on the status
// line, and for a script that names the table's file in JEBENA_PROGRESS, as lines with a percentage
// in FILE.progress. Of tables that are read side by side, the first one counts.
#pragma once

#include "io/input.h"

namespace jebena {

// After each entry, and after the last.
void NoteProgress(const Input& table);
void EndProgress(const Input& table);

// Within a long recording. The script finds the latest in FILE.seconds.
void NoteSeconds(double seconds);

}  // namespace jebena
