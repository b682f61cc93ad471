#pragma once

#include <string>
#include <string_view>

namespace jebena {

// The path of a page of the manual. Only docs.cc is told where the checkout is, so that the
// compiler's cache serves the tests in any other.
std::string DocsPath(std::string_view page);

}  // namespace jebena
