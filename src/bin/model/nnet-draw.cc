#include "cli/program.h"
#include "io/output.h"
#include "nnet/model/model-info.h"
#include "nnet/model/raw-model.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
A box has a node's type and dim, and the frames of input that it needs before and after its own.
Trainable ones are blue. An edge has the times that are read, and is dashed if the read is
optional, as a recurrence is.
)";

int main(int argc, char** argv) {
  Program program(
      "Draw a network for Graphviz, with dims and contexts.\n"
      "For a picture: nnet-draw 1.raw | dot -Tsvg > 1.svg",
      "nnet-draw 1.raw 1.dot", kNotes);
  const auto& model = program.Argument("model");
  const auto& output = program.OptionalArgument("dot-out");

  return program.Run(argc, argv, [&] {
    const Network network = ReadModel(model);
    WriteText(output.value_or("-"), WithContext(model, [&] { return DrawNetwork(network); }));
  });
}
