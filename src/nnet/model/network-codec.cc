#include "nnet/model/network-codec.h"

#include "base/integers.h"
#include "base/text.h"
#include "io/file-kind.h"
#include "nnet/components/component-io.h"

namespace jebena {
namespace {

// One on each line, up to <NumComponents>. Tools differ in where they leave empty lines.
void ReadNodes(Reader& reader, Network& network) {
  for (reader.SkipSpace(); reader.input().PeekByte() != '<'; reader.SkipSpace()) {
    const std::string line = reader.Line();
    Require(reader.input().PeekByte() != Input::kEnd, "the data ends too early");
    ConfigLine statement(line);
    network.nodes.push_back(ParseNode(statement));
  }
}

void ReadComponents(Reader& reader, Network& network) {
  reader.Expect("<NumComponents>");
  for (int left = reader.Count(); left > 0; --left) {
    reader.Expect("<ComponentName>");
    const std::string name = reader.Token();
    WithContext("component " + Quote(name),
                [&] { network.components.emplace_back(name, ReadComponent(reader)); });
  }
}

}  // namespace

Network Codec<Network>::Read(Reader& reader) {
  Network network;
  ExpectOpening(reader, "<Nnet3>", "a network");
  ReadUpToClosing(reader, "</Nnet3>", "the model", [&] {
    ReadNodes(reader, network);
    ReadComponents(reader, network);
  });
  return network;
}

void Codec<Network>::Write(Writer& writer, const Network& network) {
  writer.Bytes("<Nnet3> \n");
  for (const Node& node : network.nodes) writer.Bytes(NodeStatement(node) + '\n');
  writer.Bytes("\n");
  writer.Token("<NumComponents>");
  writer.Int(Size(network.components));
  writer.EndLine();
  for (const NamedComponent& named : network.components) {
    writer.Token("<ComponentName>");
    writer.Token(named.name);
    WriteComponent(writer, *named.component);
    writer.EndLine();
  }
  writer.Token("</Nnet3>");
}

}  // namespace jebena
