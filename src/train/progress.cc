#include "train/progress.h"

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "nnet/components/tensors.h"
#include "train/minibatch-table.h"

namespace jebena {
namespace {

using Parameters = std::vector<Vector>;  // Per component, all its tensors in a row.

Parameters ParametersOf(Network network) {
  Parameters parameters;
  for (NamedComponent& named : network.components) {
    Vector& values = parameters.emplace_back();
    for (const HostTensor& tensor : TensorsOf(*named.component, Field::Role::kParameter)) {
      values.insert(values.end(), tensor.values.begin(), tensor.values.end());
    }
  }
  return parameters;
}

double Dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                            [](double x, double y) { return x * y; });
}

DoubleVector Norms(const Parameters& parameters) {
  DoubleVector norms;
  for (const Vector& values : parameters) norms.push_back(std::sqrt(Dot(values, values)));
  return norms;
}

struct ScoredGradient {
  Score objective;
  Parameters gradient;
};

ScoredGradient GradientAt(const DeviceNetwork& network, const std::vector<Minibatch>& minibatches) {
  Computer computer(network);
  Gradient gradient(network);
  ScoredGradient scored;
  for (const Minibatch& minibatch : minibatches) {
    WithContext(minibatch.origin, [&] {
      RunForward(computer, minibatch, {.seed = DeriveSeed(0, minibatch.origin)});
      for (const auto& objective : minibatch.objectives) {
        const Evaluation evaluation = objective->Evaluate(computer, 0)();
        for (const auto& [output, score] : evaluation.scores) scored.objective += score;
      }
      computer.Backward(gradient);
    });
  }
  for (int c = 0; c < network.num_components(); ++c) {
    Vector& values = scored.gradient.emplace_back();
    for (const CuSubMatrix& tensor : gradient.tensors().parameters().Segment(c)) {
      const Matrix host = Download(network.backend(), tensor);
      values.insert(values.end(), host.values().begin(), host.values().end());
    }
  }
  return scored;
}

}  // namespace

Progress::Progress(Network old_network, Network new_network)
    : old_(std::move(old_network)), new_(std::move(new_network)) {
  Network step = old_;
  Scale(step, -1);
  AddScaled(step, new_, 1);
  step_ = ParametersOf(std::move(step));
}

DoubleVector Progress::Changes() const { return Norms(step_); }

DoubleVector Progress::RelativeChanges() const {
  DoubleVector changes = Changes();
  const DoubleVector old_norms = Norms(ParametersOf(old_));
  for (size_t c = 0; c < changes.size(); ++c) {
    if (changes[c] != 0) changes[c] /= old_norms[c];
  }
  return changes;
}

void Progress::LogParameterChanges() const {
  Log("Parameter differences per layer are {}", List(Changes()));
  Log("Norms of parameter matrices from <new-nnet-in> are {}", List(Norms(ParametersOf(new_))));
  Log("Relative parameter differences per layer are {}", List(RelativeChanges()));
}

void Progress::LogObjectiveChanges(Device device, std::string_view examples, int segments) const {
  std::vector<Minibatch> minibatches;
  MinibatchTable(std::string(examples)).ForEach(old_, [&](Minibatch& minibatch) {
    minibatch.request.with_gradient = true;
    minibatches.push_back(std::move(minibatch));
  });
  DoubleVector changes(step_.size());
  for (int segment = 0; segment < segments; ++segment) {
    const float position = (static_cast<float>(segment) + 0.5F) / static_cast<float>(segments);
    Network between = old_;
    Scale(between, 1 - position);
    AddScaled(between, new_, position);
    const ScoredGradient scored =
        GradientAt(DeviceNetwork(device, std::move(between)), minibatches);
    if (scored.objective.weight == 0)
      throw NothingDoneError("{}: there is no labelled frame", examples);
    Log("At position {:g}, objf per frame is {:g}", position, scored.objective.Mean());
    for (size_t c = 0; c < changes.size(); ++c) {
      changes[c] += Dot(step_[c], scored.gradient[c]) / scored.objective.weight / segments;
    }
  }
  Log("Total objf change per component is {}", List(changes));
}

std::string Progress::List(const DoubleVector& values) const {
  std::string text = "[ ";
  for (size_t c = 0; c < values.size(); ++c) {
    const NamedComponent& named = old_.components[c];
    if (named.component->update()) text += fmt::format("{}:{:g} ", named.name, values[c]);
  }
  return text + ']';
}

}  // namespace jebena
