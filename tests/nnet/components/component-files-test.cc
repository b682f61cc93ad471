// Stored forms and configs of components: older spellings, statistics, and mistakes.
#include <gmock/gmock.h>

#include "base/text.h"
#include "nnet/components/component-info.h"
#include "nnet/components/lone-component.h"
#include "nnet/components/tensors.h"
#include "support/scratch-folder.h"

namespace jebena {
namespace {

using testing::HasSubstr;

std::unique_ptr<Component> Parsed(std::string_view bytes) {
  ScratchFolder folder;
  Reader reader(folder.Write("component", bytes));
  reader.BeginObject();
  return ReadComponent(reader);
}

// `body` goes between the tokens of the type.
std::unique_ptr<Component> Parsed(std::string_view type, std::string_view body) {
  return Parsed(fmt::format("<{0}Component> {1} </{0}Component> ", type, body));
}

// The text form on one line, without the tokens of the type.
std::string Body(const Component& component) {
  ScratchFolder folder;
  Output output(folder.Path("component"));
  Writer writer(output, Encoding::kText);
  WriteComponent(writer, component);
  output.Commit();
  const std::string text = folder.Read("component");
  const std::vector<std::string_view> words = Words(text);
  return Join({words.begin() + 1, words.end() - 1}, " ");
}

template <class Function>
std::string ErrorOf(const Function& function) {
  try {
    function();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

struct Example {
  const char* type;
  const char* given;
  const char* expected;
};

constexpr Example kOlderSpellings[] = {
    {"BackpropTruncation", "<Dim> 2 <ClippingThreshold> 3 <ZeroingThreshold> 2 <ZeroingInterval> 4",
     "<Dim> 2 <Scale> 1 <ClippingThreshold> 3"},
    {"BlockAffine",
     "<LearningRate> 1 <NumBlocks> 1 <LinearParams> [ 2 ] <BiasParams> [ 3 ] <IsGradient> T",
     "<IsGradient> T <LearningRate> 1"},
    {"ClipGradient",
     "<Dim> 2 <ClippingThreshold> 3 <NormBasedClipping> T <NumElementsClipped> 4 "
     "<NumElementsProcessed> 9",
     "<SelfRepairClippedProportionThreshold> 1 <SelfRepairTarget> 0 <SelfRepairScale> 0 "
     "<NumElementsClipped> 4 <NumElementsProcessed> 9 <NumSelfRepaired> 0"},
    {"Constant", "<L2Regularize> 2 <Output> [ 1 ] <IsUpdatable> F <UseNaturalGradient> T",
     "<L2Regularize> 2 <LearningRate> 0.001 <Output> [ 1 ] <IsUpdatable> F"},
    {"DropoutMask", "<OutputDim> 2 <DropoutProportion> 0.1 <Continuous>",
     "<TestMode> F <Continuous>"},
    {"NaturalGradientPerElementScale",
     "<LearningRate> 1 <Params> [ 2 ] <IsGradient> T <Rank> 3 <Alpha> 5 <MaxChangePerMinibatch> 1",
     "<IsGradient> T <LearningRate> 1 <Params> [ 2 ] <IsGradient> T <Rank> 3"},
    {"PerElementOffset", "<LearningRate> 1 <Offsets> [ 1 2 ] <IsGradient> F",
     "<Offsets> [ 1 2 ] <Dim> 2 <UseNaturalGradient> T"},
    {"PerElementScale", "<LearningRate> 1 <Params> [ 2 ] <IsGradient> T",
     "<IsGradient> T <LearningRate>"},
};

TEST(ComponentFiles, TakeOlderSpellings) {
  for (const auto& [type, given, expected] : kOlderSpellings) {
    EXPECT_THAT(Body(*Parsed(type, given)), HasSubstr(expected));
  }
  EXPECT_EQ(Body(*Parsed("<SumGroupComponent> <Sizes> [ 1 2 ] <SumGroupComponent> ")),
            "<Sizes> [ 1 2 ]");

  using namespace std::string_literals;
  const Vector map = {1.0001, 0, 7};
  EXPECT_EQ(Body(*Parsed("\0B<PermuteComponent> <ColumnMap> FV \4\3\0\0\0"s +
                         std::string(reinterpret_cast<const char*>(map.data()), 12) +
                         "</PermuteComponent> ")),
            "<ColumnMap> [ 1 0 2 ]");
}

constexpr Example kBadFiles[] = {
    {"BlockAffine", "<NumBlocks> 2 <LinearParams> [ 1 ; 2 ; 3 ] <BiasParams> [ 1 2 3 ]",
     "num-blocks=2 does not divide output-dim=3"},
    {"Composite", "<NumComponents> 1 <CompositeComponent>",
     "member 1: a CompositeComponent cannot"},
    {"Composite", "<NumComponents> 0", "num-components must be positive"},
    {"FixedScale", "<Scales> [ ]", "dim must be positive"},
    {"GruNonlinearity", "<CellDim> 2 <RecurrentDim> 1 <w_h> [ 1 2 ]",
     "<w_h> is 1 x 2; expected 2 x 1"},
    {"LstmNonlinearity", "<Params> [ 1 ; 2 ] <SelfRepairConfig> [ ]", "<Params> has 2 rows"},
    {"LstmNonlinearity", "<Params> [ 1 ; 2 ; 3 ] <SelfRepairConfig> [ 1 ]",
     "has 1 values; expected 10"},
    {"LstmNonlinearity",
     "<Params> [ 1 ; 2 ; 3 ] <ValueAvg> [ 1 2 3 4 5 ] <SelfRepairConfig> [ 0 0 0 0 0 0 0 0 0 0 ]",
     "<ValueAvg> has 1 rows; expected 5"},
    {"OutputGruNonlinearity", "<CellDim> 2 <w_h> [ 1 ]", "<w_h> has 1 values; expected 2"},
    {"RepeatedAffine", "<NumRepeats> 2 <LinearParams> [ 1 ] <BiasParams> [ ]",
     "the bias has 0 values"},
    {"RepeatedAffine", "<NumRepeats> 9000000 <LinearParams> [ 1 2 ] <BiasParams> [ 1 ]",
     "would have 18000000 columns"},
    {"ScaleAndOffset", "<Dim> 2 <Scales> [ 1 ] <Offsets> [ 1 2 ]", "2 offsets for 1 scales"},
};

constexpr Example kBadConfigs[] = {
    {"BackpropTruncation", "dim=2 zeroing-interval=0", "must be positive"},
    {"BlockAffine", "input-dim=5 output-dim=4 num-blocks=2",
     "num-blocks=2 does not divide input-dim=5"},
    {"ClipGradient", "dim=2 clipping-threshold=-1", "cannot be negative"},
    {"Composite", "num-components=2 component1='type=TanhComponent dim=2'",
     "component2= is missing"},
    {"Composite",
     "num-components=2 component1='type=TanhComponent dim=2' component2='type=TanhComponent dim=3'",
     "component2: it takes dim 3, but the one before it gives dim 2"},
    {"Composite", "num-components=1 component1='type=DropoutComponent dim=2'",
     "a DropoutComponent cannot be part"},
    {"Composite", "num-components=1 component1='type=GaussianSampleComponent dim=2'",
     "a GaussianSampleComponent cannot be part"},
    {"Composite", "num-components=1 component1='type=TanhComponent dim=2' max-change=1",
     "takes no max-change="},
    {"Convolution",
     "input-x-dim=4 input-y-dim=1 input-z-dim=1 filt-x-dim=1 filt-y-dim=1 filt-x-step=2 "
     "filt-y-step=1",
     "filt-x-step=2 does not divide input-x-dim - filt-x-dim, which is 3"},
    {"DropoutMask", "output-dim=2 dropout-proportion=1.5", "must be from 0 to 1"},
    {"ElementwiseProduct", "input-dim=2 output-dim=2", "at least twice"},
    {"GruNonlinearity", "cell-dim=2 recurrent-dim=3", "recurrent-dim must be from 1 to cell-dim=2"},
    {"LstmNonlinearity", "cell-dim=0", "cell-dim must be positive"},
    {"Maxpooling",
     "input-x-dim=3 input-y-dim=1 input-z-dim=1 pool-x-size=1 pool-y-size=1 pool-z-size=1 "
     "pool-x-step=2 pool-y-step=1 pool-z-step=1",
     "pool-x-step=2 is above pool-x-size=1"},
    {"Maxpooling",
     "input-x-dim=65536 input-y-dim=65536 input-z-dim=1 pool-x-size=1 pool-y-size=1 pool-z-size=1 "
     "pool-x-step=1 pool-y-step=1 pool-z-step=1",
     "the input would have 4294967296 columns"},
    {"NaturalGradientPerElementScale", "dim=2 rank=0", "must be positive"},
    {"PerElementOffset", "dim=4 block-dim=3", "block-dim=3 does not divide dim=4"},
    {"Permute", "column-map=0,2", "has 2, which is not from 0 to 1"},
    {"Permute", "column-map=1,1", "has 1 twice"},
    {"Pnorm", "input-dim=5 output-dim=2", "output-dim=2 does not divide input-dim=5"},
    {"SpecAugmentTimeMask", "dim=2 time-mask-max-frames=1", "must be above 1"},
    {"SumGroup", "sizes=2,0", "the size of a group must be positive"},
};

TEST(ComponentFiles, SayWhatIsWrong) {
  for (const Example& bad : kBadFiles) {
    EXPECT_THAT(ErrorOf([&] { Parsed(bad.type, bad.given); }), HasSubstr(bad.expected));
  }
  for (const Example& bad : kBadConfigs) {
    EXPECT_THAT(ErrorOf([&] { Configured(fmt::format("{}Component {}", bad.type, bad.given)); }),
                HasSubstr(bad.expected));
  }
}

TEST(ComponentConfigs, TakeTensorsFromFiles) {
  ScratchFolder folder;
  const std::string path = folder.Write("values", "[ 1 2 3 ]");
  const auto body = [&](std::string_view start) {
    return Body(*Configured(fmt::format("{}={}", start, path)));
  };
  for (const char* start :
       {"PerElementScaleComponent dim=3 vector", "NaturalGradientPerElementScaleComponent scales",
        "PerElementOffsetComponent vector", "FixedScaleComponent scales",
        "FixedBiasComponent bias"}) {
    EXPECT_THAT(body(start), HasSubstr("[ 1 2 3 ]"));
  }
  EXPECT_THAT(body("ConvolutionComponent input-x-dim=4 input-y-dim=1 input-z-dim=1 filt-x-dim=2 "
                   "filt-y-dim=1 filt-x-step=2 filt-y-step=1 matrix"),
              HasSubstr("<FilterParams> [ 1 2 ] <BiasParams> [ 3 ]"));
  EXPECT_THAT(ErrorOf([&] { body("PerElementScaleComponent dim=2 vector"); }),
              HasSubstr("dim=2, but vector= gives 3"));
  EXPECT_EQ(Body(*Configured("FixedScaleComponent dim=2 scale=3")), "<Scales> [ 3 3 ]");
}

TEST(ScaleAndOffset, KeepsItsScalesAwayFromZeroOnlyInTheForwardPass) {
  LoneComponent scaler(
      Parsed("ScaleAndOffset", "<Dim> 3 <Scales> [ 0 -1e-9 2 ] <Offsets> [ 0 0 1 ]"), {0}, 1);
  EXPECT_EQ(scaler.Forward(Filled(1, 3, 1)), Matrix(1, 3, {1e-4, -1e-4, 3}));
  EXPECT_EQ(scaler.Backward(Filled(1, 3, 1)), Matrix(1, 3, {0, -1e-9, 2}));
}

TEST(Averaging, WeighsTheStatisticsOfAnLstmByTheirCounts) {
  const auto lstm = [](int value, int count) {
    return Parsed("LstmNonlinearity",
                  fmt::format("<Params> [ 1 ; 1 ; 1 ] <ValueAvg> [ 0 ; 0 ; 0 ; 0 ; {} ] "
                              "<SelfRepairConfig> [ 0 0 0 0 0 1 1 1 1 1 ] <Count> {}",
                              value, count));
  };
  const std::unique_ptr<Component> sum = lstm(1, 30);
  AddScaled(*sum, *lstm(5, 20), 0.5);
  EXPECT_THAT(Body(*sum), HasSubstr("<ValueAvg> [ 0 0 0 0 2 ]"));
  EXPECT_THAT(Body(*sum),
              HasSubstr("[ 0 0 0 0 0 1 1 1 1 1 ] <SelfRepairProb> [ 0 0 0 0 0 ] <Count> 40"));
  EXPECT_THAT(DescribeComponent(*sum),
              HasSubstr("m_t_tanh={ self-repair-lower-threshold=0, self-repair-scale=1, "
                        "value-avg=[ 2.0 ], deriv-avg=[ 0 ] }"));
}

TEST(Averaging, CutsTheCountsOfClipGradientAndLeavesItsTallies) {
  const std::unique_ptr<Component> clip =
      Parsed("ClipGradient",
             "<Dim> 1 <NumElementsClipped> 3 <NumElementsProcessed> 9 <NumSelfRepaired> 2 "
             "<NumBackpropped> 8");
  Scale(*clip, 0.5);
  AddScaled(*clip, *clip->Clone(), 1);
  EXPECT_THAT(Body(*clip),
              HasSubstr("> 2 <NumElementsProcessed> 8 <NumSelfRepaired> 2 <NumBackpropped> 8"));
  EXPECT_THAT(DescribeComponent(*clip), HasSubstr(" clipped-proportion=0.25,"));
  ScaleStatistics(*clip, 0);
  EXPECT_THAT(Body(*clip), HasSubstr("> 0 <NumSelfRepaired> 0 <NumBackpropped> 0"));
}

TEST(Composite, ReachesItsMembers) {
  const std::unique_ptr<Component> composite = Parsed("Composite", R"(
      <LearningRateFactor> 2 <NumComponents> 4
      <PerElementScaleComponent> <LearningRateFactor> 3 <Params> [ 1 ] </PerElementScaleComponent>
      <BatchNormComponent> <Dim> 1 <TestMode> T <Count> 7 </BatchNormComponent>
      <TanhComponent> <Dim> 1 <Count> 9 </TanhComponent>
      <ConstantFunctionComponent> <InputDim> 1 <Output> [ 5 ] <IsUpdatable> F
      </ConstantFunctionComponent>)");
  EXPECT_EQ(ParameterCount(*composite), 1);
  composite->SetLearningRate(0.5);
  ScaleStatistics(*composite, 0);
  Scale(*composite, 2);
  for (const char* expected : {"2 <LearningRate> 1 <MaxRowsProcess>",
                               "3 <LearningRate> 3 <Params> [ 2 ]", "<TestMode> T <Count> 14",
                               "<DerivAvg> [ ] <Count> 0", "0.001 <InputDim> 1 <Output> [ 5 ]"}) {
    EXPECT_THAT(Body(*composite), HasSubstr(expected));
  }
  const std::unique_ptr<Component> other =
      Configured("CompositeComponent num-components=1 component1='type=TanhComponent dim=1'");
  EXPECT_THAT(ErrorOf([&] { AddScaled(*composite, *other, 1); }),
              HasSubstr("it has 1 members, but 4 in the first model"));
}

}  // namespace
}  // namespace jebena
