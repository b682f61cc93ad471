#include "nnet/model/raw-model.h"

#include <cmath>

#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "io/reader.h"
#include "io/writer.h"
#include "nnet/components/component-io.h"
#include "nnet/components/tensors.h"
#include "nnet/graph/validate.h"

namespace jebena {
namespace {

// Says what the file is instead, for the mistakes that people make.
void ExpectModel(Reader& reader) {
  Require(reader.PeekItem() != Input::kEnd, "expected a model, but the file is empty");
  if (reader.Accept("<Nnet3>")) return;
  const std::string_view start = reader.input().Peek(64);
  const auto refuse = [&](std::string_view prefix, std::string_view what) {
    Require(!start.starts_with(prefix), "expected a raw model, but this is {}", what);
  };
  refuse("version https://git-lfs", "a Git LFS pointer; fetch the file with `git lfs pull`");
  refuse("<TransitionModel>", "an acoustic model (.mdl), which Jebena cannot read yet");
  refuse("<Nnet>", "a model of Kaldi's older nnet1 or nnet2");
  refuse("\x1f\x8b", "compressed with gzip; read it as 'gzip -dc FILE |'");
  for (const char* keyword : {"input-node ", "component "}) {
    refuse(keyword, "a config; nnet-init makes a model from it");
  }
  throw Error("expected a model, which starts with <Nnet3>, found {}", Quote(start.substr(0, 20)));
}

void ReadNodes(Reader& reader, Network& network) {
  Require(reader.AcceptLineEnd(), "expected the end of the line after <Nnet3>");
  while (true) {
    const std::string line = reader.Line();
    Require(reader.input().PeekByte() != Input::kEnd, "the data ends too early");
    if (Trim(line).empty()) return;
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

void ReadBody(Reader& reader, Network& network) {
  constexpr std::string_view kClosing = "</Nnet3>";
  try {
    ReadNodes(reader, network);
    ReadComponents(reader, network);
    reader.Expect(kClosing);
  } catch (Error& error) {
    // A cut through a word or a row looks like a mistake in it.
    constexpr size_t kLongerThanAnyWord = 64;
    const std::string_view rest = reader.input().Peek(kLongerThanAnyWord);
    if (rest.size() < kLongerThanAnyWord && rest.find(kClosing) == std::string_view::npos) {
      error.AddContext("the model is cut short");
    }
    throw;
  }
}

// Not an error: such a model can still be inspected, and nnet-combine leaves out an older one.
void WarnIfNotFinite(Network& network, std::string_view source) {
  for (NamedComponent& named : network.components) {
    for (const HostTensor& tensor : TensorsOf(*named.component, Field::Role::kParameter)) {
      int non_finite = 0;  // Without an early exit the compiler can vectorise this.
      for (const float value : tensor.values) non_finite |= static_cast<int>(!std::isfinite(value));
      if (non_finite == 0) continue;
      return Warn("{}: component {} has parameters that are NaN or infinite", source,
                  Quote(named.name));
    }
  }
}

}  // namespace

Network ReadModel(std::string_view name) {
  Network network;
  Reader reader(name);
  reader.Locating([&] {
    reader.BeginObject();
    ExpectModel(reader);
    ReadBody(reader, network);
    reader.input().Close();
  });
  ValidateNetwork(network, reader.input().name());
  WarnIfNotFinite(network, reader.input().name());
  return network;
}

void WriteModel(std::string_view name, const Network& network, Encoding encoding) {
  Output output(name, Output::Mode::kDurable);
  Writer writer(output, encoding);
  writer.BeginObject();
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
  output.Commit();
}

}  // namespace jebena
