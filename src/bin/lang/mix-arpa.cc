#include "cli/program.h"
#include "lang/arpa.h"
#include "lang/ngram-mixing.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Interpolate two language models into one, which has the n-grams of both.",
                  "mix-arpa --weight=0.2 lm.arpa lm.arpa mixed.arpa");
  const auto& weight = program.Option("weight", 0.5, "Of the second");
  const auto& base = program.Argument("arpa-in");
  const auto& added = program.Argument("added-arpa-in");
  const auto& output = program.Argument("arpa-out");

  return program.Run(argc, argv, [&] {
    RequireMixtureWeight("--weight", weight);
    WriteArpa(output, MixNgrams(ReadArpa(base), ReadArpa(added), weight));
  });
}
