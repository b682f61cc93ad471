// The text of nnet-types, from which the manual's lists of components and layers are made.
#pragma once

#include <string>
#include <string_view>

namespace jebena {

// `subject` is "components", "layers", or the name of one type of either.
std::string TypeHelp(std::string_view subject);

}  // namespace jebena
