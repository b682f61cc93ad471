#include <deque>

#include "cli/program.h"
#include "examples/example.h"
#include "io/table-lookup.h"
#include "io/tally.h"

using namespace jebena;

namespace {

struct Source {
  std::string name;
  std::string table;
};

std::vector<Source> ParseSources(const std::vector<std::string>& arguments) {
  std::vector<Source> sources;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.find('=');
    Source source{argument.substr(0, equals), argument.substr(equals + 1)};
    Require(equals != std::string::npos && Words(source.name).size() == 1 &&
                Trim(source.name) == source.name,
            "expected name=table, found {}", Quote(argument));
    for (const Source& earlier : sources) {
      Require(earlier.name != source.name, "the name {} is given twice", Quote(source.name));
    }
    sources.push_back(std::move(source));
  }
  return sources;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Make one example per key from whole matrices.\n"
      "Each table becomes the input or output of its name, from t = 0. The first gives the keys.",
      "nnet-get-egs-simple input=scp:feats.scp output=ark:targets.ark ark:whole.ark");
  const auto& arguments = program.Arguments("name=matrices-rspecifier");
  const auto& output = program.Argument("egs-wspecifier");

  return program.Run(argc, argv, [&] {
    const std::vector<Source> sources = ParseSources(arguments);
    TableReader<GeneralMatrix> first(sources[0].table);
    std::deque<TableLookup<GeneralMatrix>> others;
    for (size_t i = 1; i < sources.size(); ++i) others.emplace_back(sources[i].table);
    TableWriter<Example> writer(output);
    ForEachEntry(first, [&](const std::string& key, const GeneralMatrix& first_matrix) {
      Example example;
      for (size_t i = 0; i < sources.size(); ++i) {
        const GeneralMatrix& matrix = i == 0 ? first_matrix : others[i - 1].At(key);
        WithContext(sources[i].name, [&] { RequireFinite(matrix); });
        example.ios.push_back(MakeIo(sources[i].name, matrix));
      }
      writer.Write(key, example);
    });
    for (TableLookup<GeneralMatrix>& table : others) table.Close();
    writer.Commit();
  });
}
