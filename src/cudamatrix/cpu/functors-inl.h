// The functors of ops/functors.inc, on Highway's vectors.

// Highway's exp, log and tanh turn NaN into a number.
template <class Vector>
HWY_INLINE Vector KeepingNan(Vector x, Vector result) {
  return hn::IfThenElse(hn::Eq(x, x), result, x);
}

// On the way they convert it to an integer, which is undefined where they run as plain C++.
template <class Vector>
HWY_INLINE Vector WithoutNan(Vector x) {
  return hn::IfThenElseZero(hn::Eq(x, x), x);
}

// For x <= 104.
template <class Vector>
HWY_INLINE Vector ExpOf(Vector x) {
  return KeepingNan(x, hn::Exp(hn::DFromV<Vector>(), WithoutNan(x)));
}

template <class Vector>
HWY_INLINE Vector LogOf(Vector x) {
  return KeepingNan(x, hn::Log(hn::DFromV<Vector>(), x));
}

template <class Vector>
HWY_INLINE Vector CosOf(Vector x) {
  return KeepingNan(x, hn::Cos(hn::DFromV<Vector>(), WithoutNan(x)));
}

template <class Vector>
HWY_INLINE Vector TanhOf(Vector x) {
  return KeepingNan(x, hn::Tanh(hn::DFromV<Vector>(), WithoutNan(x)));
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
