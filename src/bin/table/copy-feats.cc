#include "cli/program.h"
#include "cli/table-or-file.h"
#include "io/optional-table.h"
#include "matrix/general-matrix.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Copy features, to change their format or to compress them.\n"
      "Compressed input is expanded, unless --compress=true compresses it anew.",
      "copy-feats --compress=true scp:feats.scp ark,scp:small.ark,small.scp");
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
