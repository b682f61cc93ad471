#include <list>

#include "cli/program.h"
#include "cli/table-or-file.h"
#include "io/table-lookup.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

Matrix Pasted(const std::vector<Matrix>& parts, int tolerance) {
  const auto [shortest, longest] = std::ranges::minmax_element(parts, {}, &Matrix::rows);
  if (shortest->empty() || longest->rows() - shortest->rows() > tolerance) {
    throw ItemError("the features have from {} to {} frames; see --length-tolerance",
                    shortest->rows(), longest->rows());
  }
  Vector values;
  for (int t = 0; t < shortest->rows(); ++t) {
    for (const Matrix& part : parts)
      values.insert(values.end(), part.Row(t).begin(), part.Row(t).end());
  }
  const auto cols = static_cast<int>(values.size() / shortest->rows());
  return {shortest->rows(), cols, std::move(values)};
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Join the columns of several tables of features, or of several single matrices.\n"
      "The keys and their order are those of the first table.",
      "paste-feats scp:feats.scp ark:targets.ark ark:pasted.ark");
  const auto& tolerance = program.Option(
      "length-tolerance", 0, "Lengths that differ by no more than this are cut to the shortest");
  const auto& binary = program.Option("binary", true, "Write a single file in binary form");
  const auto& first = program.Argument("features-in");
  const auto& others = program.Arguments("more-features-in");
  const auto& output = program.Argument("features-out");

  return program.Run(argc, argv, [&] {
    if (!AreTables(first, output)) {
      std::vector<Matrix> parts = {ReadObject<Matrix>(first)};
      for (const std::string& name : others) parts.push_back(ReadObject<Matrix>(name));
      return WriteObject(output, Pasted(parts, tolerance), BinaryIf(binary));
    }
    TableReader<Matrix> reader(first);
    std::list<TableLookup<Matrix>> tables(others.begin(), others.end());
    TableWriter<Matrix> writer(output);
    ForEachEntry(reader, [&](const std::string& key, Matrix& features) {
      std::vector<Matrix> parts;
      parts.push_back(std::move(features));
      for (TableLookup<Matrix>& table : tables) parts.push_back(table.At(key));
      writer.Write(key, Pasted(parts, tolerance));
    });
    for (TableLookup<Matrix>& table : tables) table.Close();
    writer.Commit();
  });
}
