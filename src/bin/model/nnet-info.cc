#include "cli/program.h"
#include "io/output.h"
#include "nnet/model/model-info.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
The JSON has left-context and right-context (if the network has the nodes input and output),
num-parameters, modulus, and the lists nodes and components. Their keys are spelled as in
configs, and a component's settings are under options.
)";

int main(int argc, char** argv) {
  Program program("Print a model's context, size, nodes and components.", "nnet-info 1.raw",
                  kNotes);
  const auto& json = program.Option("json", false, "Print JSON, for scripts");
  const auto& model = program.Argument("model");

  return program.Run(argc, argv, [&] {
    const Network network = ReadModel(model);
    const auto describe = json ? DescribeNetworkAsJson : DescribeNetwork;
    WriteText("-", WithContext(model, [&] { return describe(network); }));
  });
}
