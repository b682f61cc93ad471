// The mask of the io NAME is an io `NAME:mask`, with the same indexes and one column. For an input
// it holds 1 (on) or 0 (off), and for an output a weight. Without one, all are 1.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "examples/example.h"
#include "matrix/frame-mask.h"

namespace jebena {

std::string MaskName(std::string_view name);
bool IsMask(const ExampleIo& io);

// The values of the mask of `name`; none if it has no mask.
Vector MaskOf(std::span<const ExampleIo> ios, std::string_view name);

// It is sparse, and so is never compressed.
ExampleIo MakeMask(const ExampleIo& masked, std::span<const float> values);

// Throws unless each mask fits its io, and its values are finite and not negative. A mask may also
// belong to one of `others`, of which only names and indexes count.
void ValidateMasks(std::span<const ExampleIo> ios, std::span<const ExampleIo> others = {});

// Rows whose mask is 0 may hold anything. This zeroes them, unless they are compressed.
void ClearMaskedRows(GeneralMatrix& values, std::span<const float> mask);

// `count` rows from `first` on. Beyond the first and last row that are on, those two repeat.
GeneralMatrix EdgePaddedRows(const GeneralMatrix& matrix, const FrameMask& mask, int first,
                             int count);

// Appends the io `input`, and its mask if it needs one: `count` frames from `first` on, of which
// the first gets the time `first_time`.
void AppendFrames(std::vector<ExampleIo>& ios, const GeneralMatrix& features, const FrameMask& mask,
                  int first, int count, int first_time);

// Throws an ItemError unless the frames that are on are finite, and there are some.
void RequireUsable(const GeneralMatrix& features, const FrameMask& mask);

}  // namespace jebena
