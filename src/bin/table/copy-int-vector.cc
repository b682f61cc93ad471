#include "cli/program.h"
#include "cli/table-or-file.h"

using namespace jebena;

namespace {

// A vector that is alone in a file has the packed form, unlike an entry of a table.
struct Packed {
  std::vector<int> values;
};

}  // namespace

template <>
struct jebena::Codec<Packed> {
  static Packed Read(Reader& reader) { return {reader.IntVector()}; }
  static void Write(Writer& writer, const Packed& packed) { writer.IntVector(packed.values); }
  static Packed ReadNumpy(Reader& reader) { return {Codec<std::vector<int>>::ReadNumpy(reader)}; }
  static void WriteNumpy(Writer& writer, const Packed& packed) {
    Codec<std::vector<int>>::WriteNumpy(writer, packed.values);
  }
};

int main(int argc, char** argv) {
  Program program("Copy vectors of integers, such as alignments.",
                  "copy-int-vector ark:ali.ark ark,t:-");
  const auto& binary = program.Option("binary", true, "Write a single file in binary form");
  const auto& input = program.Argument("vectors-rspecifier|file-in");
  const auto& output = program.Argument("vectors-wspecifier|file-out");

  return program.Run(argc, argv, [&] {
    if (AreTables(input, output)) {
      TransformTable<std::vector<int>>(
          input, output, [](const std::string&, std::vector<int>& ids) { return std::move(ids); });
    } else {
      WriteObject(output, ReadObject<Packed>(input), BinaryIf(binary));
    }
  });
}
