#include "cli/program.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/model/model-info.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Print an acoustic model's dims and priors, and then what nnet-info prints.",
                  "nnet-am-info 1.mdl");
  const auto& input = program.Argument("model");

  return program.Run(argc, argv, [&] {
    const AcousticModel model = ReadAcousticModel(input);
    WriteText("-", WithContext(input, [&] { return DescribeAcousticModel(model); }));
  });
}
