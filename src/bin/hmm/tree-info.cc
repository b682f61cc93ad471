#include "cli/program.h"
#include "hmm/tree.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Print a tree's number of pdfs and its window of phones.", "tree-info tree");
  const auto& input = program.Argument("tree");

  return program.Run(argc, argv, [&] {
    const auto tree = ReadObject<Tree>(input);
    WriteText("-", fmt::format("num-pdfs {}\ncontext-width {}\ncentral-position {}\n",
                               tree.NumPdfs(), tree.context_width(), tree.central_position()));
  });
}
