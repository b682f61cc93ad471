// Every type of component, by the name that files and configs use.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "nnet/components/component.h"

namespace jebena {

// Its fields are not set yet. Throws if the type is unknown.
std::unique_ptr<Component> MakeBlankComponent(std::string_view type);

std::vector<std::string_view> ComponentTypes();

// Those of its ComponentHelp, and those of the update if a config may set them.
std::string AllOptionsOf(const Component& component);

}  // namespace jebena
