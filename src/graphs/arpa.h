// The ARPA format of language models.
#pragma once

#include <string>
#include <string_view>

#include "graphs/ngram-model.h"

namespace jebena {

// The file may be gzipped.
NgramModel ReadArpa(const std::string& path);

// Takes an extended file name. Every n-gram must have a probability.
void WriteArpa(std::string_view name, const NgramModel& model);

}  // namespace jebena
