// Errors are exceptions that gather their context on the way up. `Program` prints them, as one
// line.
#pragma once

#include <fmt/core.h>

#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace jebena {

class Error : public std::exception {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : message_(fmt::vformat(format, fmt::make_format_args(args...))) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }

  // Puts `context: ` in front of the message.
  void AddContext(std::string_view context);

 private:
  std::string message_;
};

// Spoils one utterance only: `Tally` turns it into a warning, and the run goes on.
class ItemError : public Error {
  using Error::Error;
};

// No item of the input could be processed. The exit status is 1, where other errors give 255.
class NothingDoneError : public Error {
  using Error::Error;
};

// A refusal of --allow-commands=false. The table option `p` does not soften it.
class ForbiddenError : public Error {
  using Error::Error;
};

// An error that ends with the system's words for `errno`.
[[nodiscard]] Error SystemError(std::string_view what);

// Throws unless the user's input meets `condition`.
template <class... Args>
void Require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) [[unlikely]] {
    throw Error(format, std::forward<Args>(args)...);
  }
}

// Calls `function`, and puts `context` in front of any Error that it throws.
template <class Function>
decltype(auto) WithContext(std::string_view context, Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (Error& error) {
    error.AddContext(context);
    throw;
  }
}

[[noreturn]] void FailCheck(const char* condition, const char* file, int line);

}  // namespace jebena

// For our own invariants, never for input. It stays on in release builds.
#define JEBENA_CHECK(condition) \
  ((condition) ? void() : ::jebena::FailCheck(#condition, __FILE__, __LINE__))
