// Every type of component, in a small network. A new type needs only a line in kCases.
#pragma once

#include <fmt/core.h>

#include <string>

namespace jebena {

struct Case {
  const char* type;
  const char* options;
  int dim = 6;  // Of the layer below.
  const char* input = "below";
  bool is_flat = false;  // Its output does not depend on its input.
  const char* output = "tested";
};

inline constexpr Case kCases[] = {
    {"Affine", "input-dim=6 output-dim=4 max-change=0.5 orthonormal-constraint=-1"},
    {"BackpropTruncation", "dim=6"},
    {"BackpropTruncation",
     "dim=6 scale=0.8 clipping-threshold=0 zeroing-threshold=0 zeroing-interval=2"},
    {"BatchNorm", "dim=6"},
    {"BatchNorm", "dim=6 block-dim=2 target-rms=0.5 epsilon=0.1"},
    {"BatchNorm", "dim=6 block-dim=3 target-rms=2 test-mode=true"},
    {"BlockAffine", "input-dim=6 output-dim=4 num-blocks=2"},
    {"ClipGradient", "dim=6"},
    {"ClipGradient", "dim=6 norm-based-clipping=true"},
    {"Composite",
     "num-components=3 component1='type=BlockAffineComponent input-dim=6 output-dim=4 "
     "num-blocks=2' component2='type=TanhComponent dim=4' "
     "component3='type=NaturalGradientAffineComponent input-dim=4 output-dim=5'"},
    {"Composite",
     "num-components=2 component1='type=BatchNormComponent dim=6' "
     "component2='type=PnormComponent input-dim=6 output-dim=3'"},
    {.type = "Constant", .options = "output-dim=6", .is_flat = true},
    {.type = "Constant",
     .options = "output-dim=6 output-stddev=1 is-updatable=false",
     .is_flat = true},
    {.type = "ConstantFunction", .options = "input-dim=6 output-dim=4", .is_flat = true},
    {"Convolution",
     "input-x-dim=3 input-y-dim=4 input-z-dim=2 filt-x-dim=2 filt-y-dim=2 "
     "filt-x-step=1 filt-y-step=2 num-filters=3",
     24},
    {"Convolution",
     "input-x-dim=1 input-y-dim=3 input-z-dim=2 filt-x-dim=1 filt-y-dim=2 "
     "filt-x-step=1 filt-y-step=1 num-filters=2 input-vectorization-order=yzx"},
    {.type = "Distribute",
     .options = "input-dim=6 output-dim=2",
     .output = "Append(tested, Offset(tested, 1, 2))"},
    {"Dropout", "dim=6 dropout-proportion=0.3"},
    {"Dropout", "dim=6 dropout-proportion=0.3 dropout-per-frame=true"},
    {"Dropout", "dim=6 dropout-proportion=0.3 test-mode=true"},
    {.type = "DropoutMask", .options = "output-dim=6", .is_flat = true},
    {.type = "DropoutMask",
     .options = "output-dim=3 dropout-proportion=0.3",
     .dim = 3,
     .is_flat = true},
    {"ElementwiseProduct", "input-dim=6 output-dim=3"},
    {"ElementwiseProduct", "input-dim=8 output-dim=2", 8},
    {"FixedAffine", "input-dim=6 output-dim=4"},
    {"FixedBias", "dim=6"},
    {"FixedScale", "dim=6"},
    {"GaussianSample", "dim=3"},
    {"GaussianSample", "dim=3 test-mode=true"},
    {"GeneralDropout", "dim=6 dropout-proportion=0.3"},
    {"GeneralDropout", "dim=6 block-dim=3 time-period=2 dropout-proportion=0.2 continuous=true"},
    {"GeneralDropout", "dim=6 specaugment-max-proportion=0.6 specaugment-max-regions=2"},
    {"GeneralDropout", "dim=6 test-mode=true"},
    {"Gelu", "dim=6"},
    {.type = "GlobalPooling", .options = "dim=2", .dim = 2, .output = "ReplaceIndex(tested, t, 0)"},
    {.type = "GlobalPooling", .options = "dim=6 mode=sum", .output = "ReplaceIndex(tested, t, 0)"},
    {.type = "GlobalPooling",
     .options = "dim=6 mode=pnorm p=3",
     .output = "ReplaceIndex(tested, t, 0)"},
    {"Glu", "dim=3"},
    {"GroupNorm", "dim=6 num-groups=2"},
    {"GroupNorm", "dim=6 num-groups=6 epsilon=0.1 time-stride=2", 6, "below", false,
     "Round(tested, 2)"},
    {"GruNonlinearity", "cell-dim=3", 12},
    {"GruNonlinearity", "cell-dim=3 recurrent-dim=2 rank-in=1", 13},
    {"LayerNorm", "dim=6"},
    {"Cosine", "input-dim=6 output-dim=4 scale=2"},
    {"Linear", "input-dim=6 output-dim=4 rank-in=2 learning-rate-factor=2"},
    {"LogSoftmax", "dim=6"},
    {"LstmNonlinearity", "cell-dim=2", 10},
    {"LstmNonlinearity", "cell-dim=2 use-dropout=true", 10, "Append(below, input)"},
    {"Mask", "dim=6 state=passthrough"},
    {"Maxpooling",
     "input-x-dim=3 input-y-dim=1 input-z-dim=2 pool-x-size=2 pool-y-size=1 "
     "pool-z-size=1 pool-x-step=1 pool-y-step=1 pool-z-step=1"},
    {"NaturalGradientAffine", "input-dim=6 output-dim=4 l2-regularize=0.1 alpha=2"},
    {"NaturalGradientPerElementScale", "dim=6"},
    {"NaturalGradientPerElementScale", "dim=6 param-stddev=1 rank=2"},
    {"NaturalGradientRepeatedAffine", "input-dim=6 output-dim=8 num-repeats=2"},
    {"NoOp", "dim=6"},
    {"Normalize", "dim=6 target-rms=0.5"},
    {"Normalize", "input-dim=6 block-dim=3 add-log-stddev=true"},
    {"OutputGruNonlinearity", "cell-dim=2"},
    {"PerElementOffset", "dim=6"},
    {"PerElementOffset", "dim=6 block-dim=2 param-stddev=1 use-natural-gradient=false"},
    {"PerElementScale", "dim=6"},
    {"Permute", "column-map=5,0,1,4,2,3"},
    {"Pnorm", "input-dim=6 output-dim=2"},
    {"RectifiedLinear", "dim=6 block-dim=3 self-repair-lower-threshold=0.1"},
    {"RepeatedAffine", "input-dim=6 output-dim=9 num-repeats=3"},
    {"RestrictedAttention", "key-dim=1 value-dim=1 num-left-inputs=1 num-right-inputs=1"},
    {"RestrictedAttention",
     "key-dim=2 value-dim=3 num-left-inputs=2 num-right-inputs=1 num-heads=2 time-stride=2 "
     "num-left-inputs-required=0 output-context=false",
     22},
    {"ScaleAndOffset", "dim=6"},
    {"ScaleAndOffset", "dim=6 block-dim=3 rank=2"},
    {"SelfAttention", "num-heads=2 head-dim=2", 12},
    {"SelfAttention", "num-heads=1 head-dim=4 positions=rotary num-left-inputs=2", 12},
    {"SelfAttention",
     "num-heads=2 head-dim=1 positions=relative max-distance=1 num-right-inputs=1 time-stride=2",
     12, "below", false, "Round(tested, 2)"},
    {"Sigmoid", "dim=6"},
    {"Silu", "dim=6"},
    {"Softmax", "dim=6"},
    {"SpecAugmentTimeMask", "dim=6"},
    {"SpecAugmentTimeMask", "dim=6 zeroed-proportion=0.5 time-mask-max-frames=2"},
    {"StatisticsExtraction", "input-dim=6"},
    {"StatisticsExtraction", "input-dim=6 input-period=2 output-period=4 include-variance=false"},
    {"StatisticsPooling", "input-dim=7 left-context=1 right-context=100", 6,
     "Append(Const(2, 1), below)"},
    {"StatisticsPooling",
     "input-dim=7 input-period=2 left-context=2 right-context=2 num-log-count-features=2 "
     "output-stddevs=true",
     3, "Append(Const(2, 1), below, Sum(below, Const(16, 3)))", false, "Round(tested, 2)"},
    {"SumBlock", "input-dim=6 output-dim=2"},
    {"SumBlock", "input-dim=6 output-dim=3 scale=0.5"},
    {"SumGroup", "sizes=1,3,2"},
    {"SumGroup", "input-dim=6 output-dim=2"},
    {"Tanh", "dim=6"},
    {"Tdnn", "input-dim=6 output-dim=4 time-offsets=2,-1,0"},
    {"Tdnn",
     "input-dim=6 output-dim=4 time-offsets=-2,0 use-bias=false use-natural-gradient=false"},
    {"TimeConvolution", "input-dim=6 output-dim=4 kernel-size=3"},
    {"TimeConvolution", "input-dim=6 output-dim=9 kernel-size=4 num-groups=3 bias-stddev=1"},
    {"TimeConvolution",
     "input-dim=6 output-dim=6 kernel-size=3 num-groups=6 num-left-inputs=2 time-stride=2", 6,
     "below", false, "Round(tested, 2)"},
    {"TimeHeightConvolution",
     "num-filters-in=2 num-filters-out=3 height-in=3 height-out=3 time-offsets=-1,0,1 "
     "height-offsets=-1,0,1"},
    {"TimeHeightConvolution",
     "num-filters-in=1 num-filters-out=2 height-in=6 height-out=3 height-subsample-out=2 "
     "offsets=0,1;-3,0;0,-1;4,2 required-time-offsets=0 bias-stddev=1"},
};

// The affine layer below turns the derivative of the component's input into one of parameters.
inline std::string ConfigAround(const Case& tested) {
  return fmt::format(R"(
      input-node name=input dim=3
      component name=below type=AffineComponent input-dim=3 output-dim={}
      component-node name=below component=below input=input
      component name=tested type={}Component {}
      component-node name=tested component=tested input={}
      output-node name=output input={})",
                     tested.dim, tested.type, tested.options, tested.input, tested.output);
}

}  // namespace jebena
