#include "cli/program.h"
#include "cli/table-or-file.h"
#include "io/optional-table.h"
#include "matrix/general-matrix.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Every program that reads a matrix also reads a compressed one. The methods of compression are:

- 1: method 2 for more than 8 rows, and else method 3.
- 2: a byte for each value, and 8 for each column. A column has its own range, which is finest
  between its quartiles.
- 3 and 5: two bytes and one, from the smallest value to the largest.
- 4 and 6: two bytes and one, for the integers from -32768 to 32767, and from 0 to 255.
- 7: one byte, from 0 to 1.

Unlike in Kaldi, --compress also applies to a single file.
)";

int main(int argc, char** argv) {
  Program program(
      "Copy features, to change their format or to compress them.\n"
      "Compressed input is expanded, unless --compress=true compresses it anew.",
      "copy-feats --compress=true scp:feats.scp ark,scp:small.ark,small.scp", kNotes);
  const auto& binary = program.Option("binary", true, "Write a single file in binary form");
  const auto& compress = program.Option("compress", false, "Compress, with some loss");
  const auto& method = program.Option(
      "compression-method", 1, "1 suits features; 3 keeps two bytes a value, and 5 one byte");
  const auto& lengths_out = program.Option("write-num-frames", "", "Table for the numbers of rows");
  const auto& htk = program.Option("htk-in", false, "Not supported");
  const auto& sphinx = program.Option("sphinx-in", false, "Not supported");
  const auto& input = program.Argument("features-rspecifier|file-in");
  const auto& output = program.Argument("features-wspecifier|file-out");

  return program.Run(argc, argv, [&] {
    Require(!htk, "--htk-in: HTK feature files are not supported");
    Require(!sphinx, "--sphinx-in: Sphinx feature files are not supported");
    const CompressionMethod compression = ToCompressionMethod(method);
    const auto convert = [&](GeneralMatrix& features) {
      features.Decompress();
      if (compress) features.Compress(compression);
    };
    if (lengths_out.empty()) {
      return CopyTableOrFile<GeneralMatrix>(input, output, BinaryIf(binary), convert);
    }
    Require(AreTables(input, output), "--write-num-frames needs tables, not single files");
    TableReader<GeneralMatrix> reader(input);
    TableWriter<GeneralMatrix> writer(output);
    TableWriter<int> lengths(lengths_out);
    ForEachEntry(reader, [&](const std::string& key, GeneralMatrix& features) {
      convert(features);
      writer.Write(key, features);
      lengths.Write(key, features.rows());
    });
    CommitTogether(writer, lengths);
  });
}
