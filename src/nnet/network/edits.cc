#include "nnet/network/edits.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/integers.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "io/lines.h"
#include "nnet/components/linear-map.h"
#include "nnet/network/config.h"
#include "nnet/network/freezing.h"
#include "nnet/network/low-rank.h"
#include "nnet/network/validate.h"

namespace jebena {
namespace {

// Only a warning, since recipes apply one edit to networks of many shapes.
std::string CheckedPattern(const Network& network, std::string pattern) {
  if (std::ranges::none_of(network.components, [&](const auto& named) {
        return MatchesPattern(named.name, pattern);
      })) {
    Warn("The edit changes nothing: no component matches {}", Quote(pattern));
  }
  return pattern;
}

std::string PatternOrAll(const Network& network, ConfigLine& edit) {
  return CheckedPattern(network, edit.Get<std::string>("name", "*"));
}

// Null unless the component matches and is one of the two affine types.
const LinearMap* MatchingAffine(const NamedComponent& named, std::string_view pattern) {
  const std::string_view type = named.component->Type();
  const bool is_affine = type == "AffineComponent" || type == "NaturalGradientAffineComponent";
  if (!is_affine || !MatchesPattern(named.name, pattern)) return nullptr;
  return AsLinearMap(named.component.get());
}

// In test mode a component is frozen, but some still scale by their dropout proportion. So only
// its own name reaches it, and not a schedule's *.
void SetOptionOfMatching(Network& network, std::string_view pattern, std::string_view option,
                         float value) {
  Require(value >= 0, "{} cannot be negative, found {}", option, value);
  for (NamedComponent& named : network.components) {
    if (!MatchesPattern(named.name, pattern)) continue;
    if (named.name != pattern && IsInTestMode(*named.component)) continue;
    WithContext("component " + Quote(named.name),
                [&] { SetOption(*named.component, option, value); });
  }
}

void EditFreeze(Network& network, ConfigLine& edit) {
  Freeze(network, PatternOrAll(network, edit));
}
void EditThaw(Network& network, ConfigLine& edit) { Thaw(network, PatternOrAll(network, edit)); }

void EditLearningRate(Network& network, ConfigLine& edit) {
  SetLearningRate(network, edit.Get<float>("learning-rate"), PatternOrAll(network, edit));
}

void EditLearningRateFactor(Network& network, ConfigLine& edit) {
  SetOptionOfMatching(network, PatternOrAll(network, edit), "learning-rate-factor",
                      edit.Get<float>("learning-rate-factor"));
}

void EditDropoutProportion(Network& network, ConfigLine& edit) {
  SetOptionOfMatching(network, PatternOrAll(network, edit), "dropout-proportion",
                      edit.Get<float>("proportion"));
}

void ConvertToFixedAffine(Network& network, ConfigLine& edit) {
  const std::string pattern = PatternOrAll(network, edit);
  for (NamedComponent& named : network.components) {
    if (const LinearMap* affine = MatchingAffine(named, pattern)) {
      named.component =
          MakeLinearMap("FixedAffineComponent", "", affine->weights(), affine->bias());
    }
  }
}

void EditNodeName(Network& network, ConfigLine& edit) {
  const std::string old_name = edit.GetName("old-name");
  const std::string new_name = edit.GetName("new-name");
  Require(network.FindNode(old_name) != Network::kNone, "there is no node {}", Quote(old_name));
  Require(network.FindNode(new_name) == Network::kNone, "there is already a node {}",
          Quote(new_name));
  RenameNode(network, old_name, new_name);
}

void RemoveOutputNodes(Network& network, ConfigLine& edit) {
  const auto pattern = edit.Get<std::string>("name");
  std::erase_if(network.nodes, [&](const Node& node) {
    return node.kind == Node::Kind::kOutput && MatchesPattern(node.name, pattern);
  });
}

void RemoveOrphanNodes(Network& network, ConfigLine& edit) {
  const bool inputs_too = edit.Get("remove-orphan-inputs", false);
  const std::vector<bool> used = UsedNodes(network);
  std::vector<Node> kept;
  for (int i = 0; i < Size(network.nodes); ++i) {
    if (used[i] || (network.nodes[i].kind == Node::Kind::kInput && !inputs_too)) {
      kept.push_back(std::move(network.nodes[i]));
    }
  }
  network.nodes = std::move(kept);
}

void RemoveOrphanComponents(Network& network, ConfigLine& /*edit*/) {
  std::erase_if(network.components,
                [&](const auto& named) { return !network.UsesComponent(named.name); });
}

void RemoveOrphans(Network& network, ConfigLine& edit) {
  RemoveOrphanNodes(network, edit);
  RemoveOrphanComponents(network, edit);
}

void ReduceRank(Network& network, ConfigLine& edit) {
  const std::string pattern = CheckedPattern(network, edit.Get<std::string>("name"));
  const auto rank = edit.Get<int>("rank");
  Require(rank > 0, "rank must be positive, found {}", rank);
  for (NamedComponent& named : network.components) {
    const LinearMap* affine = MatchingAffine(named, pattern);
    if (affine == nullptr || std::min(affine->InputDim(), affine->OutputDim()) <= rank) continue;
    dynamic_cast<LinearMap&>(*named.component)
        .SetParameters(LowRankApproximation(affine->weights(), rank), affine->bias());
  }
}

// Each node N that uses `component` becomes N_a and N_b, which use its two factors.
void SplitNodes(Network& network, const std::string& component) {
  for (int i = 0; i < Size(network.nodes); ++i) {
    if (network.nodes[i].component != component) continue;
    const std::string name = network.nodes[i].name;
    RenameNode(network, name, name + "_b");  // For its readers.
    network.nodes[i].name = name + "_a";
    network.nodes[i].component = component + "_a";
    network.nodes.insert(network.nodes.begin() + i + 1, {.kind = Node::Kind::kComponent,
                                                         .name = name + "_b",
                                                         .input = {.node = name + "_a"},
                                                         .component = component + "_b"});
  }
}

void ApplySvd(Network& network, ConfigLine& edit) {
  const std::string pattern = CheckedPattern(network, edit.Get<std::string>("name"));
  const RankOptions options{edit.Get("bottleneck-dim", 0), edit.Get("energy-threshold", 0.0F)};
  const float max_size_ratio = edit.Get("shrinkage-threshold", 1.0F);
  Require(options.energy >= 0 && options.energy < 1, "energy-threshold must be between 0 and 1");
  Require(options.rank > 0 || options.energy > 0,
          "give a positive bottleneck-dim or energy-threshold");

  const int count = Size(network.components);
  for (int i = 0; i < count; ++i) {
    const LinearMap* affine = MatchingAffine(network.components[i], pattern);
    if (affine == nullptr) continue;
    const std::string name = network.components[i].name;
    const double inputs = affine->InputDim();
    const double outputs = affine->OutputDim();
    if (std::min(inputs, outputs) <= options.rank) continue;
    Factors factors = Factorize(affine->weights(), options);
    if (factors.first.rows() * (inputs + outputs) / (inputs * outputs) > max_size_ratio) {
      Log("Leaving {} whole: at rank {} it would not shrink enough", name, factors.first.rows());
      continue;
    }
    auto first =
        MakeLinearMap("LinearComponent", "rank-in=40 rank-out=80", std::move(factors.first), {});
    auto second = MakeLinearMap("NaturalGradientAffineComponent", "rank-in=20 rank-out=80",
                                std::move(factors.second), affine->bias());
    first->update() = second->update() = affine->update();
    network.components.emplace_back(name + "_a", std::move(first));
    network.components.emplace_back(name + "_b", std::move(second));
    SplitNodes(network, name);
  }
  if (Size(network.components) == count) return;
  ConfigLine keeping_inputs("remove-orphans");
  RemoveOrphans(network, keeping_inputs);
}

// A new class starts as the mean of the others, and less likely, so that it is never the best.
void AddClasses(Network& network, ConfigLine& edit) {
  constexpr float kHandicap = 2;
  const auto count = edit.Get<int>("count");
  Require(count > 0 && count < kMaxDim, "count must be positive, found {}", count);
  const auto below = [&](int node) {
    const bool is_plain = node != Network::kNone && network.nodes[node].input.operands.empty();
    const int source = is_plain ? network.FindNode(network.nodes[node].input.node) : Network::kNone;
    Require(source != Network::kNone && network.nodes[source].kind == Node::Kind::kComponent,
            "the output must read a log-softmax, and that an affine component");
    return source;
  };
  const int softmax = below(network.FindNode("output"));
  const int affine = below(softmax);
  auto* map = dynamic_cast<LinearMap*>(
      network.components[network.FindComponent(network.nodes[affine].component)].component.get());
  Require(map != nullptr && !map->bias().empty() &&
              network.ComponentAt(network.nodes[softmax]).Type() == "LogSoftmaxComponent",
          "the output must read a log-softmax, and that an affine component");

  const int old = map->OutputDim();
  Matrix weights(old + count, map->weights().cols());
  std::ranges::copy(map->weights().values(), weights.values().begin());
  Vector bias = map->bias();
  bias.resize(
      old + count,
      std::accumulate(bias.begin(), bias.end(), 0.0F) / static_cast<float>(old) - kHandicap);
  for (int col = 0; col < weights.cols(); ++col) {
    float mean = 0;
    for (int row = 0; row < old; ++row) mean += weights(row, col) / static_cast<float>(old);
    for (int row = old; row < old + count; ++row) weights(row, col) = mean;
  }
  map->SetParameters(std::move(weights), std::move(bias));
  const std::string statement = fmt::format("component name={} type=LogSoftmaxComponent dim={}",
                                            network.nodes[softmax].component, old + count);
  ApplyConfig(network, {edit.keyword(), {{statement, edit.keyword()}}}, 0);
}

using Directive = std::pair<std::string_view, void (*)(Network&, ConfigLine&)>;
constexpr auto kDirectives = std::to_array<Directive>({
    {"set-learning-rate", EditLearningRate},
    {"set-learning-rate-factor", EditLearningRateFactor},
    {"set-dropout-proportion", EditDropoutProportion},
    {"freeze", EditFreeze},
    {"thaw", EditThaw},
    {"convert-to-fixed-affine", ConvertToFixedAffine},
    {"rename-node", EditNodeName},
    {"remove-output-nodes", RemoveOutputNodes},
    {"remove-orphan-nodes", RemoveOrphanNodes},
    {"remove-orphan-components", RemoveOrphanComponents},
    {"remove-orphans", RemoveOrphans},
    {"reduce-rank", ReduceRank},
    {"apply-svd", ApplySvd},
    {"add-classes", AddClasses},
});

void ApplyEdit(Network& network, std::string_view line) {
  if (WithoutComment(line).empty()) return;
  ConfigLine edit(WithoutComment(line));
  const auto* directive = std::ranges::find(kDirectives, edit.keyword(), &Directive::first);
  Require(directive != kDirectives.end(), "there is no edit {}", Quote(edit.keyword()));
  WithContext(edit.keyword(), [&] {
    directive->second(network, edit);
    edit.RequireAllUsed();
  });
  ValidateNetwork(network, edit.keyword());
}

}  // namespace

void ApplyEditFile(Network& network, std::string_view name) {
  ForEachLine(name, [&](std::string_view line) { ApplyEdit(network, line); });
}

void ApplyEdits(Network& network, std::string_view edits) {
  for (const std::string_view line : Split(edits, '\n')) {
    for (const std::string_view edit : Split(line, ';')) ApplyEdit(network, edit);
  }
}

void SetDropoutProportion(Network& network, float proportion) {
  SetOptionOfMatching(network, "*", "dropout-proportion", proportion);
}

}  // namespace jebena
