// A plan is data: a list of steps over matrices that have their places in one arena. It is made of
// slots, each as many rows as the minibatch has sequences, so it does not depend on their number.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cudamatrix/growing-buffer.h"
#include "nnet/plan/layout.h"

namespace jebena {

// Sizes and offsets are in bytes per sequence.
struct PlanMatrix {
  [[nodiscard]] int64_t Bytes() const {
    return static_cast<int64_t>(SizeOf(type)) * slots * stride;
  }
  bool operator==(const PlanMatrix&) const = default;

  int slots = 0;
  int cols = 0;
  ElementType type = ElementType::kFloat32;
  int stride = PaddedStride(cols);
  int64_t offset = 0;
};

// Some consecutive slots of a vertex.
struct SlotRange {
  [[nodiscard]] int end() const { return first + count; }

  int first = 0;
  int count = 0;
};

struct View {
  [[nodiscard]] View Slots(const SlotRange& range) const { return Slots(range.first, range.count); }
  [[nodiscard]] View Slots(int first, int count) const {
    return {matrix, first_slot + first, count, first_col, cols, shift};
  }
  [[nodiscard]] View Cols(int first, int count) const {
    return {matrix, first_slot, slots, first_col + first, count};
  }
  [[nodiscard]] bool empty() const { return slots == 0; }
  bool operator==(const View&) const = default;

  int matrix = 0;
  int first_slot = 0;
  int slots = 0;
  int first_col = 0;
  int cols = 0;
  int shift = 0;  // From the slots to their places in the matrix, which slots may share in a loop.
};

// Part of a spliced input, which becomes a CuTile. A linear map sums the GEMMs of its tiles, so the
// plan splices nothing.
struct Tile {
  View view;
  int first_slot = 0;
  int first_col = 0;
  WriteMode mode = WriteMode::kOverwrite;
};

// A window, or a read that no few views can express. It becomes a sparse matrix, with the rows of
// `readers` and a column for each row of `sources`. So attention and pooling get their source
// whole, and no copy per window.
struct Gather {
  int vertex;
  int read;
  SlotRange readers;
  SlotRange sources;
};

namespace step {

// Where the caller has its turn: it writes the inputs, and later reads the outputs and writes
// their derivatives.
struct Caller {
  std::vector<View> views;
};

struct Fill {
  View out;
  float value = 0;
};

struct Copy {
  View out, in;
  float scale;
  WriteMode mode;
};

// Moves rows by Plan::gathers[gather]: from the source forward, and back to it backward.
struct GatherRows {
  View out, in;
  int gather;
  WriteMode mode;
  bool rematerializes = false;  // It moves forward, though it is a step of the backward pass.
};

// Padded and masked rows are zero in every value and derivative. So IfDefined is still a view:
// where a sequence has nothing, it finds zeros. They are selected, since 0 * NaN is NaN.
struct ZeroPaddedRows {
  View out;
};

struct Forward {
  std::vector<Tile> in;
  View out;
  WriteMode mode;
  std::optional<int> window;  // In Plan::gathers.
  // These become the pass's Fusion.
  bool applies_relu = false;
  std::optional<int> relu;  // A vertex, like the next.
  std::optional<int> dropout;
  std::vector<Tile> bypass;
  float bypass_scale = 1;
  bool rematerializes = false;
};

// `in` and `out` are empty unless the component reads them.
struct Backward {
  std::vector<Tile> in;
  View out, out_deriv;
  std::vector<Tile> in_deriv;
  std::optional<int> window;
  // Vertices that are fused with it.
  std::optional<int> dropout;
  std::optional<int> relu;
  bool input_needs_relu = false;  // It is stored as it was before the ReLU.
  // The output whose derivative this is. It has no matrix, and `out_deriv` is `out`.
  std::optional<int> sparse_deriv;
  bool sums_gradient = false;
};

// The gradient of a component, from all the vertices that share it.
struct Gradient {
  struct Call {
    int vertex;
    int first_slot;
    int slots;
    std::vector<Tile> in;
    View out;
    // Empty for filler rows, which only natural gradient sees, and whose tiles may leave gaps.
    View out_deriv;
  };
  std::vector<Call> calls;
  bool is_summed = false;  // By the backward steps. The calls then have no views.
};

}  // namespace step

struct Step {
  enum class Direction { kForward, kBackward };
  using Action = std::variant<step::Caller, step::Fill, step::Copy, step::GatherRows,
                              step::ZeroPaddedRows, step::Forward, step::Backward, step::Gradient>;

  int vertex;
  Direction direction;
  Action action;
};

struct Plan {
  // Per vertex. A view is empty where nothing is computed. After fusion, only those of inputs and
  // outputs hold.
  std::vector<Layout> layouts;
  std::vector<View> values;
  std::vector<View> derivs;
  std::vector<int> sparse_derivs;  // The outputs whose derivative is a sparse matrix.

  std::vector<PlanMatrix> matrices;
  std::vector<Gather> gathers;
  std::vector<Step> steps;  // The forward ones first.
  int64_t arena_bytes = 0;  // Per sequence.
};

struct PlanOptions {
  bool operator==(const PlanOptions&) const = default;

  bool with_gradient = false;
  // Some sequences lack rows that others have.
  bool has_padded_rows = false;
  Interval deriv_times;  // Derivatives at other times are zero.
  bool fuse = true;
  bool rematerializes = false;  // See KeepOnlyCheckpoints().
  // A GPU has memory to spare but not bandwidth, and its GEMMs cannot apply a ReLU.
  bool is_for_gpu = false;
  ElementType activations = ElementType::kFloat32;
  std::vector<int> sparse_derivs;  // The outputs whose derivative may be a sparse matrix.
};

// `rows` is the union over the sequences. With $JEBENA_VERIFY_PLANS set, as in the tests, the plan
// is verified after every pass.
Plan MakePlan(const Dataflow& flow, const Rows& rows, const PlanOptions& options);

// Some consecutive slots of a tiled matrix.
std::vector<Tile> Clipped(const std::vector<Tile>& tiles, const SlotRange& slots);

// Every view that the step touches; of a forward step, what it writes comes last.
void ChangeViews(Step& step, const std::function<void(View&)>& visit);
void ForEachView(const Step& step, const std::function<void(const View&)>& visit);
std::vector<View> ViewsOf(const Step& step);

// One line per step. --verbose=4 logs them for each new plan.
std::vector<std::string> DescribePlan(const Dataflow& flow, const Plan& plan);

}  // namespace jebena
