// Applies the small linear maps of a scheme to rows.

using Rows = std::array<const float*, Scheme::kMost>;

enum class Stage { kSources, kTaps, kResults, kResultsBackward, kTapsBackward };

// The coefficients are known at compile time, so their zeros and ones cost nothing.
template <int kScheme, Stage kStage>
class Transform {
 public:
  // Calls `put(tag, output, col, value)` to cover the columns of all outputs.
  template <class Put>
  static HWY_INLINE void Run(const Rows& rows, int cols, const Put& put) {
    Run(rows, cols, put, std::make_integer_sequence<int, Shape().first>(),
        std::make_integer_sequence<int, Shape().second>());
  }

 private:
  static constexpr const Scheme& kOf = kSchemes[kScheme];

  // Inputs and outputs.
  static constexpr std::pair<int, int> Shape() {
    if (kStage == Stage::kSources) return {kOf.products, kOf.products};
    if (kStage == Stage::kTaps) return {kOf.taps, kOf.products};
    if (kStage == Stage::kResults) return {kOf.products, kOf.results()};
    return kStage == Stage::kResultsBackward ? std::pair(kOf.results(), kOf.products)
                                             : std::pair(kOf.products, kOf.taps);
  }

  static constexpr float Coefficient(int out, int in) {
    if (kStage == Stage::kSources) return kOf.from_sources[out][in];
    if (kStage == Stage::kTaps) return kOf.from_taps[out][in];
    if (kStage == Stage::kResults) return kOf.to_results[out][in];
    return kStage == Stage::kResultsBackward ? kOf.to_results[in][out] : kOf.from_taps[in][out];
  }

  template <int kOut, int kIn>
  static HWY_INLINE auto Plus(auto d, auto sum, auto x) {
    constexpr float kWeight = Coefficient(kOut, kIn);
    if (kWeight == 0) return sum;
    if (kWeight == 1) return hn::Add(sum, x);
    return kWeight == -1 ? hn::Sub(sum, x) : hn::MulAdd(hn::Set(d, kWeight), x, sum);
  }

  template <int kOut, int... kIn>
  static HWY_INLINE auto Output(auto d, auto... x) {
    auto sum = hn::Set(d, -0.0F);  // The compiler may drop an addition to this zero.
    ((sum = Plus<kOut, kIn>(d, sum, x)), ...);
    return sum;
  }

  template <class Put, int... kIn, int... kOut>
  static HWY_INLINE void Run(const Rows rows, int cols, const Put& put,
                             std::integer_sequence<int, kIn...>,
                             std::integer_sequence<int, kOut...>) {
    ForEachVector(0, cols, [=](auto d, int col) HWY_ATTR {
      [=](auto... x) HWY_ATTR {
        (put(d, kOut, col, Output<kOut, kIn...>(d, x...)), ...);
      }(hn::LoadU(d, rows[kIn] + col)...);
    });
  }
};

// A place for Transform::Run(): a plain row for each output.
struct IntoRows {
  HWY_INLINE void operator()(auto d, int out, int col, auto value) const {
    hn::StoreU(value, d, row + out * output_step + col);
  }

  float* row;
  ptrdiff_t output_step;
};

// Calls `body` with the scheme's number as a constant.
template <class Body>
void WithScheme(const Scheme& scheme, const Body& body) {
  [&]<int... kScheme>(std::integer_sequence<int, kScheme...>) HWY_ATTR {
    ((&scheme == &kSchemes[kScheme] ? body(std::integral_constant<int, kScheme>()) : void()), ...);
  }
  (std::make_integer_sequence<int, Size(kSchemes)>());
}
