#include "cli/program.h"
#include "cli/table-or-file.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Copy vectors, and scale, cut or pad them.",
                  "copy-vector --scale=2 ark:vectors.ark ark,t:-");
  const auto& binary = program.Option("binary", true, "Write a single file in binary form");
  const auto& scale = program.Option("scale", 1.0F, "Multiply by this");
  const auto& dim = program.Option("change-dim", -1, "Cut, or pad with zeros, to this size");
  const auto& input = program.Argument("vectors-rspecifier|file-in");
  const auto& output = program.Argument("vectors-wspecifier|file-out");

  return program.Run(argc, argv, [&] {
    CopyTableOrFile<Vector>(input, output, BinaryIf(binary), [&](Vector& vector) {
      if (dim >= 0) vector.resize(dim);
      for (float& value : vector) value *= scale;
    });
  });
}
