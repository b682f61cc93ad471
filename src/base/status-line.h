// The last line of the terminal, where long work says how far it has come. The programs of a pipe
// share it: the first to ask keeps it until it is done. If standard error is no terminal, nothing
// here writes anything.
#pragma once

#include <string_view>

namespace jebena {

bool HasStatusLine();

// Shows `text` after the program's name, unless another program has the line or this one runs in
// the background.
void ShowStatus(std::string_view text);

// Erases what this program has shown, and leaves the line to others.
void ReleaseStatusLine();

// For good: the terminal is about to get this program's data.
void GiveUpStatusLine();

// What a message must start with to take the line over from whichever program has it.
std::string_view StatusEraser();

}  // namespace jebena
