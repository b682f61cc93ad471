// Components from configs and files, and back to files. All of it follows from their fields.
#pragma once

#include <memory>

#include "io/reader.h"
#include "io/writer.h"
#include "nnet/components/component.h"
#include "nnet/components/initializer.h"
#include "nnet/config-line.h"

namespace jebena {

// Uses up `config`, apart from its name=.
std::unique_ptr<Component> ConfigureComponent(ConfigLine& config, Initializer& initializer);

// Sets only the fields that configs have, and the defaults; the tensors are left to the caller.
void ConfigureSettings(Component& component, ConfigLine& config);

std::unique_ptr<Component> ReadComponent(Reader& reader);
void WriteComponent(Writer& writer, const Component& component);

}  // namespace jebena
