#include "chain/examples/chain-example.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "examples/example-mask.h"
#include "examples/io-codec.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

// Old files have the token <DW>, after which a binary weight is one byte.
Vector ReadDerivWeights(Reader& reader) {
  const bool old_form = reader.Accept("<DW>");
  if (!old_form && !reader.Accept("<DW2>")) return {};
  if (!old_form || !reader.binary()) return Codec<Vector>::Read(reader);
  Require(reader.Raw<int8_t>() == 1, "expected derivative weights of one byte each");
  const std::vector<uint8_t> bytes = reader.RawArray<uint8_t>(reader.Raw<uint32_t>());
  Vector weights(bytes.begin(), bytes.end());
  for (float& weight : weights) weight /= 255;
  return weights;
}

void Validate(const ChainOutput& output, int first_n) {
  const std::vector<Index>& indexes = output.indexes;
  const int sequences = output.supervision.sequences;
  const int frames = output.supervision.frames;
  Require(Size(indexes) == sequences * frames, "there are {} indexes for {} sequences of {} frames",
          indexes.size(), sequences, frames);
  const int64_t step = frames > 1 ? std::max(indexes[sequences].t - indexes[0].t, 1) : 1;
  for (int row = 0; row < Size(indexes); ++row) {
    const Index& index = indexes[row];
    const int n = first_n + row % sequences;
    const int64_t t = indexes[0].t + row / sequences * step;
    Require(index.n == n && index.t == t && index.x == 0,
            "index {} is (n={}, t={}, x={}); expected (n={}, t={}, x=0)", row, index.n, index.t,
            index.x, n, t);
  }
  Require(output.deriv_weights.empty() || output.deriv_weights.size() == indexes.size(),
          "there are {} indexes and {} derivative weights", indexes.size(),
          output.deriv_weights.size());
  for (const float weight : output.deriv_weights) {
    Require(std::isfinite(weight), "a derivative weight is {}", weight);
  }
}

// `sequences` counts those that each name has had so far.
ChainOutput ReadOutput(Reader& reader, std::map<std::string, int>& sequences) {
  reader.Expect("<NnetChainSup>");
  ChainOutput output{.name = reader.Token()};
  WithContext(Quote(output.name), [&] {
    output.indexes = ReadIndexes(reader);
    output.supervision = Codec<Supervision>::Read(reader);
    output.deriv_weights = ReadDerivWeights(reader);
    Validate(output, sequences[output.name]);
    reader.Expect("</NnetChainSup>");
  });
  sequences[output.name] += output.supervision.sequences;
  return output;
}

}  // namespace

ChainOutput MakeOutput(Supervision supervision, Vector deriv_weights, int step) {
  ChainOutput output{.name = "output", .deriv_weights = std::move(deriv_weights)};
  for (int frame = 0; frame < supervision.frames; ++frame)
    output.indexes.push_back({.t = frame * step});
  output.deriv_weights.resize(supervision.frames);
  output.supervision = std::move(supervision);
  return output;
}

std::vector<ExampleIo> RowsOfOutputs(const ChainExample& example) {
  std::vector<ExampleIo> rows;
  for (const ChainOutput& output : example.outputs) {
    auto io = std::ranges::find(rows, output.name, &ExampleIo::name);
    if (io == rows.end()) io = rows.insert(io, {.name = output.name});
    io->indexes.insert(io->indexes.end(), output.indexes.begin(), output.indexes.end());
  }
  return rows;
}

ChainExample Codec<ChainExample>::Read(Reader& reader) {
  Require(!reader.Accept("<Nnet3Eg>"), "expected a chain example, but this is a plain one");
  reader.Expect("<Nnet3ChainEg>");
  reader.Expect("<NumInputs>");
  ChainExample example{.inputs = ReadIos(reader)};
  reader.Expect("<NumOutputs>");
  std::map<std::string, int> sequences;
  for (int left = reader.Count(); left > 0; --left) {
    example.outputs.push_back(ReadOutput(reader, sequences));
  }
  Require(!example.inputs.empty() && !example.outputs.empty(),
          "the example needs an input and an output");
  for (const ExampleIo& input : example.inputs) {
    if (sequences.contains(input.name)) throw Error("the example has {} twice", Quote(input.name));
  }
  ValidateMasks(example.inputs, RowsOfOutputs(example));
  reader.Expect("</Nnet3ChainEg>");
  return example;
}

void Codec<ChainExample>::Write(Writer& writer, const ChainExample& example) {
  writer.Token("<Nnet3ChainEg>");
  writer.Token("<NumInputs>");
  writer.Int(Size(example.inputs));
  writer.EndLine();
  for (const ExampleIo& input : example.inputs) {
    WriteIo(writer, input);
    writer.EndLine();
  }
  writer.Token("<NumOutputs>");
  writer.Int(Size(example.outputs));
  writer.EndLine();
  for (const ChainOutput& output : example.outputs) {
    writer.Token("<NnetChainSup>");
    writer.Token(output.name);
    WriteIndexes(writer, output.indexes);
    Codec<Supervision>::Write(writer, output.supervision);
    writer.Token("<DW2>");
    Codec<Vector>::Write(writer, output.deriv_weights);
    writer.Token("</NnetChainSup>");
    writer.EndLine();
  }
  writer.Token("</Nnet3ChainEg>");
}

}  // namespace jebena
