#include "examples/example.h"

#include <algorithm>

#include "base/integers.h"
#include "base/text.h"
#include "examples/example-mask.h"
#include "examples/io-codec.h"

namespace jebena {

ExampleIo MakeIo(std::string name, GeneralMatrix values, int first_time, int step) {
  std::vector<Index> indexes(values.rows());
  for (int row = 0; row < Size(indexes); ++row) indexes[row].t = first_time + row * step;
  return {std::move(name), std::move(indexes), std::move(values)};
}

ExampleIo& NamedIo(std::span<ExampleIo> ios, std::string_view name) {
  for (ExampleIo& io : ios) {
    if (io.name == name) return io;
  }
  throw Error("the example has nothing named {}", Quote(name));
}

void ScaleOutput(Example& example, float factor) {
  NamedIo(example.ios, "output").values.Scale(factor);
}

void RenameOutput(Example& example, const std::string& name) {
  if (name != "output" && std::ranges::count(example.ios, name, &ExampleIo::name) > 0) {
    throw Error("the example has {} already", Quote(name));
  }
  NamedIo(example.ios, "output").name = name;
  const auto mask = std::ranges::find(example.ios, MaskName("output"), &ExampleIo::name);
  if (mask != example.ios.end()) mask->name = MaskName(name);
}

Example Codec<Example>::Read(Reader& reader) {
  reader.Expect("<Nnet3Eg>");
  reader.Expect("<NumIo>");
  Example example{ReadIos(reader)};
  Require(!example.ios.empty(), "the example has no inputs or outputs");
  ValidateMasks(example.ios);
  reader.Expect("</Nnet3Eg>");
  return example;
}

void Codec<Example>::Write(Writer& writer, const Example& example) {
  writer.Token("<Nnet3Eg>");
  writer.Token("<NumIo>");
  writer.Int(Size(example.ios));
  for (const ExampleIo& io : example.ios) WriteIo(writer, io);
  writer.Token("</Nnet3Eg>");
}

}  // namespace jebena
