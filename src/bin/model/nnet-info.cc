#include "cli/program.h"
#include "io/output.h"
#include "nnet/model/model-info.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Print a model's context, size, nodes and components.", "nnet-info 1.raw");
  const auto& json = program.Option("json", false, "Print JSON, for scripts");
  const auto& model = program.Argument("model");

  return program.Run(argc, argv, [&] {
    const Network network = ReadModel(model);
    const auto describe = json ? DescribeNetworkAsJson : DescribeNetwork;
    WriteText("-", WithContext(model, [&] { return describe(network); }));
  });
}
