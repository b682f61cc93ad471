// LSTM and GRU layers. Components and nodes come in Kaldi's order, so that a model made here can be
// averaged with one that Kaldi made from the same file.
#include <cmath>

#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

// The dims of a recurrent layer, and the parts that all of them are made of.
class Cell {
 public:
  enum class Projection { kWith, kWithout };

  Cell(Layer& layer, Projection projection) : layer_(layer), delay_(layer.Int("delay")) {
    Require(delay_ != 0, "delay cannot be 0");
    if (projection == Projection::kWithout) {
      dim = recurrent_dim = output_dim = layer.FindDim("cell-dim").value_or(layer.InDim());
      return;
    }
    dim = layer.Dim("cell-dim");
    recurrent_dim = layer.FindDim("recurrent-projection-dim").value_or(dim / 4);
    output_dim =
        recurrent_dim + layer.FindDim("non-recurrent-projection-dim").value_or(recurrent_dim);
    Require(recurrent_dim > 0 && output_dim <= dim,
            "the two projections have dim {} together; expected 2 to cell-dim={}", output_dim, dim);
  }

  [[nodiscard]] std::string Previous(std::string_view node) const {
    return fmt::format("IfDefined(Offset({}, {}))", node, delay_);
  }
  [[nodiscard]] std::string InputAnd(std::string_view state) const {
    return fmt::format("Append({}, {})", layer_.in(), Previous(state));
  }

  void DefineAffine(std::string_view name, int from, int to) const {
    layer_.Define(
        name, "NaturalGradientAffine", to,
        fmt::format("input-dim={} output-dim={} ng-affine-options l2-regularize", from, to));
  }
  // It reads the input and the recurrent state.
  void DefineGate(std::string_view name, int to) const {
    DefineAffine(name, layer_.InDim() + recurrent_dim, to);
  }
  void DefineStep(std::string_view name, std::string_view type, int step_dim,
                  std::string_view options) const {
    layer_.Define(name, type, step_dim, fmt::format("dim={} {}", step_dim, options));
  }
  void DefineNonlinearities(std::string_view type,
                            std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      DefineStep(name, type, dim, "self-repair-scale=$self-repair-scale-nonlinearity");
    }
  }
  void DefineProducts(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      layer_.Define(name, "ElementwiseProduct", dim,
                    fmt::format("input-dim={} output-dim={}", 2 * dim, dim));
    }
  }
  void DefinePeephole(std::string_view name, std::string_view more_options) const {
    const std::string given = layer_.ForComponent("ng-per-element-scale-options");
    const bool sets_start = given.find("param-mean") != std::string::npos ||
                            given.find("param-stddev") != std::string::npos;
    DefineStep(name, "NaturalGradientPerElementScale", dim,
               fmt::format("ng-per-element-scale-options {} {}",
                           sets_start ? "" : "param-mean=0 param-stddev=1", more_options));
  }
  void DefineTruncation(std::string_view name, int step_dim) const {
    const double interval = std::abs(static_cast<double>(delay_));
    const double decay_time = layer_.Has("decay-time") ? layer_.Number("decay-time") : -1;
    Require(decay_time < 0 || decay_time > interval,
            "decay-time={} must exceed the delay of {} frames", decay_time, interval);
    DefineStep(name, "BackpropTruncation", step_dim,
               fmt::format("clipping-threshold zeroing-threshold zeroing-interval "
                           "recurrence-interval={} scale={}",
                           interval, decay_time < 0 ? 1 : 1 - interval / decay_time));
  }
  void DefineDropout() const {
    if (layer_.HasDropout())
      DefineStep("@.dropout", "Dropout", dim, "dropout-proportion dropout-per-frame");
  }

  // Makes the node @.GATE_t, through `predrop` and the shared dropout if there is one.
  void ApplyGate(std::string_view gate, std::string_view predrop, std::string_view input) const {
    const std::string node = fmt::format("@.{}_t", gate);
    layer_.Apply(layer_.HasDropout() ? predrop : node, fmt::format("@.{}", gate), input);
    if (layer_.HasDropout()) layer_.Apply(node, "@.dropout", predrop);
  }

  // The gates z and o of a GRU. In the two patterns, {} stands for the gate's name.
  void ApplyGruGates(std::string_view affine, std::string_view predrop) const {
    for (const std::string_view gate : {"z", "o"}) {
      const std::string pre = fmt::format("@.{}_t_pre", gate);
      layer_.Apply(pre, fmt::format(fmt::runtime(affine), gate), InputAnd("@.s_t"));
      ApplyGate(gate, fmt::format(fmt::runtime(predrop), gate), pre);
    }
  }

  // Makes `node` the result, or its batch-norm if the type ends with that step.
  void Finish(std::string_view node) const {
    layer_.Read(node);
    if (layer_.Steps().back() == "batchnorm")
      layer_.Step(fmt::format("{}_batchnorm", node), "BatchNorm");
  }

  int dim = 0;
  int recurrent_dim = 0;
  int output_dim = 0;  // It starts with the recurrent part.

 private:
  Layer& layer_;
  int delay_;
};

void DefineFusedLstm(Layer& layer, const Cell& cell) {
  layer.Define("@.lstm_nonlin", "LstmNonlinearity", 2 * cell.dim,
               fmt::format("cell-dim={} use-dropout={} lstm-nonlinearity-options l2-regularize",
                           cell.dim, layer.HasDropout()));
}

// From the node `gates` to the output m, and the states c_trunc and m_trunc.
void AddFusedLstmCell(Layer& layer, const Cell& cell, std::string_view gates) {
  DefineFusedLstm(layer, cell);
  cell.DefineTruncation("@.cm_trunc", 2 * cell.dim);
  layer.Apply("@.lstm_nonlin", "@.lstm_nonlin",
              fmt::format("Append({}, {})", gates, cell.Previous("@.c_trunc")));
  layer.Range("@.m", "@.lstm_nonlin", cell.dim, cell.dim);
  layer.Apply("@.cm_trunc", "@.cm_trunc", "@.lstm_nonlin");
  layer.Range("@.c_trunc", "@.cm_trunc", 0, cell.dim);
  layer.Range("@.m_trunc", "@.cm_trunc", cell.dim, cell.dim);
}

void FastLstm(Layer& layer) {
  const Cell cell(layer, Cell::Projection::kWithout);
  cell.DefineGate("@.W_all", 4 * cell.dim);
  layer.Apply("@.W_all", "@.W_all", cell.InputAnd("@.m_trunc"));
  AddFusedLstmCell(layer, cell, "@.W_all");
  cell.Finish("@.m");
}

// The matrix of the gates is a product of two, of which the first is semi-orthogonal.
void Lstmb(Layer& layer) {
  const Cell cell(layer, Cell::Projection::kWithout);
  const int bottleneck = layer.Dim("bottleneck-dim");
  layer.Define("@.W_all_a", "Linear", bottleneck,
               fmt::format("input-dim={} output-dim={} ng-affine-options orthonormal-constraint",
                           layer.InDim() + cell.dim, bottleneck));
  layer.Apply("@.W_all_a", "@.W_all_a",
              cell.InputAnd(fmt::format("Scale({}, @.m_trunc)", layer.Number("self-scale"))));
  layer.Map("@.W_all_b", "Linear", int64_t{4} * cell.dim, "ng-affine-options l2-regularize");
  layer.Step("@.W_all_b_so", "ScaleAndOffset", "max-change=0.75");
  AddFusedLstmCell(layer, cell, "@.W_all_b_so");
  layer.Read("@.m");
  layer.Step("@.m_batchnorm", "BatchNorm");
}

void FastLstmp(Layer& layer) {
  const Cell cell(layer, Cell::Projection::kWith);
  const bool drops = layer.HasDropout();
  cell.DefineGate("@.W_all", 4 * cell.dim);
  DefineFusedLstm(layer, cell);
  cell.DefineTruncation("@.cr_trunc", cell.dim + cell.recurrent_dim);
  if (drops) layer.Define("@.dropout_mask", "DropoutMask", 3, "output-dim=3 dropout-proportion");
  cell.DefineAffine("@.W_rp", cell.dim, cell.output_dim);

  layer.Apply("@.W_all", "@.W_all", cell.InputAnd("@.r_trunc"));
  // A node must have an input, and this one is never read.
  if (drops) layer.Apply("@.dropout_mask", "@.dropout_mask", "@.dropout_mask");
  layer.Apply("@.lstm_nonlin", "@.lstm_nonlin",
              fmt::format("Append(@.W_all, {}{})", cell.Previous("@.c_trunc"),
                          drops ? ", @.dropout_mask" : ""));
  layer.Range("@.c", "@.lstm_nonlin", 0, cell.dim);
  layer.Range("@.m", "@.lstm_nonlin", cell.dim, cell.dim);
  layer.Apply("@.rp", "@.W_rp", "@.m");
  layer.Range("@.r", "@.rp", 0, cell.recurrent_dim);
  layer.Apply("@.cr_trunc", "@.cr_trunc", "Append(@.c, @.r)");
  layer.Range("@.c_trunc", "@.cr_trunc", 0, cell.dim);
  layer.Range("@.r_trunc", "@.cr_trunc", cell.dim, cell.recurrent_dim);
  cell.Finish("@.rp");
}

// An LSTM of elementary components, up to its output m_t. It reads the state r_t.
void AddLstmCell(Layer& layer, const Cell& cell) {
  for (const char gate : {'i', 'f', 'o'}) {
    cell.DefineGate(fmt::format("@.W_{}.xr", gate), cell.dim);
    cell.DefinePeephole(fmt::format("@.w_{}.c", gate), "l2-regularize");
  }
  cell.DefineGate("@.W_c.xr", cell.dim);
  cell.DefineNonlinearities("Sigmoid", {"@.i", "@.f", "@.o"});
  cell.DefineNonlinearities("Tanh", {"@.g", "@.h"});
  cell.DefineDropout();
  cell.DefineProducts({"@.c1", "@.c2", "@.m"});
  cell.DefineTruncation("@.c", cell.dim);

  layer.Apply("@.c_t", "@.c", "Sum(@.c1_t, @.c2_t)");
  for (const std::string_view gate : {"i", "f", "o"}) {
    layer.Apply(fmt::format("@.{}1_t", gate), fmt::format("@.W_{}.xr", gate),
                cell.InputAnd("@.r_t"));
    layer.Apply(fmt::format("@.{}2_t", gate), fmt::format("@.w_{}.c", gate),
                gate == "o" ? "@.c_t" : cell.Previous("@.c_t"));
    cell.ApplyGate(gate, fmt::format("@.{}_t_predrop", gate),
                   fmt::format("Sum(@.{0}1_t, @.{0}2_t)", gate));
  }
  layer.Apply("@.h_t", "@.h", "@.c_t");
  layer.Apply("@.g1_t", "@.W_c.xr", cell.InputAnd("@.r_t"));
  layer.Apply("@.g_t", "@.g", "@.g1_t");
  layer.Apply("@.c1_t", "@.c1", fmt::format("Append(@.f_t, {})", cell.Previous("@.c_t")));
  layer.Apply("@.c2_t", "@.c2", "Append(@.i_t, @.g_t)");
  layer.Apply("@.m_t", "@.m", "Append(@.o_t, @.h_t)");
}

void Lstm(Layer& layer) {
  const Cell cell(layer, Cell::Projection::kWithout);
  AddLstmCell(layer, cell);
  cell.DefineTruncation("@.r", cell.dim);
  layer.Apply("@.r_t", "@.r", "@.m_t");
  cell.Finish("@.m_t");
}

void Lstmp(Layer& layer) {
  const Cell cell(layer, Cell::Projection::kWith);
  AddLstmCell(layer, cell);
  cell.DefineAffine("@.W_rp.m", cell.dim, cell.output_dim);
  cell.DefineTruncation("@.r", cell.recurrent_dim);
  layer.Apply("@.rp_t", "@.W_rp.m", "@.m_t");
  layer.Range("@.r_t_preclip", "@.rp_t", 0, cell.recurrent_dim);
  layer.Apply("@.r_t", "@.r", "@.r_t_preclip");
  cell.Finish("@.rp_t");
}

// A projected GRU with an output gate in place of the reset gate, and a normalised state.
void NormOpgru(Layer& layer) {
  const Cell cell(layer, Cell::Projection::kWith);
  cell.DefineGate("@.W_z.xs_z", cell.dim);
  cell.DefineGate("@.W_z.xs_o", cell.dim);
  cell.DefineAffine("@.W_h.UW", layer.InDim(), cell.dim);
  cell.DefinePeephole("@.W_h.UW_elementwise", "");
  cell.DefineNonlinearities("Sigmoid", {"@.z", "@.o"});
  cell.DefineNonlinearities("Tanh", {"@.h"});
  cell.DefineProducts({"@.o1", "@.y1", "@.y2"});
  cell.DefineStep("@.y", "NoOp", cell.dim, "");
  cell.DefineDropout();
  cell.DefineAffine("@.W_s.ys", cell.dim, cell.output_dim);
  cell.DefineTruncation("@.s_r", cell.recurrent_dim);
  cell.DefineStep("@.batchnorm", "BatchNorm", cell.output_dim, "");
  cell.DefineStep("@.renorm", "Normalize", cell.recurrent_dim, "");

  cell.ApplyGruGates("@.W_z.xs_{}", "@.{}_predrop_t");
  layer.Apply("@.h_t_pre", "@.W_h.UW", layer.in());
  layer.Apply("@.h_t_pre2", "@.W_h.UW_elementwise", cell.Previous("@.y_t"));
  layer.Apply("@.h_t", "@.h", "Sum(@.h_t_pre, @.h_t_pre2)");
  layer.Apply("@.y1_t", "@.y1",
              fmt::format("Append(@.h_t, Sum(Scale(-1, @.z_t), Const(1, {})))", cell.dim));
  layer.Apply("@.y2_t", "@.y2", fmt::format("Append({}, @.z_t)", cell.Previous("@.y_t")));
  layer.Apply("@.y_t", "@.y", "Sum(@.y1_t, @.y2_t)");
  layer.Apply("@.y_o_t", "@.o1", "Append(@.o_t, @.y_t)");
  layer.Apply("@.sn_nobatchnorm_t", "@.W_s.ys", "@.y_o_t");
  layer.Apply("@.sn_t", "@.batchnorm", "@.sn_nobatchnorm_t");
  layer.Range("@.s_t_preclip", "@.sn_nobatchnorm_t", 0, cell.recurrent_dim);
  layer.Apply("@.s_t_preclip_renorm", "@.renorm", "@.s_t_preclip");
  layer.Apply("@.s_t", "@.s_r", "@.s_t_preclip_renorm");
  cell.Finish("@.sn_t");
}

// The same cell, with the tanh and the update gate's mixture fused into one component.
void FastNormOpgru(Layer& layer) {
  const Cell cell(layer, Cell::Projection::kWith);
  cell.DefineGate("@.W_z.xs", cell.dim);
  cell.DefineGate("@.W_o.xs", cell.dim);
  cell.DefineAffine("@.W_hpart.x", layer.InDim(), cell.dim);
  cell.DefineNonlinearities("Sigmoid", {"@.z", "@.o"});
  cell.DefineDropout();
  layer.Define("@.gru_nonlin", "OutputGruNonlinearity", 2 * cell.dim,
               fmt::format("cell-dim={} gru-nonlinearity-options", cell.dim));
  cell.DefineProducts({"@.cdoto"});
  cell.DefineAffine("@.W_y.cdoto", cell.dim, cell.output_dim);
  cell.DefineStep("@.renorm", "Normalize", cell.recurrent_dim, "");
  cell.DefineTruncation("@.s_r", cell.recurrent_dim);
  cell.DefineStep("@.batchnorm", "BatchNorm", cell.output_dim, "");

  cell.ApplyGruGates("@.W_{}.xs", "@.{}_t_predrop");
  layer.Apply("@.hpart_t", "@.W_hpart.x", layer.in());
  layer.Apply("@.gru_nonlin_t", "@.gru_nonlin",
              fmt::format("Append(@.z_t, @.hpart_t, {})", cell.Previous("@.c_t")));
  layer.Range("@.c_t", "@.gru_nonlin_t", cell.dim, cell.dim);
  layer.Apply("@.cdoto", "@.cdoto", "Append(@.c_t, @.o_t)");
  layer.Apply("@.y_t_tmp", "@.W_y.cdoto", "@.cdoto");
  layer.Range("@.s_t_pre", "@.y_t_tmp", 0, cell.recurrent_dim);
  layer.Apply("@.s_t_renorm", "@.renorm", "@.s_t_pre");
  layer.Apply("@.s_t", "@.s_r", "@.s_t_renorm");
  layer.Apply("@.y_t", "@.batchnorm", "@.y_t_tmp");
}

}  // namespace

std::vector<LayerType> RecurrentLayers() {
  const std::string common =
      "delay=-1 l2-regularize=0 clipping-threshold=30 zeroing-threshold=15 zeroing-interval=20 ";
  const std::string plain = "cell-dim " + common;
  const std::string projected =
      "cell-dim! recurrent-projection-dim non-recurrent-projection-dim dropout-proportion=-1 " +
      common;
  const std::string fused =
      "ng-affine-options=max-change=1.5 lstm-nonlinearity-options=max-change=0.75";
  const std::string elementary =
      "ng-affine-options=max-change=0.75 ng-per-element-scale-options=max-change=0.75 "
      "self-repair-scale-nonlinearity=1e-05";
  return {
      {"fast-lstm-layer fast-lstm-batchnorm-layer",
       "An LSTM with peepholes, in two components. A positive delay runs backward in time. With "
       "decay-time, the state decays by |delay| / decay-time at each step.",
       plain + "decay-time=-1 " + fused, FastLstm},
      {"fast-lstmp-layer fast-lstmp-batchnorm-layer",
       "A fast-lstm-layer with two projections. The result has both, and only the recurrent one "
       "feeds back. That is a quarter of cell-dim by default, and the other is as large.",
       projected + "decay-time=-1 " + fused, FastLstmp},
      {"lstmb-layer",
       "A fast-lstm-batchnorm-layer whose gates come through a semi-orthogonal bottleneck, and a "
       "trained scale and offset. self-scale scales the output that feeds back. Its inner names "
       "have not been compared with Kaldi's.",
       plain + "bottleneck-dim! orthonormal-constraint=1 self-scale=1 decay-time=-1 " + fused,
       Lstmb},
      {"lstm-layer",
       "As fast-lstm-layer, but of elementary components, as in older recipes; slower.",
       plain + "decay-time=-1 " + elementary, Lstm},
      {"lstmp-layer lstmp-batchnorm-layer",
       "As fast-lstmp-layer, but of elementary components; slower.",
       projected + "decay-time=-1 dropout-per-frame=false " + elementary, Lstmp},
      {"norm-opgru-layer", "A projected GRU with an output gate, and batch-norm.",
       projected + "dropout-per-frame=true " + elementary, NormOpgru},
      {"fast-norm-opgru-layer",
       "As norm-opgru-layer, in fewer components; ng-per-element-scale-options is ignored. Its "
       "inner names have not been compared with Kaldi's.",
       projected + "dropout-per-frame=false gru-nonlinearity-options=max-change=0.75 " + elementary,
       FastNormOpgru},
  };
}

}  // namespace jebena::xconfig
