// For programs whose input and output are either two tables or two single files.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "io/specifier.h"
#include "io/tally.h"

namespace jebena {

// Throws if one is a table and the other is not.
inline bool AreTables(std::string_view input, std::string_view output) {
  Require(IsTableSpecifier(input) == IsTableSpecifier(output),
          "{} and {} must both be tables (ark:..., scp:...) or both be single files", Quote(input),
          Quote(output));
  return IsTableSpecifier(input);
}

// Copies each object, after `change(object)`. `file_encoding` applies to a single file only.
template <class T, class Function>
void CopyTableOrFile(std::string_view input, std::string_view output, Encoding file_encoding,
                     Function change) {
  if (AreTables(input, output)) {
    TransformTable<T>(input, output, [&](const std::string&, T& object) -> const T& {
      change(object);
      return object;
    });
    return;
  }
  T object = ReadObject<T>(input);
  WithContext(input, [&] { change(object); });
  WriteObject(output, object, file_encoding);
}

}  // namespace jebena
