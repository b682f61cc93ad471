#include "nnet/components/convolution-model.h"

#include <algorithm>
#include <functional>

#include "base/integers.h"
#include "base/limits.h"
#include "base/text.h"
#include "nnet/components/component.h"

namespace jebena {
namespace {

template <class List>
void RequireIncreasing(std::string_view option, const List& list) {
  Require(!list.empty() &&
              std::adjacent_find(list.begin(), list.end(), std::greater_equal()) == list.end(),
          "{} must be a sorted list without repeats", option);
}

// From "t,h;t,h", in any order.
IntPairs ParseOffsets(std::string_view text) {
  IntPairs offsets;
  for (const std::string_view pair : Split(text, ';')) {
    const std::vector<int> numbers = ParseList<int>(pair, ',');
    Require(numbers.size() == 2, "offsets must be pairs such as -1,0;0,0, found {}", Quote(pair));
    offsets.push_back({numbers[0], numbers[1]});
  }
  std::sort(offsets.begin(), offsets.end());
  return offsets;
}

}  // namespace

void ConvolutionModel::Fields(const FieldVisitor& field) {
  field.Marker("Model");
  field.Marker("ConvolutionModel");
  field.Required("NumFiltersIn", "num-filters-in", filters_in_);
  field.Required("NumFiltersOut", "num-filters-out", filters_out_);
  field.Required("HeightIn", "height-in", height_in_);
  field.Required("HeightOut", "height-out", height_out_);
  field.Setting("HeightSubsampleOut", "height-subsample-out", step_, 1);
  field.Required("Offsets", "offsets", offsets_);
  field.Required("RequiredTimeOffsets", "", required_times_);
  field.Marker("/ConvolutionModel");
}

void ConvolutionModel::Initialize(ConfigLine& config) {
  if (const std::optional<std::string> text = config.Find<std::string>("offsets")) {
    offsets_ = ParseOffsets(*text);
  } else {
    const auto times = config.Get<std::vector<int>>("time-offsets");
    const auto heights = config.Get<std::vector<int>>("height-offsets");
    RequireIncreasing("time-offsets", times);
    RequireIncreasing("height-offsets", heights);
    Require(times.size() * heights.size() <= kMaxDim, "there are more than {} offsets", kMaxDim);
    for (const int time : times) {
      for (const int height : heights) offsets_.push_back({time, height});
    }
  }
  std::vector<int> all_times;
  for (const auto& [time, height] : offsets_) {
    if (all_times.empty() || all_times.back() != time) all_times.push_back(time);
  }
  required_times_ = config.Get("required-time-offsets", all_times);
  Validate();
}

void ConvolutionModel::Validate() {
  RequireDim("num-filters-in", filters_in_);
  RequireDim("num-filters-out", filters_out_);
  RequireDim("height-in", height_in_);
  RequireDim("height-out", height_out_);
  RequireDim("height-subsample-out", step_);
  RequireIncreasing("offsets", offsets_);
  RequireIncreasing("required-time-offsets", required_times_);
  const int64_t largest = std::max({int64_t{filters_in_} * height_in_ * Size(offsets_),
                                    int64_t{std::max(filters_out_, step_)} * height_out_});
  Require(largest <= kMaxDim, "the filters and heights make a dim of {}; the limit is {}", largest,
          kMaxDim);

  frames_.clear();
  for (const auto [time, height] : offsets_) {
    Require(std::min(time, height) >= -kMaxTime && std::max(time, height) <= kMaxTime,
            "an offset is beyond the limit of {}", kMaxTime);
    if (frames_.empty() || frames_.back().time != time) frames_.push_back({time});
    frames_.back().heights.push_back(height);
  }
  for (const int time : required_times_) {
    Require(std::ranges::count(frames_, time, &Frame::time) > 0,
            "required-time-offsets has {}, which is not among the time offsets", time);
  }
  ValidateHeights();
}

void ConvolutionModel::ValidateHeights() const {
  std::vector<bool> sees_input(height_out_);
  for (const auto& [time, offset] : offsets_) {
    bool lands = false;
    for (int height = 0; height < height_out_; ++height) {
      const int source = height * step_ + offset;
      if (source < 0 || source >= height_in_) continue;
      lands = true;
      if (Requires(time)) sees_input[height] = true;
    }
    Require(lands, "the height offset {} never lands inside height-in={}", offset, height_in_);
  }
  const auto blind = std::find(sees_input.begin(), sees_input.end(), false);
  Require(blind == sees_input.end(), "output height {} sees no input at a required time offset",
          blind - sees_input.begin());
}

bool ConvolutionModel::Requires(int time) const {
  return std::binary_search(required_times_.begin(), required_times_.end(), time);
}

std::vector<op::ConvolutionShape> ConvolutionModel::FrameShapes() const {
  std::vector<op::ConvolutionShape> shapes;
  shapes.reserve(frames_.size());
  for (const Frame& frame : frames_)
    shapes.push_back({filters_in_, filters_out_, step_, frame.heights});
  return shapes;
}

}  // namespace jebena
