// Makes examples of whole utterances, each with one label at t = 0.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/options.h"
#include "examples/example.h"

namespace jebena {

struct UtteranceOptions {
  void Bind(Options& options);

  // One of these two says what the labels mean.
  std::string class_names;
  int classes = 0;

  int left_context = 0;
  int right_context = 0;
  std::string masks;
  bool compress = true;
};

// The io `output`, with one row at t = 0.
ExampleIo MakeLabel(int label, int classes);

// The form in which names of classes are compared. The program gives it, so that the others that
// handle examples need not load ICU.
using LabelForm = std::function<std::string(std::string_view)>;

// `utt2label` is a text file with a key and a label on each line.
void MakeUtteranceExamples(std::string_view features, std::string_view utt2label,
                           std::string_view examples, const UtteranceOptions& options,
                           const LabelForm& form);

}  // namespace jebena
