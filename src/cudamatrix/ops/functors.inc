// The element-wise functions of op::Map, each written once for the CPU and for every GPU:
//
//   FUNCTOR(name, number of operands, (parameters), body)
//
// A SUMMAND is a functor that op::RowSums and op::ColumnSums take too.
//
// `Real` is a SIMD vector on the CPU and a float on a GPU. A body may use + - * /, comparisons,
// constants as K(1), the functors above it, and IfThenElse, MulAdd, Abs, Sqrt, ExpOf (up to 89),
// LogOf, CosOf and TanhOf. One that others call must not be named like an operation of Highway's.
//
// Activations pass NaN on, so that a diverged model shows.
#ifndef SUMMAND
#define SUMMAND FUNCTOR
#endif

// Arithmetic.

SUMMAND(Identity, 1, (Real x), return x)
SUMMAND(Square, 1, (Real x), return x * x)
SUMMAND(Subtract, 2, (Real x, Real y), return x - y)
SUMMAND(Multiply, 2, (Real x, Real y), return x * y)
FUNCTOR(Add, 2, (Real x, Real y), return x + y)
FUNCTOR(WeightedSum, 7, (Real x, Real a, Real y, Real b, Real z, Real c, Real offset),
        return MulAdd(z, c, MulAdd(y, b, MulAdd(x, a, offset))))
SUMMAND(WeightedSquare, 2, (Real x, Real weight), return x * x * weight)
SUMMAND(SquaredDifference, 2, (Real x, Real y), return Square(x - y))
FUNCTOR(Divide, 2, (Real x, Real y), return x / y)
FUNCTOR(MultiplyAdd, 3, (Real x, Real y, Real z), return MulAdd(x, y, z))
FUNCTOR(SquareRoot, 1, (Real x), return Sqrt(x))
FUNCTOR(Exp, 1, (Real x), return ExpOf(IfThenElse(x > K(89), K(89), x)))
FUNCTOR(Log, 1, (Real x), return LogOf(x))

// Comparison and selection. True is 1, and false 0.

FUNCTOR(Greater, 2, (Real x, Real y), return IfThenElse(x > y, K(1), K(0)))
FUNCTOR(Finite, 1, (Real x), return Greater(K(INFINITY), Abs(x)))
FUNCTOR(AtLeast, 2, (Real x, Real least), return IfThenElse(x < least, least, x))
// Selected, not multiplied: x may be NaN.
FUNCTOR(Mask, 2, (Real x, Real keep), return IfThenElse(keep == K(0), K(0), x))
// Likewise, a factor of 0 leaves y as it is.
FUNCTOR(AddScaled, 4, (Real x, Real factor, Real scale, Real y),
        return IfThenElse(factor == K(0), y, MulAdd(x, factor * scale, y)))
// The sign stays, and 0 counts as positive.
FUNCTOR(ClampMagnitude, 3, (Real x, Real least, Real most),
        const Real size = IfThenElse(Abs(x) > most, most, AtLeast(Abs(x), least));
        return IfThenElse(x < K(0), K(0) - size, size))

// Activations y = f(x), their slopes, and the derivative at x from dy, that at y. `repair` is the
// strength of self-repair's push.

FUNCTOR(Relu, 1, (Real x), return AtLeast(x, K(0)))
SUMMAND(ReluSlope, 1, (Real y), return Greater(y, K(0)))
FUNCTOR(ReluBackward, 3, (Real y, Real dy, Real repair), return MulAdd(dy, ReluSlope(y), repair))

FUNCTOR(Sigmoid, 1, (Real x),
        const Real decay = ExpOf(K(0) - Abs(x));  // Cannot overflow.
        return IfThenElse(x < K(0), decay, K(1)) / (K(1) + decay))
SUMMAND(SigmoidSlope, 1, (Real y), return y * (K(1) - y))
FUNCTOR(SigmoidBackward, 3, (Real y, Real dy, Real repair),
        return MulAdd(repair, K(1) - (y + y), dy * SigmoidSlope(y)))

FUNCTOR(Tanh, 1, (Real x), return TanhOf(x))
SUMMAND(TanhSlope, 1, (Real y), return MulAdd(K(0) - y, y, K(1)))
FUNCTOR(TanhBackward, 3, (Real y, Real dy, Real repair),
        return MulAdd(repair, K(0) - y, dy * TanhSlope(y)))

// SiLU is not monotonic, so its derivative needs x.
FUNCTOR(Silu, 1, (Real x), return x * Sigmoid(x))
FUNCTOR(SiluBackward, 2, (Real x, Real dy),
        const Real s = Sigmoid(x);
        return dy * MulAdd(x, SigmoidSlope(s), s))
// The standard normal distribution function, to 1e-7: Abramowitz and Stegun's formula 7.1.26.
FUNCTOR(NormalCdf, 1, (Real x),
        const Real t = K(1) / MulAdd(Abs(x), K(0.23164189f), K(1));
        const Real high = MulAdd(MulAdd(t, K(0.53070271f), K(-0.72657601f)), t, K(0.71070687f));
        const Real series = MulAdd(MulAdd(high, t, K(-0.14224837f)), t, K(0.12741480f));
        const Real tail = series * t * ExpOf(K(-0.5f) * x * x);
        return IfThenElse(x < K(0), tail, K(1) - tail))
FUNCTOR(Gelu, 1, (Real x), return x * NormalCdf(x))
FUNCTOR(GeluBackward, 2, (Real x, Real dy),
        return dy * MulAdd(x * K(0.39894228f), ExpOf(K(-0.5f) * x * x), NormalCdf(x)))
// The derivative at its first operand is Glu(dy, gate).
FUNCTOR(Glu, 2, (Real x, Real gate), return x * Sigmoid(gate))
FUNCTOR(GluGateBackward, 3, (Real x, Real gate, Real dy),
        return dy * x * SigmoidSlope(Sigmoid(gate)))

// Layers.

// 1 for a unit whose mean slope is at most `lower`, -1 if it is above `upper`, and 0 without data.
FUNCTOR(SelfRepairSign, 4, (Real slopes, Real count, Real lower, Real upper),
        const Real is_low = IfThenElse(slopes <= lower * count, K(1), K(0));
        return Mask(is_low - Greater(slopes, upper * count), count))

// Batch-norm, with the dropout and the bypass connection that follow it. Its backward pass sums the
// covariance of x and the derivative, which gives the slope of the one on the other.
FUNCTOR(BatchNormScale, 5, (Real squares, Real mean, Real count, Real epsilon, Real target_rms),
        return target_rms / Sqrt(AtLeast(MulAdd(K(0) - mean, mean, squares / count), K(0)) + epsilon))
FUNCTOR(BatchNorm, 4, (Real x, Real mean, Real scale, Real dropout_mask),
        return (x - mean) * scale * dropout_mask)
FUNCTOR(BatchNormWithBypass, 7,
        (Real x, Real mean, Real scale, Real dropout_mask, Real valid, Real bypass, Real weight),
        return MulAdd(bypass, weight, Mask(BatchNorm(x, mean, scale, dropout_mask), valid)))
SUMMAND(BatchNormCovariance, 4, (Real dy, Real dropout_mask, Real x, Real mean),
        return dy * dropout_mask * (x - mean))
FUNCTOR(BatchNormSlope, 4, (Real covariance, Real count, Real scale, Real target_rms),
        return covariance / count * Square(scale / target_rms))
FUNCTOR(BatchNormBackward, 7,
        (Real dy, Real dropout_mask, Real x, Real mean, Real scale, Real dy_mean, Real dy_slope),
        return scale * MulAdd(mean - x, dy_slope, dy * dropout_mask - dy_mean))

FUNCTOR(Deviation, 3, (Real mean, Real mean_square, Real least_variance),
        return Sqrt(AtLeast(mean_square - mean * mean, least_variance)))
// A standard normal value from two uniform ones in (0, 1].
FUNCTOR(BoxMuller, 2, (Real a, Real b), return Sqrt(K(-2) * LogOf(a)) * CosOf(K(6.28318531f) * b))

// A GRU: h = tanh(a + u), and c = (1 - z) h + z c_prev.
FUNCTOR(GruCandidate, 2, (Real a, Real u), return Tanh(a + u))
FUNCTOR(GruState, 3, (Real z, Real h, Real c_prev), return MulAdd(z, c_prev - h, h))
FUNCTOR(GruCandidateBackward, 5, (Real z, Real h, Real dh, Real dc, Real repair),
        return TanhBackward(h, MulAdd(K(1) - z, dc, dh), repair))
FUNCTOR(GruGateBackward, 3, (Real dc, Real c_prev, Real h), return dc * (c_prev - h))

// Objectives.

// LF-MMI's posteriors are trusted if those of each first frame sum to about 1.
FUNCTOR(AlphaBetaCheck, 4, (Real numerator, Real denominator, Real mass, Real sequences),
        return IfThenElse(Abs(mass - sequences) <= K(2), Finite(numerator - denominator), K(0)))
// From the two posteriors of output y. A term whose weight is 0 is left out, even if it is NaN.
FUNCTOR(ChainDerivative, 7,
        (Real numerator, Real denominator, Real y, Real weight, Real l2, Real out_of_range,
         Real limit),
        const Real excess = y - ClampMagnitude(y, K(0), limit);
        return Mask(weight * (numerator - denominator), weight) - Mask(l2 * y, l2) -
               Mask(out_of_range * excess, out_of_range))

// Optimizers.

// The factor that clips a step, scale * rate * sqrt(squares), to the length limit * limit_scale. A
// limit of 0 is none. The factor is 0 for a step that is not finite.
FUNCTOR(ClipFactor, 5, (Real squares, Real rate, Real scale, Real limit, Real limit_scale),
        const Real length = Abs(scale * rate) * Sqrt(squares);
        const Real most = IfThenElse(limit == K(0), length, limit * limit_scale);
        return Mask(IfThenElse(length > most, most / length, K(1)), Finite(length)))
// Such a step makes the sum infinite too.
SUMMAND(ClippedSquares, 3, (Real squares, Real rate, Real factor),
        return IfThenElse(factor == K(0), K(INFINITY), Square(rate * factor) * squares))
FUNCTOR(CountIfClipped, 2, (Real factor, Real count),
        return count + Mask(Greater(K(1), factor), factor))
// The gradient with its L2 term, which is weight * l2 * l2_scale: its square, and a step along it.
SUMMAND(SquareWithL2, 4, (Real gradient, Real weight, Real l2, Real l2_scale),
        return Square(AddScaled(weight, l2, l2_scale, gradient)))
FUNCTOR(StepWithL2, 6, (Real gradient, Real weight, Real l2, Real l2_scale, Real rate, Real scale),
        return AddScaled(AddScaled(weight, l2, l2_scale, gradient), rate, scale, weight))
// The velocity starts afresh where `keep` is 0.
FUNCTOR(Momentum, 4, (Real gradient, Real velocity, Real momentum, Real keep),
        return gradient + Mask(momentum * velocity, keep))
// Adam's two moments, of a gradient that is clipped by `factor`. With 0 they stay as they are.
FUNCTOR(MovingMean, 4, (Real mean, Real gradient, Real factor, Real beta),
        return IfThenElse(factor == K(0), mean,
                          MulAdd(beta, mean, (K(1) - beta) * factor * gradient)))
FUNCTOR(MovingSquare, 4, (Real square, Real gradient, Real factor, Real beta),
        return IfThenElse(factor == K(0), square,
                          MulAdd(beta, square, (K(1) - beta) * Square(factor * gradient))))
FUNCTOR(AdamwStep, 7,
        (Real weight, Real mean, Real square, Real rate, Real correction, Real epsilon, Real decay),
        return MulAdd(rate, correction * mean / (Sqrt(square) + epsilon) - decay * weight, weight))
// scale * |X| / |X P|, from their squares. The second comes of a difference, so it is held to the
// least fraction of the first that it can be.
FUNCTOR(NaturalGradientScale, 4, (Real scale, Real squares, Real remaining, Real least_fraction),
        const Real bounded = AtLeast(remaining, least_fraction * squares);
        return IfThenElse(bounded > K(0), scale * Sqrt(squares / bounded), scale))
// For a Gram matrix P: the squared scale tr(P P') / tr(P) makes the constraint's step orthogonal to
// the weights. The step slows down if that is far above P's mean eigenvalue.
FUNCTOR(SemiOrthogonalScale, 2, (Real squares, Real trace),
        return IfThenElse(trace < K(1e-15f), K(0), squares / trace))
FUNCTOR(SemiOrthogonalRate, 3, (Real scale, Real trace, Real size),
        const Real spread = size * scale / trace;
        const Real speed =
            IfThenElse(spread > K(1.1f), K(0.25f), IfThenElse(spread > K(1.02f), K(0.5f), K(1)));
        return Mask(speed / scale, scale))

#undef FUNCTOR
#undef SUMMAND
