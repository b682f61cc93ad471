// Components without parameters, in which each output column pools a list of input columns.
#include <cmath>

#include "base/integers.h"
#include "base/limits.h"
#include "io/reader.h"
#include "io/writer.h"
#include "matrix/matrix-codec.h"
#include "nnet/components/column-lists.h"
#include "nnet/components/component.h"
#include "nnet/components/options.h"

namespace jebena {
namespace {

std::vector<int> Progression(int first, int count, int step = 1) {
  std::vector<int> columns(count);
  for (int i = 0; i < count; ++i) columns[i] = first + i * step;
  return columns;
}

}  // namespace

template <Pooling kPooling>
class ColumnPooling : public WithTwoDims<> {
 public:
  void PrepareToRun(std::string_view /*name*/) final {
    lists_.Assign(input_dim_, output_dim_, [this](int column) { return ListOf(column); });
  }

  [[nodiscard]] Traits GetTraits() const final {
    return {.backward_reads_input = !kIsLinear, .backward_reads_output = !kIsLinear};
  }

  void Forward(const ForwardPass& pass) const final {
    pass.backend.Run(
        op::PoolColumns{kPooling, pass.out, pass.in(), lists_.Sources(pass.model), scale_});
  }

  void Backward(const BackwardPass& pass) const final {
    const CuColumnLists readers = lists_.Readers(pass.model);
    kIsLinear ? pass.backend.Run(
                    op::PoolColumns{kPooling, pass.in_deriv(), pass.out_deriv, readers, scale_})
              : pass.backend.Run(op::PoolColumnsBackward{kPooling, pass.in_deriv(), pass.in(),
                                                         pass.out, pass.out_deriv, readers});
  }

 protected:
  virtual void OwnFields(const FieldVisitor& field) { WithTwoDims::Fields(field); }

  float scale_ = 1;

 private:
  static constexpr bool kIsLinear = kPooling == Pooling::kSum;

  [[nodiscard]] virtual std::vector<int> ListOf(int column) const = 0;

  void Fields(const FieldVisitor& field) final {
    OwnFields(field);
    lists_.Fields(field);
  }

  ColumnLists lists_;
};

class Pnorm final : public ComponentOf<Pnorm, ColumnPooling<Pooling::kNorm>> {
 public:
  static constexpr std::string_view kType = "PnormComponent";
  static constexpr ComponentHelp kHelp = {"The Euclidean norms of groups of consecutive columns.",
                                          "input-dim! output-dim!"};

  [[nodiscard]] std::vector<int> ListOf(int column) const override {
    return Progression(column * Ratio(), Ratio());
  }
};

class SumBlock final : public ComponentOf<SumBlock, ColumnPooling<Pooling::kSum>> {
 public:
  static constexpr std::string_view kType = "SumBlockComponent";
  static constexpr ComponentHelp kHelp = {
      "The sum of the input's blocks, each as wide as the output, times a scale.",
      "input-dim! output-dim! scale=1"};

  void OwnFields(const FieldVisitor& field) override {
    ColumnPooling::OwnFields(field);
    field.Setting("Scale", "scale", scale_, 1);
  }
  [[nodiscard]] std::vector<int> ListOf(int column) const override {
    return Progression(column, Ratio(), output_dim_);
  }
};

class SumGroup final : public ComponentOf<SumGroup, ColumnPooling<Pooling::kSum>> {
 public:
  static constexpr std::string_view kType = "SumGroupComponent";
  static constexpr ComponentHelp kHelp = {
      "The sums of groups of consecutive columns. Give it both dims, or a list of any sizes.",
      "input-dim output-dim sizes"};

  void OwnFields(const FieldVisitor& field) override { field.Required("Sizes", "", sizes_); }

  void Initialize(ConfigLine& config, Initializer& /*initializer*/) override {
    if (const auto sizes = config.Find<std::vector<int>>("sizes")) {
      sizes_ = *sizes;
      return;
    }
    input_dim_ = config.Get<int>("input-dim");
    output_dim_ = config.Get<int>("output-dim");
    ColumnPooling::Validate();
    sizes_.assign(output_dim_, Ratio());
  }

  void Validate() override {
    Require(!sizes_.empty(), "sizes is empty");
    starts_.clear();
    input_dim_ = 0;
    for (const int size : sizes_) {
      RequireDim("the size of a group", size);
      starts_.push_back(input_dim_);
      input_dim_ += size;
      RequireDim("the sum of the sizes", input_dim_);
    }
    output_dim_ = Size(sizes_);
  }

  [[nodiscard]] std::vector<int> ListOf(int column) const override {
    return Progression(starts_[column], sizes_[column]);
  }

 private:
  std::vector<int> sizes_;
  std::vector<int> starts_;
};

class Permute final : public ComponentOf<Permute, ColumnPooling<Pooling::kSum>>,
                      private SelfStored {
 public:
  static constexpr std::string_view kType = "PermuteComponent";
  static constexpr ComponentHelp kHelp = {
      "Output column j is the input column that is number j in column-map.", "column-map!"};

  void OwnFields(const FieldVisitor& field) override {
    field.Required<SelfStored>("ColumnMap", "", *this);
  }

  void Initialize(ConfigLine& config, Initializer& /*initializer*/) override {
    map_ = config.Get<std::vector<int>>("column-map");
  }

  void Validate() override {
    input_dim_ = output_dim_ = Size(map_);
    RequireDim("the size of column-map", input_dim_);
    std::vector<bool> is_taken(map_.size());
    for (const int column : map_) {
      Require(column >= 0 && column < input_dim_, "column-map has {}, which is not from 0 to {}",
              column, input_dim_ - 1);
      Require(!is_taken[column], "column-map has {} twice", column);
      is_taken[column] = true;
    }
  }

  [[nodiscard]] std::vector<int> ListOf(int column) const override { return {map_[column]}; }

 private:
  // Old binary files hold floats, and their last one is wrong.
  void Read(Reader& reader) override {
    if (!reader.binary() || reader.PeekItem() != 'F') {
      map_ = reader.IntVector();
      return;
    }
    for (const float column : Codec<Vector>::Read(reader)) {
      map_.push_back(std::abs(column) <= kMaxDim ? static_cast<int>(std::lround(column)) : -1);
    }
    if (!map_.empty()) map_.back() = Size(map_) - 1;
  }

  void Write(Writer& writer) const override { writer.IntVector(map_); }

  std::vector<int> map_;
};

class Maxpooling final : public ComponentOf<Maxpooling, ColumnPooling<Pooling::kMaximum>> {
 public:
  static constexpr std::string_view kType = "MaxpoolingComponent";
  static constexpr ComponentHelp kHelp = {
      "The maxima of windows in an X x Y x Z tensor, whose element (x, y, z) is in column (x Y + "
      "y) Z + z.",
      "input-x-dim! input-y-dim! input-z-dim! pool-x-size! pool-y-size! pool-z-size! "
      "pool-x-step! pool-y-step! pool-z-step!"};

  void OwnFields(const FieldVisitor& field) override {
    field.Required("InputXDim", "input-x-dim", x_.dim);
    field.Required("InputYDim", "input-y-dim", y_.dim);
    field.Required("InputZDim", "input-z-dim", z_.dim);
    field.Required("PoolXSize", "pool-x-size", x_.size);
    field.Required("PoolYSize", "pool-y-size", y_.size);
    field.Required("PoolZSize", "pool-z-size", z_.size);
    field.Required("PoolXStep", "pool-x-step", x_.step);
    field.Required("PoolYStep", "pool-y-step", y_.step);
    field.Required("PoolZStep", "pool-z-step", z_.step);
  }

  void Validate() override {
    for (const auto& [axis, window] : {std::pair('x', x_), {'y', y_}, {'z', z_}}) {
      const std::string size = fmt::format("pool-{}-size", axis);
      const std::string step = fmt::format("pool-{}-step", axis);
      window.Validate(fmt::format("input-{}-dim", axis), size, step);
      Require(window.step <= window.size, "{}={} is above {}={}", step, window.step, size,
              window.size);
    }
    input_dim_ = ProductOfDims("the input", {x_.dim, y_.dim, z_.dim});
    output_dim_ = x_.Positions() * y_.Positions() * z_.Positions();
    ProductOfDims("the windows together", {output_dim_, x_.size, y_.size, z_.size});
  }

  [[nodiscard]] std::vector<int> ListOf(int column) const override {
    const auto covered = [](const SlidingWindow& window, int position) {
      return Progression(position % window.Positions() * window.step, window.size);
    };
    std::vector<int> list;
    for (const int x : covered(x_, column / z_.Positions() / y_.Positions())) {
      for (const int y : covered(y_, column / z_.Positions())) {
        for (const int z : covered(z_, column)) list.push_back((x * y_.dim + y) * z_.dim + z);
      }
    }
    return list;
  }

 private:
  SlidingWindow x_;
  SlidingWindow y_;
  SlidingWindow z_;
};

template <>
const Makers Family<Pnorm>::kMakers = MakersOf<Pnorm, SumBlock, SumGroup, Permute, Maxpooling>();

}  // namespace jebena
