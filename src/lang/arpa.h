// The ARPA format of language models.
#pragma once

#include <string>
#include <string_view>

#include "io/input.h"
#include "lang/ngram-model.h"
#include "text/words.h"

namespace jebena {

// The file may be gzipped. Its words come as `vocabulary` spells them, and otherwise in NFC.
NgramModel ReadArpa(const std::string& path, const Vocabulary& vocabulary = {});
// The same from an input of which nothing has been read, such as a pipe.
NgramModel ReadArpa(Input& input);

// Takes an extended file name. Every n-gram must have a probability.
void WriteArpa(std::string_view name, const NgramModel& model);

}  // namespace jebena
