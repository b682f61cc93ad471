// Every type of layer, in a small network.
#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace jebena::xconfig {

// By the first name of each type: options for a layer on an input of dim 12, with all of its
// optional parts.
inline const std::map<std::string_view, std::string_view> kExamples = {
    {"input", "dim=3"},
    {"output", ""},
    {"output-layer", "dim=9 bottleneck-dim=4"},
    {"margin-softmax-layer", "dim=9"},
    {"linear-component", "dim=5"},
    {"affine-component", "dim=5"},
    {"affine-layer", ""},
    {"batchnorm-component", ""},
    {"renorm-component", ""},
    {"no-op-component", ""},
    {"scale-component", ""},
    {"offset-component", ""},
    {"dim-range-component", "dim=5"},
    {"channel-average-layer", "dim=4"},
    {"fixed-affine-layer", "affine-transform-file=lda.mat"},
    {"idct-layer", "affine-transform-file=idct.mat"},
    {"spec-augment-layer", ""},
    {"delta-layer", ""},
    {"combine-feature-maps-layer", "height=3 num-filters1=1 num-filters2=3"},
    {"relu-layer", "dim=9 bottleneck-dim=4"},
    {"tdnnf-layer", "dim=12 bottleneck-dim=4 dropout-proportion=0"},
    {"prefinal-layer", "big-dim=9 small-dim=4"},
    {"stats-layer", "config=mean+stddev+count(-6:1:3:9)"},
    {"attention-renorm-layer", "key-dim=3 value-dim=4 num-left-inputs=1 num-right-inputs=3"},
    {"transformer-layer", "dim=8 positions=relative max-distance=3 dropout-proportion=0"},
    {"conformer-layer", "num-heads=3 kernel-size=5 num-left-inputs=9 dropout-proportion=0"},
    {"layer-norm-layer", ""},
    {"conv-layer",
     "height-in=4 height-out=4 num-filters-out=5 height-offsets=-1,0,1 time-offsets=0,1"},
    {"res-block", "height=4 num-bottleneck-filters=1"},
    {"fast-lstm-layer", ""},
    {"fast-lstmp-layer", "cell-dim=16 dropout-proportion=0"},
    {"lstmb-layer", "bottleneck-dim=5"},
    {"lstm-layer", ""},
    {"lstmp-layer", "cell-dim=16 dropout-proportion=0"},
    {"norm-opgru-layer", "cell-dim=16 dropout-proportion=0"},
    {"fast-norm-opgru-layer", "cell-dim=16 dropout-proportion=0"},
    {"product-layer", "num-inputs=3"},
    {"max-layer", "num-inputs=3"},
    {"l2-norm-layer", ""},
    {"l2-normalize-layer", ""},
    {"transpose-layer", "num-rows=3"},
    {"columns-to-frames-layer", "num-frames=3"},
    {"pool-helper-layer", "height=3"},
    {"stop-gradient-layer", ""},
    {"mask-layer", "state=active"},
    {"global-pooling-layer", "p=3"},
    {"masked-lstm-layer", ""},
    {"blstm-layer", ""},
    {"vae-layer", "dim=3"},
};

inline std::vector<std::string> LinesAround(std::string_view type, std::string_view options) {
  const bool is_output = type.starts_with("output") || type == "margin-softmax-layer";
  return {"input name=input dim=12", fmt::format("{} name=a {}", type, options),
          fmt::format("output name=last input={}", is_output ? "input" : "a")};
}

}  // namespace jebena::xconfig
