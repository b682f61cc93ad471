#include "base/text.h"
#include "feat/wave.h"
#include "program/program.h"
#include "program/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy audio, a table of it or a single file, as 16-bit WAV.",
                  "wav-copy scp:wav.scp ark:wav.ark");
  const auto& input = program.Argument("wav-rspecifier|wav-in");
  const auto& output = program.Argument("wav-wspecifier|wav-out");

  return program.Run(argc, argv, [&] {
    Require(IsTableSpecifier(input) == IsTableSpecifier(output),
            "{} and {} must both be tables, or both be files", Quote(input), Quote(output));
    if (IsTableSpecifier(input)) {
      TransformTable<Wave>(input, output,
                           [](const std::string&, Wave& wave) { return std::move(wave); });
    } else {
      WriteObject(output, ReadObject<Wave>(input), Encoding::kBinary);
    }
  });
}
