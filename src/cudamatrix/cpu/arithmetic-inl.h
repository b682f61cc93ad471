// How the kernel of the TDNN GEMMs multiplies. In bfloat16 a lane holds two terms of a sum:
// one from the first half of the depth, and the one that lies as far into the second. Any pairing
// would do if both operands share it, and this one needs no other layout than floats have.

struct InFloat {
  static HWY_INLINE auto MulAdd(auto x, auto w, auto sum) { return hn::MulAdd(x, w, sum); }
};

struct InEmulatedBfloat16 {
  static HWY_INLINE auto Pair(auto d, auto first, auto second) {
    return hn::BitCast(d, hn::Or(hn::ShiftRight<kBfloat16Shift>(RoundedToBfloat16(d, first)),
                                 RoundedToBfloat16(d, second)));
  }

  // In the order of the instruction.
  static HWY_INLINE auto MulAdd(auto x, auto w, auto sum) {
    const Whole d;
    const hn::RebindToUnsigned<Whole> bits;
    const auto first = [=](auto pair) HWY_ATTR {
      return hn::BitCast(d, hn::ShiftLeft<kBfloat16Shift>(hn::BitCast(bits, pair)));
    };
    const auto second = [=](auto pair) HWY_ATTR {
      return hn::And(pair, hn::BitCast(d, hn::Set(bits, kUpperHalf)));
    };
    return hn::MulAdd(first(x), first(w), hn::MulAdd(second(x), second(w), sum));
  }
};

#if HWY_TARGET == HWY_AVX3
// In assembly, which spares compiling every kernel for one more instruction set.
struct InBfloat16 {
  static HWY_INLINE auto Pair(Single d, auto first, auto second) {
    return InEmulatedBfloat16::Pair(d, first, second);
  }

  static HWY_INLINE auto Pair(Whole d, auto first, auto second) {
    const hn::RebindToUnsigned<Whole> bits;
    constexpr uint32_t kBothHalves = 0x10001;
    constexpr uint32_t kFirstOfSecond = 16 << 16;
    const auto interleaving = hn::Add(hn::Mul(hn::Iota(bits, 0), hn::Set(bits, kBothHalves)),
                                      hn::Set(bits, kFirstOfSecond));
    auto both = hn::Undefined(bits);
    asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(both.raw) : "v"(first.raw), "v"(second.raw));
    return hn::BitCast(d, decltype(both){_mm512_permutexvar_epi16(interleaving.raw, both.raw)});
  }

  static HWY_INLINE auto MulAdd(auto x, auto w, auto sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(w.raw));
    return sum;
  }
};
#else
struct InBfloat16 : InEmulatedBfloat16 {};
#endif

// The steps of the kernel's loop.
inline int StepsFor(Arithmetic arithmetic, int depth) {
  return arithmetic == Arithmetic::kFloat ? depth : CeilDivide(depth, 2);
}

// Makes `depth` adjacent rows of `width` floats ready for the kernel, in place.
inline void Prepare(Arithmetic arithmetic, float* values, int depth, int width) {
  const int half = StepsFor(arithmetic, depth) * width;
  const int paired = depth * width - half;
  const auto pair_up = [=]<class In>(In) HWY_ATTR {
    const auto two = [](auto d, auto x, auto y) HWY_ATTR { return In::Pair(d, x, y); };
    const auto one = [](auto d, auto x) HWY_ATTR { return In::Pair(d, x, hn::Zero(d)); };
    Map(values, paired, two, values, values + half);
    Map(values + paired, half - paired, one, values + paired);
  };
  if (arithmetic == Arithmetic::kBfloat16) pair_up(InBfloat16());
  if (arithmetic == Arithmetic::kEmulatedBfloat16) pair_up(InEmulatedBfloat16());
}

template <class Body>
HWY_INLINE void WithArithmetic(Arithmetic arithmetic, const Body& body) {
  if (arithmetic == Arithmetic::kFloat) return body(InFloat());
  arithmetic == Arithmetic::kBfloat16 ? body(InBfloat16()) : body(InEmulatedBfloat16());
}
