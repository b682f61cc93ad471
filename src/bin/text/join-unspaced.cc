#include "program/program.h"
#include "program/tally.h"
#include "text/spelling.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Remove the spaces between characters of Chinese, Japanese, Thai and the like.",
                  "join-unspaced ark:text ark,t:joined.txt");
  const auto& input = program.Argument("text-rspecifier");
  const auto& output = program.Argument("text-wspecifier");

  return program.Run(argc, argv, [&] {
    TransformTable<std::vector<std::string>>(
        input, output, [](const auto&, const auto& words) { return JoinUnspaced(words); });
  });
}
