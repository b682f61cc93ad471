// Network configs, with their descriptors, and edits.
#include "exchange/onnx/export-onnx.h"
#include "fuzz/network-checks.h"
#include "nnet/network/config.h"
#include "nnet/network/edits.h"

namespace jebena::fuzz {
namespace {

constexpr std::string_view kEdited = R"(
    input-node name=input dim=4
    component name=affine type=NaturalGradientAffineComponent input-dim=4 output-dim=6
    component name=dropout type=DropoutComponent dim=6 dropout-proportion=0.5
    component-node name=affine component=affine input=input
    component-node name=dropout component=dropout input=affine
    component name=scores type=AffineComponent input-dim=6 output-dim=3
    component-node name=scores component=scores input=dropout
    component name=softmax type=LogSoftmaxComponent dim=3
    component-node name=softmax component=softmax input=scores
    output-node name=output input=softmax
    output-node name=other input=affine)";

Network NetworkOf(std::string_view config_name) {
  Network network;
  ApplyConfig(network, ReadConfig(config_name), 0);
  return network;
}

void CheckConfig() {
  const Network network = NetworkOf(kInput);
  CheckNetwork(network);
  try {
    exporting::ExportOnnx(network, {}, {.frame_subsampling_factor = 2});
  } catch (const Error&) {  // Not every network can be exported.
  }
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  WriteText("matrix", "[ 1 2 3\n 4 5 6 ]\n");
  WriteText("vector", "[ 1 2 ]\n");
  WriteText(kInput, kEdited);
  const auto edit = [original = NetworkOf(kInput)] {
    Network network = original;
    ApplyEditFile(network, kInput);
    CheckNetwork(network);
  };
  return {{"config", {.check = CheckConfig, .names_files = true, .may_exhaust_memory = true}},
          {"edits", {edit}}};
}

}  // namespace jebena::fuzz
