#pragma once

#include "nnet/components/component.h"
#include "nnet/components/pass.h"

namespace jebena {

// The base of a component that works on whole sequences. See Traits::sequence_stride.
template <class Base = Component>
class OnWholeSequences : public Base {
 protected:
  void StrideField(const FieldVisitor& field) {
    field.Setting("TimeStride", "time-stride", stride_, 1);
  }

  // Throws unless the pass has one frame after another.
  [[nodiscard]] op::SequenceRows SequencesOf(const Pass& pass) const {
    const Slot& first = pass.slots.front();
    const Slot last{first.x, first.t + (Size(pass.slots) - 1) * stride_};
    Require(pass.slots.back() == last, "a {} needs frames without gaps, and at one x",
            this->Type());
    return {pass.sequences, pass.valid.flags};
  }

  int stride_ = 1;
};

}  // namespace jebena
