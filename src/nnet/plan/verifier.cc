#include "nnet/plan/verifier.h"

#include <algorithm>

#include "nnet/plan/arena.h"
#include "nnet/plan/lifetimes.h"
#include "nnet/plan/storage.h"

namespace jebena {
namespace {

// Walks through the steps, and keeps track of what each place of each matrix holds.
class Verifier {
 public:
  Verifier(const Dataflow& flow, const Plan& plan) : flow_(flow), plan_(plan) {
    for (const PlanMatrix& matrix : plan.matrices) places_.emplace_back(matrix.slots);
  }

  void CheckStep(const Step& step) {
    ForEachView(step, [&](const View& view) {
      const PlanMatrix& matrix = plan_.matrices.at(view.matrix);
      const int place = view.first_slot + view.shift;
      Require(place >= 0 && place + view.slots <= matrix.slots && view.first_col >= 0 &&
                  view.first_col + view.cols <= matrix.cols,
              "a view lies outside matrix {}", view.matrix);
      Require(matrix.type == ElementType::kFloat32 || AllowsBfloat16(flow_, step, view),
              "it does not take matrix {} in bf16", view.matrix);
    });
    vertex_ = step.vertex;
    std::visit([&](const auto& action) { Check(action); }, step.action);
  }

 private:
  // The columns of one slot that have been written, as ranges that do not touch.
  struct Place {
    int slot = -1;
    std::vector<std::pair<int, int>> ranges;
  };

  void Check(const step::Caller& caller) {
    // First the inputs; later each output's value and its derivative.
    for (size_t i = 0; i < caller.views.size(); ++i) {
      (has_inputs_ && i % 2 == 0) ? Read(caller.views[i]) : Write(caller.views[i]);
    }
    has_inputs_ = true;
  }
  void Check(const step::Fill& fill) { Write(fill.out); }
  void Check(const step::ZeroPaddedRows& zeroing) { Read(zeroing.out); }
  void Check(const step::Copy& copy) {
    RequireShape(copy.out, copy.in.slots, copy.in.cols);
    Read(copy.in);
    Write(copy.out, copy.mode);
  }
  void Check(const step::GatherRows& gather) {
    RequireShape(gather.out, gather.out.slots, gather.in.cols);
    ReadSome(gather.in);
    Write(gather.out, gather.mode);
  }
  void Check(const step::Forward& forward) {
    RequireShape(forward.out, forward.out.slots, flow_[vertex_].dim);
    ReadInput(forward.in, forward.out.slots, forward.window.has_value());
    ReadInput(forward.bypass, forward.out.slots, /*is_window=*/false);
    Write(forward.out, forward.mode);
  }
  void Check(const step::Backward& backward) {
    RequireShape(backward.out_deriv, backward.out_deriv.slots, flow_[vertex_].dim);
    ReadInput(backward.in, backward.out_deriv.slots, backward.window.has_value());
    Read(backward.out);
    Read(backward.out_deriv);
    for (const Tile& tile : backward.in_deriv) Write(tile.view, tile.mode);
  }
  void Check(const step::Gradient& gradient) {
    for (const step::Gradient::Call& call : gradient.calls) {
      ReadInput(call.in, call.slots, /*is_window=*/false);
      for (const View& view : {call.out, call.out_deriv}) {
        if (!view.empty()) RequireShape(view, call.slots, flow_[call.vertex].dim);
        Read(view);
      }
    }
  }

  static void RequireShape(const View& view, int slots, int cols) {
    Require(view.slots == slots && view.cols == cols, "a view is {} x {}, not {} x {}", view.slots,
            view.cols, slots, cols);
  }

  void ReadInput(const std::vector<Tile>& tiles, int slots, bool is_window) {
    for (const Tile& tile : tiles) {
      Require(is_window || tile.first_slot + tile.view.slots <= slots, "a tile has too many slots");
      is_window ? ReadSome(tile.view) : Read(tile.view);
    }
  }

  // A gather reads only the rows that it lists, and in a loop the others may be yet to come.
  void ReadSome(const View& view) {
    if (!flow_.GroupOf(vertex_).is_loop) Read(view);
  }

  void Read(const View& view) {
    for (int slot = view.first_slot; slot < view.first_slot + view.slots; ++slot) {
      const Place& place = places_[view.matrix][slot + view.shift];
      const auto covers = [&](const auto& range) {
        return range.first <= view.first_col && view.first_col + view.cols <= range.second;
      };
      Require(place.slot == slot && std::ranges::any_of(place.ranges, covers),
              "slot {} of matrix {} is read, but has not been written or is gone", slot,
              view.matrix);
    }
  }

  void Write(const View& view, WriteMode mode = WriteMode::kOverwrite) {
    if (mode == WriteMode::kAccumulate) return Read(view);
    for (int slot = view.first_slot; slot < view.first_slot + view.slots; ++slot) {
      Place& place = places_[view.matrix][slot + view.shift];
      if (place.slot != slot) place = {slot};
      std::pair joined(view.first_col, view.first_col + view.cols);
      std::erase_if(place.ranges, [&](const auto& range) {
        if (range.first > joined.second || range.second < joined.first) return false;
        joined = {std::min(joined.first, range.first), std::max(joined.second, range.second)};
        return true;
      });
      place.ranges.push_back(joined);
    }
  }

  const Dataflow& flow_;
  const Plan& plan_;
  std::vector<std::vector<Place>> places_;  // Per matrix.
  int vertex_ = 0;
  bool has_inputs_ = false;
};

// Two that are live together may be one and the same, in the step that turns one into the other.
void CheckArena(const Dataflow& flow, const Plan& plan) {
  const std::vector<Lifetime> lives = Lifetimes(plan);
  for (int a = 0; a < Size(lives); ++a) {
    const PlanMatrix& first = plan.matrices[a];
    if (lives[a].empty()) continue;
    Require(first.offset + first.Bytes() <= plan.arena_bytes, "matrix {} lies outside the arena",
            a);
    for (int b = 0; b < Size(lives); ++b) {
      const PlanMatrix& second = plan.matrices[b];
      if (a == b || lives[b].first < lives[a].first || lives[b].first > lives[a].last) continue;
      if (first.offset + first.Bytes() <= second.offset ||
          second.offset + second.Bytes() <= first.offset)
        continue;
      const std::optional<InPlace> pair = InPlacePair(flow, plan.steps[lives[b].first]);
      Require(lives[a].last == lives[b].first && pair && pair->from.matrix == a &&
                  pair->to.matrix == b && first == second,
              "matrices {} and {} overlap in the arena while both are live", a, b);
    }
  }
}

}  // namespace

std::optional<std::string> FindFault(const Dataflow& flow, const Plan& plan) {
  try {
    Verifier verifier(flow, plan);
    for (int now = 0; now < Size(plan.steps); ++now) {
      WithContext(fmt::format("step {}", now), [&] { verifier.CheckStep(plan.steps[now]); });
    }
    if (plan.arena_bytes > 0) CheckArena(flow, plan);
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace jebena
