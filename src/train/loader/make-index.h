#pragma once

#include <string>

#include "train/loader/targets.h"

namespace jebena {

// Reads each utterance of the scp file `script`, and indexes those that can be trained on. Their
// targets go to `index`.ark. Others get a warning, so that bad data shows before a training and not
// in the middle of it.
void MakeIndex(const std::string& script, const Inputs& inputs, TargetIndexer& targets,
               const std::string& index);

}  // namespace jebena
