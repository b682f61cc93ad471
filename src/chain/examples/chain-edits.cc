#include "chain/examples/chain-edits.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "examples/example-mask.h"
#include "examples/frame-selection.h"

namespace jebena {
namespace {

constexpr std::string_view kOutput = "output";
constexpr std::string_view kLanguageSetting = "lang=";

bool HasOutput(const ChainExample& example, std::string_view name) {
  return std::ranges::count(example.outputs, name, &ChainOutput::name) > 0;
}

void RequireOutput(const ChainExample& example) {
  Require(HasOutput(example, kOutput), "the example has no output named \"{}\"", kOutput);
}

// A single frame does not show its step, so it moves with the input.
int StepOf(const ChainOutput& output) {
  if (output.supervision.frames == 1) return 1;
  return output.indexes[output.supervision.sequences].t - output.indexes[0].t;
}

}  // namespace

void ScaleOutput(ChainExample& example, float factor) {
  RequireOutput(example);
  for (ChainOutput& output : example.outputs) {
    if (output.name != kOutput) continue;
    const float weight = output.supervision.weight * factor;
    Require(std::isfinite(weight) && weight > 0, "its weight would be {}; it must be positive",
            weight);
    output.supervision.weight = weight;
  }
}

void RenameOutput(ChainExample& example, const std::string& name) {
  RequireOutput(example);
  bool taken = name != kOutput && HasOutput(example, name);
  for (ExampleIo& input : example.inputs) {
    taken = taken || input.name == name;
    if (input.name == MaskName(kOutput)) input.name = MaskName(name);
  }
  Require(!taken, "the example has {} already", Quote(name));
  for (ChainOutput& output : example.outputs) {
    if (output.name == kOutput) output.name = name;
  }
}

std::optional<std::string_view> LanguageOf(std::string_view key) {
  const size_t query = key.rfind('?');
  if (query == std::string_view::npos) return std::nullopt;
  for (const std::string_view setting : Split(key.substr(query + 1), '&')) {
    if (setting.starts_with(kLanguageSetting)) return setting.substr(kLanguageSetting.size());
  }
  return std::nullopt;
}

void NameOutputByLanguage(std::string_view key, ChainExample& example) {
  if (const auto language = LanguageOf(key)) NameOutputFor(*language, example);
}

void NameOutputFor(std::string_view language, ChainExample& example) {
  if (HasOutput(example, kOutput)) RenameOutput(example, fmt::format("{}-{}", kOutput, language));
}

std::string LanguageQuery(const ChainExample& example) {
  const std::string& name = example.outputs.front().name;
  const size_t dash = name.find('-');
  return dash == std::string::npos ? ""
                                   : fmt::format("?{}{}", kLanguageSetting, name.substr(dash + 1));
}

void ShiftTimes(ChainExample& example, int shift) {
  ShiftTimes(example.inputs, shift);
  for (ChainOutput& output : example.outputs) {
    const int step = StepOf(output);
    ShiftTimes(output.indexes, int64_t{step} * FloorDivide(shift + step / 2, step));
  }
  for (ExampleIo& rows : RowsOfOutputs(example)) {
    for (ExampleIo& input : example.inputs) {
      if (input.name == MaskName(rows.name)) input.indexes = rows.indexes;
    }
  }
}

}  // namespace jebena
