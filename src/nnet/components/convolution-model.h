// The geometry of a TimeHeightConvolution. A row is heights x filters, with the filter fastest.
#pragma once

#include <vector>

#include "cudamatrix/ops/convolution.h"
#include "nnet/components/fields.h"
#include "nnet/config-line.h"

namespace jebena {

class ConvolutionModel {
 public:
  // The offsets of one frame.
  struct Frame {
    int time = 0;
    std::vector<int> heights;
  };

  void Fields(const FieldVisitor& field);
  // Reads the offsets.
  void Initialize(ConfigLine& config);
  void Validate();

  [[nodiscard]] int filters_in() const { return filters_in_; }
  [[nodiscard]] int filters_out() const { return filters_out_; }
  [[nodiscard]] int height_out() const { return height_out_; }
  [[nodiscard]] int InputDim() const { return height_in_ * filters_in_; }
  [[nodiscard]] int OutputDim() const { return height_out_ * filters_out_; }
  // Pairs of time and height, in the order of the weights' blocks.
  [[nodiscard]] const IntPairs& offsets() const { return offsets_; }
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
  [[nodiscard]] bool Requires(int time) const;

  // They refer to this object.
  [[nodiscard]] std::vector<op::ConvolutionShape> FrameShapes() const;

 private:
  void ValidateHeights() const;

  int filters_in_ = 0;
  int filters_out_ = 0;
  int height_in_ = 0;
  int height_out_ = 0;
  int step_ = 0;
  IntPairs offsets_;
  std::vector<int> required_times_;
  std::vector<Frame> frames_;
};

}  // namespace jebena
