// Kaldi's extended file names:
//
//   -  or empty      standard input or output
//   command |        the output of a command (reading)
//   | command        the input of a command (writing)
//   file:123         a file from that byte on (reading)
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jebena {

struct FileName {
  enum class Kind { kStandard, kCommand, kFile };

  static FileName ForReading(std::string_view name);
  static FileName ForWriting(std::string_view name);

  Kind kind = Kind::kStandard;
  std::string target;  // The path or the command.
  std::optional<int64_t> offset;
};

// A name without its trailing `[r0:r1,c0:c1]`, and what stood between the brackets.
struct RangedName {
  static RangedName Split(std::string_view name);

  std::string_view name;
  std::optional<std::string_view> range;
};

// Safe mode refuses commands that come from the contents of a file. It is kept in the environment
// (JEBENA_ALLOW_COMMANDS=0), where the programs that we start find it too.
bool CommandsFromFilesAllowed();
void SetCommandsFromFilesAllowed(bool allowed);

// Every name that was read from a file passes through here before it is opened.
void CheckNameFromFile(std::string_view name);

}  // namespace jebena
