// Messages on standard error. They keep Kaldi's prefix, by which its scripts find their lines:
//
//   LOG (program[version]:Function():file.cc:12) text
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <type_traits>

namespace jebena {

// `main` calls this once, before any thread starts.
void ConfigureLog(std::string_view program, int verbosity);

struct SourcePlace {
  const char* function;
  const char* file;
  int line;
};

// A format string that remembers where it was written.
template <class... Args>
struct LogFormat {
  template <class Text>
  consteval LogFormat(const Text& text,  // NOLINT(google-explicit-constructor)
                      const char* function = __builtin_FUNCTION(),
                      const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : format(text), place{function, file, line} {}

  fmt::format_string<Args...> format;
  SourcePlace place;
};

namespace internal {
void WriteLog(std::string_view severity, const SourcePlace& place, fmt::string_view format,
              fmt::format_args args);
int Verbosity();
}  // namespace internal

template <class... Args>
void Log(LogFormat<const std::type_identity_t<Args>&...> message, const Args&... args) {
  internal::WriteLog("LOG", message.place, message.format, fmt::make_format_args(args...));
}

template <class... Args>
void Warn(LogFormat<const std::type_identity_t<Args>&...> message, const Args&... args) {
  internal::WriteLog("WARNING", message.place, message.format, fmt::make_format_args(args...));
}

// For a message that is costly to make.
inline bool IsVerbose(int level) { return level <= internal::Verbosity(); }

// Shown with --verbose=`level` or more.
template <class... Args>
void LogVerbose(int level, LogFormat<const std::type_identity_t<Args>&...> message,
                const Args&... args) {
  if (!IsVerbose(level)) return;
  internal::WriteLog(fmt::format("VLOG[{}]", level), message.place, message.format,
                     fmt::make_format_args(args...));
}

// Writes one line to standard error, whole, so that the stages of a pipe do not mix their lines.
// Control characters are escaped.
void PrintLine(std::string_view line);

}  // namespace jebena
