#include "cli/program.h"
#include "cli/table-or-file.h"
#include "feat/wave.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Samples are scaled to the range of 16 bits, truncated toward zero and clipped. An encoder's delay
and padding are left out where the file states them.
)";

int main(int argc, char** argv) {
  Program program("Copy audio, a table of it or a single file, as 16-bit WAV.",
                  "wav-copy scp:wav.scp ark:wav.ark", kNotes);
  const auto& input = program.Argument("wav-rspecifier|wav-in");
  const auto& output = program.Argument("wav-wspecifier|wav-out");

  return program.Run(
      argc, argv, [&] { CopyTableOrFile<Wave>(input, output, Encoding::kBinary, [](Wave&) {}); });
}
