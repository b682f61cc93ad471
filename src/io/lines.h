// Text files that people write: scp files, segments, configs. A byte order mark, CRLF, blank lines
// and a missing final newline make no difference.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/options.h"
#include "io/reader.h"

namespace jebena {

class LineReader {
 public:
  // Takes an extended file name.
  explicit LineReader(std::string_view name) : reader_(name) {}

  // The next line that is not blank, trimmed.
  std::optional<std::string> Next();

  // `file:line` of that line.
  [[nodiscard]] std::string Place() const { return reader_.Place(); }
  [[nodiscard]] Input& input() { return reader_.input(); }

 private:
  Reader reader_;
};

// Calls `visit` with each line that is not blank, and puts `file:line` in front of its errors.
void ForEachLine(std::string_view name, const std::function<void(std::string_view)>& visit);

// Sets options from a file with a `--name=value` on each line.
void ReadOptions(std::string_view name, Options& options);

// The same for a struct of options that binds itself.
template <class Settings>
Settings FromConfig(std::string_view name, Settings settings = {}) {
  Options options;
  settings.Bind(options);
  ReadOptions(name, options);
  return settings;
}

// `line` up to its first #, trimmed.
std::string_view WithoutComment(std::string_view line);

}  // namespace jebena
