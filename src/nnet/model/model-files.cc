// Reads and writes both kinds of model file:
//
//   raw     network
//   .mdl    transition model, network, <LeftContext> i <RightContext> i <Priors> vector
#include <cmath>

#include "base/integers.h"
#include "base/log.h"
#include "base/text.h"
#include "matrix/matrix-codec.h"
#include "nnet/components/tensors.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/model/network-codec.h"
#include "nnet/model/raw-model.h"
#include "nnet/network/validate.h"
#include "nnet/plan/context.h"

namespace jebena {
namespace {

// What either kind holds.
struct Contents {
  std::optional<TransitionModel> transitions;
  Network network;
  Vector priors;
};

enum class Accepted { kEitherKind, kAcousticModel };

Vector ReadPriors(Reader& reader) {
  for (const std::string_view token : {"<LeftContext>", "<RightContext>"}) {
    reader.Expect(token);
    reader.Int();  // It follows from the network.
  }
  reader.Expect("<Priors>");
  Vector priors = Codec<Vector>::Read(reader);
  for (const float prior : priors) {
    Require(prior >= 0 && std::isfinite(prior), "priors are probabilities, found {}", prior);
  }
  return priors;
}

// After reading, since the place of these faults is a node or a component, and not a byte.
void Check(Contents& contents, std::string_view source) {
  ValidateNetwork(contents.network, source);
  for (NamedComponent& named : contents.network.components) {
    if (IsFinite(*named.component)) continue;
    // Not an error: such a model can still be inspected, and nnet-combine leaves out an older one.
    Warn("{}: component {} holds NaN or infinity", source, Quote(named.name));
    break;
  }
  if (!contents.transitions) return;
  const int dim = WithContext(source, [&] { return AcousticDim(contents.network); });
  Require(contents.priors.empty() || Size(contents.priors) == dim,
          "{}: <Priors> has {} values, but the network has {} outputs", source,
          contents.priors.size(), dim);
}

Contents ReadContents(std::string_view name, Accepted accepted) {
  Contents contents;
  Reader reader(name);
  reader.Locating([&] {
    reader.BeginObject();
    reader.PeekItem();
    if (accepted == Accepted::kAcousticModel || reader.input().Peek(2) == "<T") {
      contents.transitions = Codec<TransitionModel>::Read(reader);
      Require(reader.PeekItem() != Input::kEnd,
              "expected a network, but the file ends after its transition model");
    }
    contents.network = Codec<Network>::Read(reader);
    if (contents.transitions) contents.priors = ReadPriors(reader);
    reader.input().Close();
  });
  Check(contents, reader.input().name());
  return contents;
}

}  // namespace

template <>
struct Codec<AcousticModel> {
  static void Write(Writer& writer, const AcousticModel& model) {
    const Context context = ContextOf(model.network);
    Codec<TransitionModel>::Write(writer, model.transitions);
    Codec<Network>::Write(writer, model.network);
    writer.Token("<LeftContext>");
    writer.Int(context.left);
    writer.Token("<RightContext>");
    writer.Int(context.right);
    writer.Token("<Priors>");
    Codec<Vector>::Write(writer, model.priors);
  }
};

Network ReadModel(std::string_view name) {
  return ReadContents(name, Accepted::kEitherKind).network;
}

AcousticModel ReadAcousticModel(std::string_view name) {
  Contents contents = ReadContents(name, Accepted::kAcousticModel);
  return {std::move(*contents.transitions), std::move(contents.network),
          std::move(contents.priors)};
}

void WriteModel(std::string_view name, const Network& network, Encoding encoding) {
  WriteObject(name, network, encoding, Output::Mode::kDurable);
}

void WriteAcousticModel(std::string_view name, const AcousticModel& model, Encoding encoding) {
  WriteObject(name, model, encoding, Output::Mode::kDurable);
}

}  // namespace jebena
