// What holds for every registered type of layer.
#include "nnet/xconfig/xconfig.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "nnet/model/average.h"
#include "nnet/model/edit-options.h"
#include "nnet/model/raw-model.h"
#include "nnet/network/freezing.h"
#include "nnet/xconfig/layer-examples.h"
#include "nnet/xconfig/registry.h"
#include "support/scratch-folder.h"

namespace jebena::xconfig {
namespace {

Expansion Expand(std::string_view type, std::string_view options) {
  Config xconfig{"test"};
  for (const std::string& line : LinesAround(type, options)) {
    xconfig.statements.push_back({line, "test:1"});
  }
  return ExpandXconfig(xconfig, {});
}

// All that a layer gives, or its error.
std::string Outcome(std::string_view type, std::string_view options) try {
  const Expansion expansion = Expand(type, options);
  std::string text;
  for (const Config* config : {&expansion.final, &expansion.reference, &expansion.initial}) {
    for (const Statement& statement : config->statements) text += statement.text + '\n';
  }
  for (const Expansion::MatrixFile& file : expansion.matrices)
    text += std::to_string(file.values(1, 1));
  return text;
} catch (const Error& error) {
  return error.what();
}

std::string_view KeyOf(std::string_view option) {
  return option.substr(0, option.find_first_of("=!"));
}

std::string_view ExampleOf(const LayerType& type) {
  return kExamples.at(Words(type.names).front());
}

// The example, with another value for one option.
std::string Varied(const LayerType& type, std::string_view option) {
  const std::string_view value = option.ends_with("true")    ? "false"
                                 : option.ends_with("false") ? "true"
                                                             : "2";
  std::string options = fmt::format("{}={}", KeyOf(option), value);
  for (const std::string_view word : Words(ExampleOf(type))) {
    if (KeyOf(word) != KeyOf(option)) options += fmt::format(" {}", word);
  }
  return options;
}

TEST(EveryLayerType, BuildsANetwork) {
  for (const LayerType& type : LayerTypes()) {
    for (const std::string_view name : Words(type.names)) {
      SCOPED_TRACE(name);
      if (name == "idct-layer") continue;  // It needs its file; the programs' tests run it.
      Network network;
      EXPECT_NO_THROW(ApplyConfig(network, Expand(name, ExampleOf(type)).reference, 0));
    }
  }
}

TEST(EveryLayerType, ObeysEachOfItsOptions) {
  std::vector<std::string> without_effect;
  for (const LayerType& type : LayerTypes()) {
    const std::vector<std::string_view> names = Words(type.names);
    for (const std::string_view option : Words(type.options)) {
      if (std::none_of(names.begin(), names.end(), [&](std::string_view name) {
            return Outcome(name, Varied(type, option)) != Outcome(name, ExampleOf(type));
          })) {
        without_effect.push_back(fmt::format("{} {}", names.front(), KeyOf(option)));
      }
    }
  }
  // Kaldi accepts these and ignores them.
  EXPECT_THAT(without_effect,
              testing::ElementsAre("output dim", "affine-layer learning-rate-factor",
                                   "attention-renorm-layer dim",
                                   "attention-renorm-layer dropout-proportion",
                                   "fast-norm-opgru-layer ng-per-element-scale-options"));
}

TEST(EveryLayerType, StopsWithoutARequiredOption) {
  for (const LayerType& type : LayerTypes()) {
    for (const std::string_view option : Words(type.options)) {
      if (!option.ends_with('!')) continue;
      std::string others;
      for (const std::string_view word : Words(ExampleOf(type))) {
        if (KeyOf(word) != KeyOf(option)) others += fmt::format(" {}", word);
      }
      EXPECT_EQ(Outcome(Words(type.names).front(), others),
                fmt::format("test:1: layer \"a\": {}= is missing", KeyOf(option)));
    }
  }
}

// A network around each type of layer that can be frozen, by the type's name.
std::map<std::string_view, Network> FrozenNetworks() {
  std::map<std::string_view, Network> networks;
  for (const LayerType& type : LayerTypes()) {
    for (const std::string_view name : Words(type.names)) {
      if (!type.has_input || name == "idct-layer") continue;  // The latter needs its file.
      const std::string options = fmt::format("frozen=true {}", ExampleOf(type));
      ApplyConfig(networks[name], Expand(name, options).reference, 0);
    }
  }
  return networks;
}

TEST(EveryLayerType, HasNothingToTrainWhenFrozen) {
  for (const auto& [name, network] : FrozenNetworks()) {
    SCOPED_TRACE(name);
    for (const NamedComponent& named : network.components) {
      named.component->VisitFields([&](const Field& field) {
        if (field.option.starts_with("learning-rate") || field.option == "orthonormal-constraint" ||
            field.option == "test-mode") {
          EXPECT_EQ(ScalarOf(field), field.option == "test-mode" ? 1 : 0) << named.name;
        }
      });
    }
  }
}

TEST(EveryLayerType, KeepsItsBitsBetweenIterationsWhenFrozen) {
  const ScratchFolder folder;
  const std::string file = folder.Path("model");
  const auto store = [&](const Network& network) {
    WriteModel(file, network, Encoding::kBinary);
    return folder.Read("model");
  };
  const EditOptions edit{
      .learning_rate = 0.1, .scale = 0.9, .edits = "set-dropout-proportion proportion=0.3"};
  for (const auto& [name, frozen] : FrozenNetworks()) {
    const std::string before = store(frozen);
    Network network = AverageModels({file, file, file}, {0.3, 0.5, 0.9});
    edit.ApplyTo(network);
    ResumeBatchNormTraining(network);
    EXPECT_TRUE(store(network) == before) << name;
  }
}

}  // namespace
}  // namespace jebena::xconfig
