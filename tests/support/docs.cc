#include "support/docs.h"

namespace jebena {

std::string DocsPath(std::string_view page) { return std::string(JEBENA_DOCS "/").append(page); }

}  // namespace jebena
