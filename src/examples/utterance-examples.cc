#include "examples/utterance-examples.h"

#include <map>

#include "base/integers.h"
#include "base/limits.h"
#include "base/text.h"
#include "examples/example-mask.h"
#include "examples/utterance-cutter.h"
#include "io/lines.h"
#include "io/tally.h"

namespace jebena {
namespace {

using Numbers = std::map<std::string, int, std::less<>>;

Numbers ReadClasses(const std::string& file) {
  Numbers classes;
  ForEachLine(file, [&](std::string_view name) {
    Require(classes.emplace(name, Size(classes)).second, "the class {} is listed twice",
            Quote(name));
  });
  Require(!classes.empty(), "{}: it lists no class", file);
  return classes;
}

// Labels are names among `named`, or numbers if that is empty. The same bytes are tried first.
Numbers ReadLabels(std::string_view file, Numbers named, const UtteranceOptions& options,
                   const LabelForm& form) {
  for (const auto& [name, number] : Numbers(named)) named.emplace(form(name), number);
  Numbers labels;
  ForEachLine(file, [&](std::string_view line) {
    const auto [key, label] = SplitFirstWord(line);
    Require(!label.empty(), "expected a key and a label, found {}", Quote(line));
    const auto known = named.contains(label) ? named.find(label) : named.find(form(label));
    Require(named.empty() || known != named.end(), "the label {} is not in {}", Quote(label),
            options.class_names);
    const int number = named.empty() ? TryParse<int>(label).value_or(-1) : known->second;
    Require(!named.empty() || (number >= 0 && number < options.classes),
            "the label {} is not a number from 0 to {}; for names, give --classes", Quote(label),
            options.classes - 1);
    Require(labels.emplace(key, number).second, "the key {} is repeated", Quote(key));
  });
  return labels;
}

}  // namespace

void UtteranceOptions::Bind(Options& options) {
  options.Bind("classes", class_names,
               "File with the name of each class on a line, in the order of the outputs");
  options.Bind("num-classes", classes, "In place of that: the labels are numbers below this");
  options.Bind("left-context", left_context, "Copies of the first frame to put before t = 0");
  options.Bind("right-context", right_context, "Copies of the last frame to put after it");
  BindMaskOption(options, masks);
  options.Bind("compress", compress,
               "Compress, with some loss; compressed features always stay so");
}

ExampleIo MakeLabel(int label, int classes) {
  SparseMatrix target(classes);
  target.AppendRow(std::vector<SparseElement>{{label, 1}});
  return MakeIo("output", GeneralMatrix(std::move(target)));
}

void MakeUtteranceExamples(std::string_view features, std::string_view utt2label,
                           std::string_view examples, const UtteranceOptions& options,
                           const LabelForm& form) {
  Require(options.class_names.empty() != (options.classes == 0),
          "give either --classes or --num-classes");
  for (const int count : {options.classes, options.left_context, options.right_context}) {
    Require(count >= 0 && count <= kMaxDim,
            "--num-classes and the contexts must be from 0 to {}, found {}", kMaxDim, count);
  }
  const Numbers named = options.class_names.empty() ? Numbers() : ReadClasses(options.class_names);
  const Numbers labels = ReadLabels(utt2label, named, options, form);
  MaskTable masks(options.masks);
  TableReader<GeneralMatrix> utterances(features);
  TableWriter<Example> writer(examples);
  std::optional<int> dim;
  ForEachEntry(utterances, [&](const std::string& key, const GeneralMatrix& frames) {
    const auto label = labels.find(key);
    if (label == labels.end()) throw ItemError("{} has no label for it", utt2label);
    const FrameMask mask = masks.Of(key, frames.rows());
    RequireUsable(frames, mask);
    RequireOneDim("features", frames.cols(), dim);

    Example example;
    const int count = options.left_context + mask.last() - mask.first() + 1 + options.right_context;
    AppendFrames(example.ios, frames, mask, mask.first() - options.left_context, count,
                 -options.left_context);
    if (options.compress) example.ios.front().values.Compress();
    example.ios.push_back(MakeLabel(label->second, std::max(Size(named), options.classes)));
    writer.Write(key, example);
  });
  masks.Close();
  writer.Commit();
}

}  // namespace jebena
