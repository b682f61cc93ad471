// The functors of ops/functors.inc, on Highway's vectors.

// Highway's log and cosine turn NaN into a number.
template <class Vector>
HWY_INLINE Vector KeepingNan(Vector x, Vector result) {
  return hn::IfThenElse(hn::Eq(x, x), result, x);
}

// On the way they convert it to an integer, which is undefined where they run as plain C++.
template <class Vector>
HWY_INLINE Vector WithoutNan(Vector x) {
  return hn::IfThenElseZero(hn::Eq(x, x), x);
}

// With x = n ln 2 + r, calls `finish(2^(n - 1), e^r - 1)`. It needs half the operations of
// Highway's exp, and passes NaN on. For -87.5 <= x <= 89.5, at whose ends the power is 0 and
// infinite.
template <class Vector>
HWY_INLINE Vector WithExpParts(Vector x, const auto& finish) {
  const hn::DFromV<Vector> d;
  const hn::RebindToUnsigned<decltype(d)> bits;
  constexpr int kFractionBits = 23;
  // Adding it rounds to an integer, and leaves the power's biased exponent in the lowest bits.
  const auto rounder = hn::Set(d, 0x1.8p23F + 126);
  const auto rounded = hn::MulAdd(x, hn::Set(d, std::numbers::log2e_v<float>), rounder);
  const auto n = hn::Sub(rounded, rounder);
  constexpr float kLeadOfLn2 = 0x1.63p-1F;  // Its products with n are exact.
  constexpr auto kRestOfLn2 = static_cast<float>(std::numbers::ln2 - kLeadOfLn2);
  const auto r =
      hn::NegMulAdd(n, hn::Set(d, kRestOfLn2), hn::NegMulAdd(n, hn::Set(d, kLeadOfLn2), x));
  // A least-squares fit of (e^r - 1 - r) / r^2. The relative error of e^r - 1 is below 2e-8.
  auto rest = hn::Set(d, 0.0013941216F);
  for (const float coefficient : {0.008366828F, 0.04166635F, 0.1666654F, 0.5F})
    rest = hn::MulAdd(rest, r, hn::Set(d, coefficient));
  return finish(hn::BitCast(d, hn::ShiftLeft<kFractionBits>(hn::BitCast(bits, rounded))),
                hn::MulAdd(hn::Mul(r, r), rest, r));
}

// For x <= 89.5. Results below 2e-38 are 0.
template <class Vector>
HWY_INLINE Vector ExpOf(Vector x) {
  const hn::DFromV<Vector> d;
  const auto least = hn::Set(d, -87.5F);
  return WithExpParts(
      hn::IfThenElse(hn::Lt(x, least), least, x), [d](auto half_power, auto excess) HWY_ATTR {
        return hn::Mul(half_power, hn::MulAdd(excess, hn::Set(d, 2), hn::Set(d, 2)));
      });
}

template <class Vector>
HWY_INLINE Vector LogOf(Vector x) {
  return KeepingNan(x, hn::Log(hn::DFromV<Vector>(), x));
}

template <class Vector>
HWY_INLINE Vector CosOf(Vector x) {
  return KeepingNan(x, hn::Cos(hn::DFromV<Vector>(), WithoutNan(x)));
}

// t / (t + 1) with t = (e^(2 |x|) - 1) / 2, which keeps its digits near 0.
template <class Vector>
HWY_INLINE Vector TanhOf(Vector x) {
  const hn::DFromV<Vector> d;
  const auto twice = hn::Abs(hn::Add(x, x));
  const auto saturated = hn::Set(d, 20);
  const auto t =
      WithExpParts(hn::IfThenElse(hn::Gt(twice, saturated), saturated, twice),
                   [d](auto half_power, auto excess) HWY_ATTR {
                     return hn::MulAdd(half_power, excess, hn::Sub(half_power, hn::Set(d, 0.5F)));
                   });
  return hn::CopySignToAbs(hn::Div(t, hn::Add(t, hn::Set(d, 1))), x);
}

namespace functor {

#define K(value) hn::Set(hn::DFromV<Real>(), value)
#define FUNCTOR(name, arity, parameters, body) \
  template <class Real>                        \
  HWY_INLINE Real name parameters {            \
    body;                                      \
  }
#include "cudamatrix/ops/functors.inc"
#undef K

}  // namespace functor
