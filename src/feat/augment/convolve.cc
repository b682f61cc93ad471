#include "feat/augment/convolve.h"

#include <algorithm>
#include <bit>

#include "feat/fft.h"

namespace jebena {
namespace {

using fft::Complex;
using fft::ComplexSpan;

JEBENA_ALSO_FOR_AVX2 void Transform(const fft::Plan& plan, ComplexSpan& values,
                                    ComplexSpan& spare) {
  plan.Transform(values, spare);
}

// Leaves the conjugate of the product, whose forward transform is the conjugate of the inverse one.
JEBENA_ALSO_FOR_AVX2 void MultiplyAndConjugate(ComplexSpan values,
                                               std::span<const std::complex<float>> response) {
  for (int bin = 0; bin < values.size(); ++bin) {
    const Complex product = values[bin] * response[bin];
    values.Set(bin, {product.re, product.im * -1});
  }
}

// The filter is real, so the real and the imaginary parts of a lane are two separate blocks.
class BlockFilter {
 public:
  static constexpr int kBlocks = 2 * kLanes;

  BlockFilter(std::span<const float> filter, int size)
      : plan_(size),
        first_(2 * static_cast<size_t>(size)),
        second_(first_.size()),
        response_(size) {
    for (int i = 0; i < Size(filter); ++i)
      values_.parts[2 * i].values[0] = filter[i] / static_cast<float>(size);
    Transform(plan_, values_, spare_);
    for (int bin = 0; bin < size; ++bin)
      response_[bin] = {values_[bin].re.values[0], values_[bin].im.values[0]};
  }

  // Replaces each of kBlocks rows by its circular convolution.
  void Apply(std::span<float> rows) {
    const int size = values_.size();
    const std::array halves = {rows.first(rows.size() / 2), rows.last(rows.size() / 2)};
    RowsToLanes(halves[0], size, spare_.parts.first(size));
    RowsToLanes(halves[1], size, spare_.parts.last(size));
    for (int i = 0; i < size; ++i) values_.Set(i, {spare_.parts[i], spare_.parts[size + i]});
    Transform(plan_, values_, spare_);
    MultiplyAndConjugate(values_, response_);
    Transform(plan_, values_, spare_);
    for (int i = 0; i < size; ++i) {
      spare_.parts[i] = values_[i].re;
      spare_.parts[size + i] = values_[i].im * -1;
    }
    LanesToRows(spare_.parts.first(size), halves[0]);
    LanesToRows(spare_.parts.last(size), halves[1]);
  }

 private:
  fft::Plan plan_;
  std::vector<Lanes> first_;
  std::vector<Lanes> second_;
  ComplexSpan values_{first_};
  ComplexSpan spare_{second_};
  std::vector<std::complex<float>> response_;
};

}  // namespace

std::vector<float> Convolve(std::span<const float> signal, std::span<const float> filter,
                            int delay) {
  // Long enough to waste little on the filter's tail, unless that would leave lanes empty.
  const size_t wanted =
      std::min(2 * filter.size(), CeilDivide<size_t>(signal.size(), BlockFilter::kBlocks));
  const size_t size = std::bit_ceil(filter.size() + wanted);
  const size_t hop = size - filter.size() + 1;
  BlockFilter blocks(filter, static_cast<int>(size));
  std::vector<float> rows(BlockFilter::kBlocks * size);
  std::vector<float> output(signal.size() + size);
  for (size_t first = 0; first < signal.size(); first += BlockFilter::kBlocks * hop) {
    const auto for_each_block = [&](const auto& work) {
      for (size_t row = 0, start = first; row < rows.size() && start < signal.size();
           row += size, start += hop) {
        work(&rows[row], start);
      }
    };
    std::ranges::fill(rows, 0);
    for_each_block([&](float* row, size_t start) {
      std::copy_n(&signal[start], std::min(hop, signal.size() - start), row);
    });
    blocks.Apply(rows);
    for_each_block([&](const float* row, size_t start) {
      std::transform(row, row + size, &output[start], &output[start], std::plus());
    });
  }
  output.erase(output.begin(), output.begin() + delay);
  output.resize(signal.size());
  return output;
}

}  // namespace jebena
