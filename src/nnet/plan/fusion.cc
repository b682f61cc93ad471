#include <utility>

#include "nnet/plan/lifetimes.h"
#include "nnet/plan/rewrites.h"

namespace jebena {
namespace {

class Fuser {
 public:
  Fuser(const Dataflow& flow, Plan& plan) : flow_(flow), plan_(plan), lives_(Lifetimes(plan)) {}

  void FuseAll(const PlanOptions& options) {
    while (next_ < Size(plan_.steps)) {
      if ((options.is_for_gpu || !FuseGemm()) && !FuseBatchNorm() && !FuseBatchNormBackward() &&
          !ShareOutput()) {
        fused_.push_back(plan_.steps[next_++]);
      }
    }
    for (Step& step : fused_) {
      auto* caller = std::get_if<step::Caller>(&step.action);
      for (size_t i = 0; caller != nullptr && i < caller->views.size(); ++i) {
        for (const auto& [output, source] : shared_) {
          if (caller->views[i] == output) caller->views[i] = source;
        }
      }
    }
    plan_.steps = std::move(fused_);
  }

 private:
  template <class Action>
  [[nodiscard]] const Action* At(int now, std::optional<FusionRole> role = std::nullopt) const {
    return ActionAt<Action>(flow_, plan_, now, role);
  }

  [[nodiscard]] int AfterZeroing(int now, const View& view) const {
    return ZeroesPaddedRows(plan_, now, view) ? now + 1 : now;
  }

  // Whether the step turns all of `from` into all of `to`, and nothing else needs the one or has
  // written the other.
  [[nodiscard]] bool Consumes(int now, const View& from, const View& read, const View& to) const {
    return read == from && IsWhole(plan_, from) && IsWhole(plan_, to) && to.slots == from.slots &&
           lives_[from.matrix].last == now && lives_[to.matrix].first == now;
  }

  // The forward step of that role, if it consumes `value`.
  [[nodiscard]] const step::Forward* Consumer(int now, FusionRole role, const View& value) const {
    const auto* forward = At<step::Forward>(now, role);
    return forward != nullptr && forward->in.size() == 1 &&
                   Consumes(now, value, forward->in.front().view, forward->out)
               ? forward
               : nullptr;
  }

  [[nodiscard]] const step::Backward* BackwardConsumer(int now, FusionRole role,
                                                       const View& deriv) const {
    const auto* backward = At<step::Backward>(now, role);
    return backward != nullptr &&
                   Consumes(now, deriv, backward->out_deriv, backward->in_deriv.front().view)
               ? backward
               : nullptr;
  }

  void Emit(int like, Step::Action action) {
    fused_.push_back({plan_.steps[like].vertex, plan_.steps[like].direction, std::move(action)});
  }

  // The ReLU keeps its step, for its statistics.
  bool FuseGemm() {
    const auto* gemm = At<step::Forward>(next_, FusionRole::kGemm);
    if (gemm == nullptr || lives_[gemm->out.matrix].first != next_) return false;
    const int then = AfterZeroing(next_ + 1, gemm->out);
    const auto* relu = Consumer(then, FusionRole::kRelu, gemm->out);
    if (relu == nullptr) return false;
    const View out = relu->out;
    Emit(next_,
         step::Forward{.in = gemm->in, .out = out, .mode = gemm->mode, .applies_relu = true});
    if (then > next_ + 1) Emit(next_ + 1, step::ZeroPaddedRows{out});
    Emit(then, step::Forward{.in = {{out}}, .out = out, .applies_relu = true});
    next_ = then + 1;
    return true;
  }

  bool FuseBatchNorm() {
    const auto* batch_norm = At<step::Forward>(next_, FusionRole::kBatchNorm);
    if (batch_norm == nullptr || !IsWhole(plan_, batch_norm->out)) return false;
    step::Forward fused = *batch_norm;
    int last = next_;
    const auto then = [&] { return AfterZeroing(last + 1, fused.out); };
    if (const auto* dropout = Consumer(then(), FusionRole::kDropout, fused.out)) {
      last = then();
      fused.dropout = plan_.steps[last].vertex;
      fused.out = dropout->out;
    }
    last = FuseBypass(then(), fused).value_or(last);
    if (const auto* name = Consumer(then(), FusionRole::kIdentity, fused.out)) {
      last = then();
      fused.out = name->out;
    }
    Emit(next_, std::move(fused));
    next_ = last + 1;
    return true;
  }

  // Of a sum that starts with this value and has one more term. Returns its last step.
  std::optional<int> FuseBypass(int now, step::Forward& fused) const {
    const auto* first = At<step::Copy>(now);
    if (first == nullptr || first->scale != 1 || !Consumes(now, fused.out, first->in, first->out)) {
      return std::nullopt;
    }
    std::vector<Tile> bypass;
    int covered = 0;
    while (const auto* term =
               covered < first->out.slots ? At<step::Copy>(now + 1 + Size(bypass)) : nullptr) {
      // The step may work in place, so it cannot read other rows of its input.
      if (term->out != first->out.Slots(covered, term->in.slots) ||
          term->mode != WriteMode::kAccumulate || term->scale != At<step::Copy>(now + 1)->scale ||
          term->in.matrix == fused.in.front().view.matrix) {
        return std::nullopt;
      }
      bypass.push_back({term->in, covered});
      covered += term->in.slots;
    }
    if (covered < first->out.slots) return std::nullopt;
    fused.out = first->out;
    fused.bypass_scale = At<step::Copy>(now + 1)->scale;
    fused.bypass = std::move(bypass);
    return now + Size(fused.bypass);
  }

  bool FuseBatchNormBackward() {
    const auto* dropout = At<step::Backward>(next_, FusionRole::kDropout);
    const View* between = dropout != nullptr ? &dropout->in_deriv.front().view : nullptr;
    if (between != nullptr && lives_[between->matrix].first != next_) return false;
    const int own = between != nullptr ? AfterZeroing(next_ + 1, *between) : next_;
    const auto* batch_norm = between != nullptr
                                 ? BackwardConsumer(own, FusionRole::kBatchNorm, *between)
                                 : At<step::Backward>(own, FusionRole::kBatchNorm);
    if (batch_norm == nullptr || batch_norm->in.empty()) return false;  // Or it is in test mode.

    step::Backward fused = *batch_norm;
    if (dropout != nullptr) {
      fused.out_deriv = dropout->out_deriv;
      fused.dropout = plan_.steps[next_].vertex;
    }
    next_ = own + 1;
    const View& deriv = batch_norm->in_deriv.front().view;
    const int then = AfterZeroing(next_, deriv);
    const auto* relu = BackwardConsumer(then, FusionRole::kRelu, deriv);
    if (relu != nullptr && lives_[deriv.matrix].first == own &&
        relu->out == fused.in.front().view) {
      fused.in_deriv = relu->in_deriv;
      fused.relu = plan_.steps[then].vertex;
      next_ = then + 1;
    }
    Emit(own, std::move(fused));
    return true;
  }

  // Without a gradient the arena does this, and the caller may then change the values.
  bool ShareOutput() {
    const int vertex = plan_.steps[next_].vertex;
    const auto* copy = At<step::Copy>(next_);
    if (copy == nullptr || !flow_.IsOutput(vertex) || plan_.derivs[vertex].empty() ||
        copy->scale != 1 || copy->out != plan_.values[vertex] || flow_[vertex].reads.size() != 1 ||
        AfterZeroing(next_ + 1, copy->out) != next_ + 1) {
      return false;
    }
    shared_.emplace_back(copy->out, copy->in);
    plan_.values[vertex] = copy->in;
    ++next_;
    return true;
  }

  const Dataflow& flow_;
  Plan& plan_;
  std::vector<Lifetime> lives_;
  int next_ = 0;
  std::vector<Step> fused_;
  std::vector<std::pair<View, View>> shared_;
};

}  // namespace

void Fuse(const Dataflow& flow, Plan& plan, const PlanOptions& options) {
  Fuser(flow, plan).FuseAll(options);
}

}  // namespace jebena
