#include "base/error.h"

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "base/invisible-characters.h"
#include "base/text.h"

namespace jebena {

void Error::AddContext(std::string_view context) {
  message_ = fmt::format("{}: {}", context, message_);
}

Error SystemError(std::string_view what) {
  const std::string cause = std::generic_category().message(errno);
  return Error("{}: {}", ShowInvisibleCharacters(what), cause);
}

void FailCheck(const char* condition, const char* file, int line) {
  throw std::logic_error(
      fmt::format("a bug in Jebena: {} does not hold at {}:{}", condition, BaseName(file), line));
}

}  // namespace jebena
