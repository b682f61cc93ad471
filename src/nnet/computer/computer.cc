#include "nnet/computer/computer.h"

#include <algorithm>

#include "base/random.h"
#include "base/text.h"
#include "cudamatrix/capture-scope.h"
#include "cudamatrix/profile-range.h"
#include "cudamatrix/strand.h"

namespace jebena {

Computer::Computer(const DeviceNetwork& network, Backend& backend)
    : network_(network),
      backend_(backend),
      plans_({backend, network.precision()}, network.flow()),
      arena_(backend_) {
  for (int v = 0; v < network.flow().size(); ++v) {
    // By name, so that a node keeps its random numbers whatever else the network holds.
    stream_numbers_.push_back(DeriveSeed(0, network.flow()[v].name));
    forward_names_.push_back(network.flow()[v].name + " forward");
    backward_names_.push_back(network.flow()[v].name + " backward");
  }
}

void Computer::Prepare(const Request& request) {
  plans_.Prepare(request);
  arena_.Reserve(current().plan().arena_bytes * current().sequences());
  for (const int output : current().plan().sparse_derivs) {
    if (!sparse_derivs_[output])
      sparse_derivs_[output] = std::make_unique<CuSparseMatrix>(backend_);
  }
}

void Computer::SetInput(int input, const Matrix& values) {
  const Computation::Port& port = current().inputs()[input];
  const Vertex& vertex = network_.flow()[port.vertex];
  JEBENA_CHECK(values.rows() == Size(port.rows));
  if (values.cols() != vertex.dim && values.rows() > 0) {
    throw Error("{} has dim {}, but the network takes dim {}", Quote(vertex.name), values.cols(),
                vertex.dim);
  }
  // Rows that no sequence supplies keep old values here; the plan zeroes them as padded.
  const CuSubMatrix target = Resolve(current().plan().values[port.vertex]);
  staging_.resize(Area(target));
  for (int row = 0; row < values.rows(); ++row) {
    if (port.rows[row] == Computation::kUnused) continue;
    std::copy_n(values.Row(row).begin(), vertex.dim,
                staging_.begin() + ptrdiff_t{port.rows[row]} * vertex.dim);
  }
  backend_.Upload(target, staging_);
}

OutputRows Computer::Output(int output) const {
  const Computation::Port& port = current().outputs()[output];
  const Plan& plan = current().plan();
  const bool is_sparse = std::ranges::count(plan.sparse_derivs, port.vertex) > 0;
  return {Resolve(plan.values[port.vertex]), Resolve(plan.derivs[port.vertex]), port.rows,
          is_sparse ? sparse_derivs_.at(port.vertex).get() : nullptr};
}

Matrix Computer::DownloadOutput(int output) const {
  const OutputRows result = Output(output);
  Matrix planned = Download(backend_, result.values);
  if (planned.rows() == Size(result.rows) && !result.HasMaskedRows() &&
      std::is_sorted(result.rows.begin(), result.rows.end())) {
    return planned;
  }
  Matrix ordered(Size(result.rows), network_.flow()[current().outputs()[output].vertex].dim);
  for (int row = 0; row < ordered.rows(); ++row) {
    if (result.rows[row] == OutputRows::kMasked) continue;
    std::copy_n(planned.Row(result.rows[row]).begin(), planned.cols(), ordered.Row(row).begin());
  }
  return ordered;
}

void Computer::Forward(const RunOptions& options) {
  const ProfileRange range(backend_, "forward");
  const CaptureScope capture(backend_);
  options_ = options;
  current().flags().Expand();
  RunSteps(Step::Direction::kForward);
}

void Computer::Backward(Gradient& gradient) {
  JEBENA_CHECK(current().request().with_gradient);
  const ProfileRange range(backend_, "backward");
  const CaptureScope capture(backend_);
  gradient_ = &gradient;
  PrepareBackward();
  RunSteps(Step::Direction::kBackward);
}

void Computer::PrepareBackward() {
  const StrandScope strands(backend_);
  for (const Step& step : current().plan().steps) {
    const auto* gradient = std::get_if<step::Gradient>(&step.action);
    if (gradient != nullptr && gradient->is_summed) {
      CuMatrix& sums = gradient_sums_.try_emplace(step.vertex, backend_).first->second;
      const int size = network_.flow()[step.vertex].component->GetTraits().gradient_sums;
      backend_.Run(op::Fill(sums.Resize(1, size)));
    }
    const auto* action = std::get_if<step::Backward>(&step.action);
    if (action == nullptr) continue;
    const int vertex = action->relu.value_or(step.vertex);
    const Component& component = *network_.flow()[vertex].component;
    if (component.GetTraits().prepares_backward)
      component.PrepareBackward(PassWithoutViews(vertex, action->out_deriv));
  }
}

void Computer::RunSteps(Step::Direction direction) {
  const StrandScope strands(backend_);
  copies_.clear();
  const auto& names = direction == Step::Direction::kForward ? forward_names_ : backward_names_;
  for (const Step& step : current().plan().steps) {
    if (step.direction != direction || std::holds_alternative<step::Caller>(step.action)) continue;
    const ProfileRange range(backend_, names[step.vertex].c_str());
    tile_lists_in_use_ = 0;
    std::visit([&](const auto& action) { Run(step, action); }, step.action);
    if (backend_.profiler() != nullptr) RunCopies();
  }
  RunCopies();
}

void Computer::RunCopies() {
  if (!copies_.empty()) backend_.Run(op::Copies{copies_});
  copies_.clear();
}

void Computer::Run(const Step& /*step*/, const step::Fill& action) {
  copies_.push_back({Resolve(action.out), action.value});
}

void Computer::Run(const Step& /*step*/, const step::Copy& action) {
  copies_.push_back({Resolve(action.out), Resolve(action.in), action.mode, action.scale});
}

void Computer::Run(const Step& step, const step::GatherRows& action) {
  RunCopies();
  const auto direction = action.rematerializes ? Step::Direction::kForward : step.direction;
  backend_.Run(op::SparseGemm{Resolve(action.out), Resolve(action.gather, direction),
                              Resolve(action.in), action.mode});
}

void Computer::Run(const Step& step, const step::ZeroPaddedRows& action) {
  const CuSubMatrix flags =
      current().flags().Of(step.vertex, action.out.first_slot, action.out.slots).flags;
  if (flags.empty()) return;
  RunCopies();
  backend_.Run(op::ZeroRows{Resolve(action.out), flags});
}

// A GPU computes the whole bucket, since its CUDA graphs replay only if the shapes repeat.
int Computer::SlotsToMultiply(int vertex, int first_slot, int slots) const {
  if (backend_.IsAsynchronous() || !network_.flow()[vertex].TakesTiles()) return slots;
  return current().flags().SlotsInUse(vertex, first_slot, slots);
}

void Computer::Run(const Step& step, step::Forward action) {
  if (const auto scale = network_.flow()[step.vertex].component->GetTraits().copies_forward)
    return Run(step, step::Copy{action.out, action.in.front().view, *scale, WriteMode::kOverwrite});
  RunCopies();
  if (const int slots = SlotsToMultiply(step.vertex, action.out.first_slot, action.out.slots);
      slots < action.out.slots) {
    action.in = Clipped(action.in, {0, slots});
    action.out = action.out.Slots(0, slots);  // The rest is padded, and a later step zeroes it.
  }
  const bool store_statistics = options_.store_statistics && !action.rematerializes;
  ForwardPass pass{MakePass(step.vertex, action, action.out), store_statistics, action.mode};
  pass.fusion = {.applies_relu = action.applies_relu,
                 .input_needs_relu = action.relu.has_value(),
                 .bypass = Resolve(action.bypass),
                 .bypass_scale = action.bypass_scale,
                 .rematerializes = action.rematerializes};
  // All that is left of a ReLU's own pass is its statistics.
  for (const auto& vertex : {action.dropout, store_statistics ? action.relu : std::nullopt}) {
    if (!vertex) continue;
    network_.flow()[*vertex].component->ForwardFused(PassWithoutViews(*vertex, action.out),
                                                     pass.fusion);
  }
  network_.flow()[step.vertex].component->Forward(pass);
}

void Computer::Run(const Step& step, step::Backward action) {
  const Component& component = *network_.flow()[step.vertex].component;
  View& deriv = action.out_deriv;
  if (const int slots = SlotsToMultiply(step.vertex, deriv.first_slot, deriv.slots);
      slots < deriv.slots) {
    for (const Tile& rest : Clipped(action.in_deriv, {slots, deriv.slots - slots})) {
      if (rest.mode == WriteMode::kOverwrite) copies_.push_back({Resolve(rest.view)});
    }
    action.in_deriv = Clipped(action.in_deriv, {0, slots});
    deriv = deriv.Slots(0, slots);
  }
  if (component.GetTraits().fusion != FusionRole::kGemm) RunCopies();
  BackwardPass pass{MakePass(step.vertex, action, action.out_deriv), Resolve(action.in_deriv),
                    Resolve(action.out_deriv), Resolve(action.window, Step::Direction::kBackward)};
  pass.fusion.input_needs_relu = action.input_needs_relu;
  pass.fusion.start = {copies_};
  if (action.sparse_deriv)
    pass.fusion.sparse_deriv = sparse_derivs_.at(*action.sparse_deriv)->view();
  if (action.sums_gradient) pass.fusion.gradient_sums = gradient_sums_.at(step.vertex).view();
  for (const std::optional<int>& vertex : {action.dropout, action.relu}) {
    if (!vertex) continue;
    network_.flow()[*vertex].component->BackwardFused(PassWithoutViews(*vertex, action.out_deriv),
                                                      pass.fusion);
  }
  component.Backward(pass);
  copies_.clear();
}

void Computer::Run(const Step& step, const step::Gradient& action) {
  RunCopies();
  calls_.clear();
  for (const step::Gradient::Call& call : action.calls) {
    const bool is_filler = call.out_deriv.empty() && !action.is_summed;
    const int slots =
        is_filler ? call.slots : SlotsToMultiply(call.vertex, call.first_slot, call.slots);
    const int rows = slots * current().sequences();
    calls_.push_back(
        {rows,
         is_filler ? ValidRows{rows} : current().flags().Of(call.vertex, call.first_slot, slots),
         Resolve(Clipped(call.in, {0, slots})), Resolve(call.out),
         Resolve(call.out_deriv.empty() ? View() : call.out_deriv.Slots(0, slots))});
  }
  const Component& component = *network_.flow()[step.vertex].component;
  component.AddGradient(
      {.backend = backend_,
       .model = network_.tensors(),
       .gradient = gradient_->tensors(),
       .calls = calls_,
       .seed = DeriveSeed(options_.seed, stream_numbers_[step.vertex]),
       .preconditioners = component.update()->is_gradient ? nullptr : gradient_->preconditioners(),
       .precision = network_.precision(),
       .sequences = current().sequences(),
       .sums = action.is_summed ? gradient_sums_.at(step.vertex).view() : CuSubMatrix()});
}

template <class Action>
Pass Computer::MakePass(int vertex, const Action& action, const View& rows) {
  Pass pass = PassWithoutViews(vertex, rows);
  pass.in_tiles = Resolve(action.in);
  pass.out = Resolve(action.out);
  pass.window = Resolve(action.window, Step::Direction::kForward);
  return pass;
}

Pass Computer::PassWithoutViews(int vertex, const View& rows) {
  const uint64_t seed = DeriveSeed(options_.seed, stream_numbers_[vertex]);
  return {.backend = backend_,
          .model = network_.tensors(),
          .slots = current().plan().layouts[vertex].slots().subspan(rows.first_slot, rows.slots),
          .sequences = current().sequences(),
          .valid = current().flags().Of(vertex, rows.first_slot, rows.slots),
          .seed = rows.first_slot == 0 ? seed : DeriveSeed(seed, rows.first_slot),
          .is_first_minibatch = options_.is_first_minibatch,
          .memo = memos_.try_emplace({vertex, rows.first_slot}, backend_).first->second,
          .precision = network_.precision()};
}

CuSparseView Computer::Resolve(std::optional<int> gather, Step::Direction direction) const {
  return gather ? current().GatherMatrix(*gather, direction) : CuSparseView();
}

CuSubMatrix Computer::Resolve(const View& view) const {
  if (view.empty()) return {};
  const PlanMatrix& matrix = current().plan().matrices[view.matrix];
  const int n = current().sequences();
  return CuSubMatrix(arena_.get(), matrix.offset * n / SizeOf(matrix.type), matrix.slots * n,
                     matrix.cols, matrix.stride, matrix.type)
      .Rows((view.first_slot + view.shift) * n, view.slots * n)
      .Cols(view.first_col, view.cols);
}

CuTiledMatrix Computer::Resolve(const std::vector<Tile>& tiles) {
  if (tile_lists_in_use_ == tile_lists_.size()) tile_lists_.emplace_back();
  std::vector<CuTile>& list = tile_lists_[tile_lists_in_use_++];
  list.clear();
  for (const Tile& tile : tiles) {
    list.push_back(
        {Resolve(tile.view), tile.first_slot * current().sequences(), tile.first_col, tile.mode});
  }
  return list;
}

}  // namespace jebena
