// A TDNN-F of any size, and a minibatch for it.
#pragma once

#include <fmt/format.h>

#include <set>

#include "examples/example.h"
#include "speed/production-networks.h"
#include "support/networks.h"

namespace jebena {

struct Map {
  int inputs;
  int outputs;
  std::vector<int> offsets;
};

// One plain layer, two maps for each factorised one, and the output.
inline std::vector<Map> Maps(const Shape& shape) {
  std::vector<Map> maps = {{kFeatures, shape.dim, {-1, 0, 1}}};
  for (int layer = 2; layer <= shape.layers; ++layer) {
    const int stride = layer < 5 ? 1 : layer == 5 ? 0 : kSubsampling;
    const auto with = [](int t) {
      return t == 0 ? std::vector{0} : std::vector{std::min(t, 0), std::max(t, 0)};
    };
    maps.push_back({shape.dim, shape.bottleneck, with(-stride)});
    maps.push_back({shape.bottleneck, shape.dim, with(stride)});
  }
  maps.push_back({shape.dim, shape.outputs, {0}});
  return maps;
}

inline std::string TdnnfConfig(const std::vector<Map>& maps, std::string_view options) {
  std::string config = fmt::format("input-node name=input dim={}\n", kFeatures);
  std::string top = "input";
  int count = 0;
  const auto add = [&](std::string_view type, std::string_view settings) {
    config += fmt::format(
        "component name=c{0} type={1}Component {2}\n"
        "component-node name=c{0} component=c{0} input={3}\n",
        ++count, type, settings, top);
    top = fmt::format("c{}", count);
  };
  std::string bypass;
  for (int i = 0; i < Size(maps); ++i) {
    const Map& map = maps[i];
    const bool is_last = i + 1 == Size(maps);
    const bool narrows = i % 2 == 1 && !is_last;
    add("Tdnn", fmt::format("input-dim={} output-dim={} time-offsets={} max-change=0.75 "
                            "l2-regularize=0.01 {} {}",
                            map.inputs, map.outputs, fmt::join(map.offsets, ","), options,
                            narrows ? "use-bias=false orthonormal-constraint=-1" : ""));
    if (narrows || is_last) continue;
    const std::string dim = fmt::format("dim={}", map.outputs);
    add("RectifiedLinear", dim + " self-repair-scale=1e-5");
    add("BatchNorm", dim);
    add("GeneralDropout", dim + " dropout-proportion=0.1 continuous=true");
    if (!bypass.empty()) {
      top = fmt::format("Sum(Scale(0.66, {}), {})", bypass, top);
      add("NoOp", dim);
    }
    bypass = top;
  }
  add("LogSoftmax", fmt::format("dim={}", maps.back().outputs));
  return fmt::format("{}output-node name=output input={}\n", config, top);
}

struct Workload {
  Example example;
  double flops = 0;  // Of the layers' own products, on the frames that the outputs need.
};

inline Workload MakeWorkload(const Shape& shape, const std::vector<Map>& maps) {
  Workload work;
  std::set<int> times;
  for (int t = 0; t < shape.frames; t += kSubsampling) times.insert(t);
  for (int i = Size(maps) - 1; i >= 0; --i) {
    const int products = i == 0 ? 2 : 3;  // The input needs no derivative.
    work.flops += 2.0 * products * shape.sequences * Size(times) * maps[i].inputs *
                  Size(maps[i].offsets) * maps[i].outputs;
    for (const int t : std::exchange(times, {})) {
      for (const int offset : maps[i].offsets) times.insert(t + offset);
    }
  }
  Random random(1);
  const std::vector<int> lengths(shape.sequences, shape.frames);
  const std::vector<Index> inputs =
      Frames(lengths, -*times.begin(), *times.rbegin() + 1 - shape.frames);
  const std::vector<Index> outputs = Frames(lengths, 0, 0, kSubsampling);
  SparseMatrix labels(shape.outputs);
  while (labels.rows() < Size(outputs)) {
    labels.AppendRow({{{random.Integer(0, shape.outputs - 1), 1}}});
  }
  work.example = {{{"input", inputs, GeneralMatrix(RandomMatrix(random, Size(inputs), kFeatures))},
                   {"output", outputs, GeneralMatrix(labels)}}};
  return work;
}

}  // namespace jebena
