// Stockham's FFT of complex signals, one per lane, in one pass per factor of the size. It is all
// inline, so that its callers can be compiled for several instruction sets.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "feat/lanes.h"

namespace jebena::fft {

using Roots = std::span<const std::complex<float>>;

struct Complex {
  Complex operator+(const Complex& z) const { return {re + z.re, im + z.im}; }
  Complex operator-(const Complex& z) const { return {re - z.re, im - z.im}; }
  Complex operator*(std::complex<float> z) const {
    return {re * z.real() - im * z.imag(), re * z.imag() + im * z.real()};
  }
  [[nodiscard]] Complex PlusITimes(const Complex& z) const { return {re - z.im, im + z.re}; }
  [[nodiscard]] Complex MinusITimes(const Complex& z) const { return {re + z.im, im - z.re}; }
  [[nodiscard]] Lanes Norm() const { return re * re + im * im; }

  Lanes re;
  Lanes im;
};

// Real and imaginary parts in turn.
struct ComplexSpan {
  [[nodiscard]] int size() const { return Size(parts) / 2; }
  Complex operator[](ptrdiff_t i) const { return {parts[2 * i], parts[2 * i + 1]}; }
  void Set(ptrdiff_t i, const Complex& z) const {
    parts[2 * i] = z.re;
    parts[2 * i + 1] = z.im;
  }

  std::span<Lanes> parts;
};

// `in` holds `stride` interleaved sequences that are still to be transformed. Each is split into
// `radix` shorter ones, of which number r has the bins r, r + radix, ... as its transform.
inline void RadixPass(int radix, int stride, Roots roots, ComplexSpan in, ComplexSpan out) {
  const int part = in.size() / radix;
  for (int start = 0; start < part; start += stride) {
    for (int r = 0; r < radix; ++r) {
      for (int i = 0; i < stride; ++i) {
        Complex sum = in[start + i];
        for (int k = 1, turn = r; k < radix; ++k, turn += turn + r < radix ? r : r - radix) {
          sum = sum + in[k * part + start + i] * roots[2 * part * turn];
        }
        out.Set(radix * start + r * stride + i, sum * roots[2 * r * start]);
      }
    }
  }
}

// The same for radix 4, whose roots are 1, -i, -1 and i.
inline void Radix4Pass(int stride, Roots roots, ComplexSpan in, ComplexSpan out) {
  const int part = in.size() / 4;
  const auto butterflies = [&](int start, const auto& twiddle) {
    for (ptrdiff_t i = start, to = 4 * start; i < start + stride; ++i, ++to) {
      const Complex even_sum = in[i] + in[i + 2 * part];
      const Complex even_difference = in[i] - in[i + 2 * part];
      const Complex odd_sum = in[i + part] + in[i + 3 * part];
      const Complex odd_difference = in[i + part] - in[i + 3 * part];
      out.Set(to, even_sum + odd_sum);
      out.Set(to + stride, twiddle(even_difference.MinusITimes(odd_difference), 0));
      out.Set(to + 2 * stride, twiddle(even_sum - odd_sum, 1));
      out.Set(to + 3 * stride, twiddle(even_difference.PlusITimes(odd_difference), 2));
    }
  };
  // The first twiddles are 1, and the last pass has no others.
  butterflies(0, [](const Complex& z, int /*which*/) { return z; });
  for (int start = stride; start < part; start += stride) {
    const std::array twiddles = {roots[2 * start], roots[4 * start], roots[6 * start]};
    butterflies(start, [&](const Complex& z, int which) { return z * twiddles[which]; });
  }
}

class Plan {
 public:
  // The time grows with size times the sum of its prime factors.
  explicit Plan(int size) : roots_(2 * static_cast<size_t>(size)) {
    int rest = size;
    for (; rest % 4 == 0; rest /= 4) radices_.push_back(4);
    for (int radix = 2; rest > 1; ++radix) {
      for (; rest % radix == 0; rest /= radix) radices_.push_back(radix);
    }
    const std::complex<double> turn = std::polar(1.0, -std::numbers::pi / size);
    std::complex<double> root = 1;
    for (std::complex<float>& each : roots_) each = std::exchange(root, root * turn);
  }

  // exp(-pi i k / size), for k below twice the size.
  [[nodiscard]] Roots roots() const { return roots_; }

  // The passes go back and forth between the two, which are swapped so that `values` is the result.
  void Transform(ComplexSpan& values, ComplexSpan& spare) const {
    int stride = 1;
    for (const int radix : radices_) {
      if (radix == 4) {
        Radix4Pass(stride, roots_, values, spare);
      } else {
        RadixPass(radix, stride, roots_, values, spare);
      }
      std::swap(values, spare);
      stride *= radix;
    }
  }

 private:
  std::vector<int> radices_;
  std::vector<std::complex<float>> roots_;
};

}  // namespace jebena::fft
