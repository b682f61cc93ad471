#include "nnet/model/config-folder.h"

#include <algorithm>
#include <filesystem>

#include "io/output.h"
#include "nnet/model/raw-model.h"
#include "nnet/network/edits.h"
#include "nnet/plan/context.h"

namespace jebena {
namespace {

// A blank line sets the statements of one layer apart.
void WriteConfig(const std::string& name, const Config& config) {
  std::string text;
  const std::string* place = nullptr;
  for (const Statement& statement : config.statements) {
    if (place != nullptr && *place != statement.place) text += '\n';
    place = &statement.place;
    text += statement.text + '\n';
  }
  WriteText(name, text);
}

Network Build(const Config& config, Network network, std::string_view edits) {
  ApplyConfig(network, config, 0);
  WithContext("--nnet-edits", [&] { ApplyEdits(network, edits); });
  return network;
}

bool HasOutput(const Config& config) {
  return std::ranges::any_of(config.statements, [](const Statement& line) {
    return line.text.starts_with("output-node");
  });
}

void WriteFolder(const Expansion& expansion, const Network& existing, const Network& reference,
                 const std::filesystem::path& folder) {
  const auto context_of = [&](const Network& network) {
    return WithContext(expansion.final.source, [&] { return ContextOf(network); });
  };
  const Context context = context_of(reference);
  if (HasOutput(expansion.initial)) {
    const Network initial = Build(expansion.initial, existing, "");
    const Context needed = context_of(initial);
    Require(needed.left <= context.left && needed.right <= context.right,
            "{}: estimating the fixed-affine-layer needs the contexts {} and {}, but the network "
            "has only {} and {}; is its delay that of the output?",
            expansion.final.source, needed.left, needed.right, context.left, context.right);
    WriteConfig(folder / "init.config", expansion.initial);
    WriteModel((folder / "init.raw").string(), initial, Encoding::kBinary);
  } else {
    // Scripts estimate a transform if they find these.
    for (const char* name : {"init.config", "init.raw"}) std::filesystem::remove(folder / name);
  }
  WriteConfig(folder / "ref.config", expansion.reference);
  WriteModel((folder / "ref.raw").string(), reference, Encoding::kBinary);
  WriteText(
      (folder / "vars").string(),
      fmt::format("model_left_context={}\nmodel_right_context={}\n", context.left, context.right));
  WriteConfig(folder / "final.config", expansion.final);
}

}  // namespace

void WriteExpansion(const Expansion& expansion, const Network& existing,
                    const XconfigOutputs& outputs) {
  if (!outputs.folder.empty()) {  // First, since recipes keep the matrices there too.
    std::error_code error;
    std::filesystem::create_directories(outputs.folder, error);
    Require(!error, "{}: {}", outputs.folder, error.message());
  }
  WriteMatrices(expansion);
  const Network reference = Build(expansion.reference, existing, outputs.edits);
  WarnOfUnusedParts(reference, expansion.final.source);
  if (!outputs.folder.empty()) WriteFolder(expansion, existing, reference, outputs.folder);
  if (outputs.config) WriteConfig(*outputs.config, expansion.final);
}

}  // namespace jebena
