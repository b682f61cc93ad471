#include "examples/example.h"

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

void RenameIo(std::span<ExampleIo> ios, std::string_view name, const std::string& new_name) {
  for (const ExampleIo& io : ios) {
    if (io.name == new_name && io.name != name) {
      throw Error("the example has {} already", Quote(new_name));
    }
  }
  const std::string mask_name = MaskName(name);
  NamedIo(ios, name).name = new_name;
  for (ExampleIo& io : ios) {
    if (io.name == mask_name) io.name = MaskName(new_name);
  }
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
