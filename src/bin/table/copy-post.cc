#include "cli/program.h"
#include "io/tally.h"
#include "matrix/posterior.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy posteriors, and scale their weights.",
                  "copy-post --scale=0.5 ark:post.ark ark,t:-");
  const auto& scale = program.Option("scale", 1.0F, "Multiply by this; 0 empties the frames");
  const auto& input = program.Argument("posteriors-rspecifier");
  const auto& output = program.Argument("posteriors-wspecifier");

  return program.Run(argc, argv, [&] {
    TransformTable<Posterior>(input, output, [&](const std::string&, Posterior& posterior) {
      posterior.Scale(scale);
      return std::move(posterior);
    });
  });
}
