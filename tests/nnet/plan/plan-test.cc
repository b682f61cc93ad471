// What a plan must avoid: spliced copies, needless memory, and work that no output needs.
#include "nnet/plan/plan.h"

#include <gmock/gmock.h>

#include <set>

#include "cudamatrix/cpu/cpu-backend.h"
#include "nnet/computer/bucket.h"
#include "nnet/plan/problems.h"
#include "support/devices.h"

namespace jebena {
namespace {

// A spliced first layer, then TDNN-F layers with the given strides. The context is 1 + their sum.
Network FactoredNetwork(const std::vector<int>& strides) {
  std::string config = R"(
      input-node name=input dim=16
      component name=out0 type=AffineComponent input-dim=48 output-dim=64
      component-node name=out0 component=out0 input=Append(Offset(input, -1), input, Offset(input, 1))
  )";
  for (int i = 1; i <= Size(strides); ++i) {
    config += fmt::format(R"(
      component name=down{0} type=TdnnComponent input-dim=64 output-dim=16 time-offsets=-{2},0
      component-node name=down{0} component=down{0} input=out{1}
      component name=up{0} type=TdnnComponent input-dim=16 output-dim=64 time-offsets=0,{2}
      component-node name=up{0} component=up{0} input=down{0}
      component name=relu{0} type=RectifiedLinearComponent dim=64
      component-node name=relu{0} component=relu{0} input=up{0}
      component name=norm{0} type=BatchNormComponent dim=64
      component-node name=norm{0} component=norm{0} input=relu{0}
      component name=out{0} type=NoOpComponent dim=64
      component-node name=out{0} component=out{0} input=Sum(Scale(0.66, out{1}), norm{0})
    )",
                          i, i - 1, strides[i - 1]);
  }
  return NetworkFrom(config + fmt::format("output-node name=output input=out{}", strides.size()));
}

Request Subsampled(const std::vector<int>& lengths) {
  return {.inputs = {{"input", Frames(lengths, 20, 20)}},
          .outputs = {{"output", Frames(lengths, 0, 0, 3)}},
          .with_gradient = true};
}

class Plans : public testing::Test {
 protected:
  const std::unique_ptr<Backend> backend_ = MakeCpuBackend(1);
};

TEST_F(Plans, SplicingAndSubsamplingAreViews) {
  for (const std::vector<int>& lengths : {std::vector{150, 150}, {150, 90}}) {
    const Plan plan = PlanFor(FactoredNetwork({1, 1, 3, 3}), Subsampled(lengths));
    EXPECT_THAT(plan.gathers, testing::IsEmpty());
    EXPECT_THAT(plan.matrices,
                testing::Each(testing::Field(&PlanMatrix::cols, testing::AnyOf(16, 64))));
  }
}

TEST_F(Plans, OnlyTheNeededFramesAreComputed) {
  const Network network = FactoredNetwork({1, 3});
  const Dataflow flow(network);
  const Plan plan = PlanFor(network, Subsampled({30}));
  std::map<std::string, int> frames;
  for (int v = 0; v < flow.size(); ++v) frames[flow[v].name] = plan.layouts[v].size();
  EXPECT_EQ(frames["out2"], 10);
  EXPECT_EQ(frames["down2"], 11);
  EXPECT_EQ(frames["out1"], 12);
  EXPECT_EQ(frames["down1"], 24);
  EXPECT_EQ(frames["out0"], 36);
  EXPECT_EQ(frames["input"], 38);
}

TEST_F(Plans, APlanDoesNotDependOnTheNumberOfSequences) {
  const Network network = FactoredNetwork({1, 3});
  const Dataflow flow(network);
  EXPECT_EQ(DescribePlan(flow, PlanFor(network, Subsampled({30}))),
            DescribePlan(flow, PlanFor(network, Subsampled({30, 30, 30}))));
}

TEST_F(Plans, InferenceMemoryDoesNotGrowWithDepth) {
  Request request = Subsampled({3000});
  request.with_gradient = false;
  const int64_t shallow = PlanFor(FactoredNetwork({1, 1, 1}), request).arena_bytes;
  EXPECT_LT(PlanFor(FactoredNetwork(std::vector(15, 1)), request).arena_bytes, shallow * 11 / 10);
}

TEST_F(Plans, TrainingKeepsTwoWideMatricesPerLayer) {
  const Request request = Subsampled({3000});
  const int64_t ten_layers = PlanFor(FactoredNetwork(std::vector(15, 1)), request).arena_bytes -
                             PlanFor(FactoredNetwork(std::vector(5, 1)), request).arena_bytes;
  EXPECT_LT(ten_layers, 10 * 3100 * (2 * 64 + 16) * sizeof(float));
}

// h(t) = tanh(W [input(t), h(t + delay)]).
Network Recurrent(int delay, std::string_view source = "input") {
  return NetworkFrom(fmt::format(R"(
      input-node name=input dim=5
      component name=gates type=AffineComponent input-dim=8 output-dim=3
      component-node name=gates component=gates input=Append({}, IfDefined(Offset(h, {})))
      component name=h type=TanhComponent dim=3
      component-node name=h component=h input=gates
      output-node name=output input=h)",
                                 source, delay));
}

Request Whole(const std::vector<int>& lengths) {
  return {{{"input", Frames(lengths)}}, {{"output", Frames(lengths)}}, true};
}

TEST_F(Plans, ALoopStepsOnlyThroughWhatDependsOnIt) {
  for (const int delay : {-3, 1}) {
    const Plan plan = PlanFor(Recurrent(delay), Whole({30, 17}));
    std::map<int, std::vector<int>> frames_by_width;  // Of the GEMMs' inputs.
    std::vector<int> gradient_frames;
    for (const Step& step : plan.steps) {
      if (const auto* gradient = std::get_if<step::Gradient>(&step.action)) {
        for (const auto& call : gradient->calls) gradient_frames.push_back(call.slots);
      }
      const auto* forward = std::get_if<step::Forward>(&step.action);
      if (forward == nullptr) continue;
      for (const Tile& tile : forward->in)
        frames_by_width[tile.view.cols].push_back(tile.view.slots);
    }
    EXPECT_THAT(frames_by_width[5], testing::ElementsAre(30));
    EXPECT_THAT(frames_by_width[3], testing::Each(std::abs(delay)));
    EXPECT_THAT(gradient_frames, testing::ElementsAre(30));
    EXPECT_THAT(plan.gathers, testing::IsEmpty());
  }
}

TEST_F(Plans, ALoopComputesOnlyTheChainsThatAreUsed) {
  const Network network = Recurrent(-3);
  const Dataflow flow(network);
  const Plan plan = PlanFor(network, Subsampled({30}));
  for (int v = 0; v < flow.size(); ++v) {
    if (flow[v].name != "h") continue;
    EXPECT_EQ(plan.layouts[v].set().TimeSpan(), (Interval{-18, 27}));
    EXPECT_EQ(plan.layouts[v].size(), 16);
  }
}

TEST_F(Plans, ALoopThatCannotStartIsRefused) {
  const auto says = [](const char* text) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
  };
  EXPECT_THAT([&] { PlanFor(Recurrent(-1, "IfDefined(input)"), Whole({4})); },
              says("never starts"));
  EXPECT_THAT([&] { Recurrent(0); }, says("no delay: gates <- h <- gates"));
  EXPECT_THAT([&] { Recurrent(-1, "Append(Offset(h, -2), Const(1, 2))"); },
              says("needs IfDefined or Failover"));
  const Network cancelling = NetworkFrom(R"(
      input-node name=input dim=1
      component name=same type=NoOpComponent dim=1
      component-node name=a component=same input=Sum(input, IfDefined(Offset(b, -1)))
      component-node name=b component=same input=Offset(a, 1)
      output-node name=output input=a)");
  EXPECT_THAT([&] { PlanFor(cancelling, Whole({4})); }, says("depends on itself"));
}

class CountingBackend final : public ForwardingBackend {
 public:
  CountingBackend() : ForwardingBackend(*SharedBackend("cpu")) {}
  std::unique_ptr<Buffer> Allocate(Access access, size_t bytes) override {
    ++allocations;
    return inner_.Allocate(access, bytes);
  }

  int allocations = 0;
};

TEST(Buckets, PadByAtMostAnEighth) {
  std::set<int> buckets;
  for (int frames = 16; frames < 2000; ++frames) {
    EXPECT_THAT(BucketOf(frames) - frames, testing::AllOf(testing::Ge(0), testing::Le(frames / 8)));
    buckets.insert(BucketOf(frames));
  }
  EXPECT_LT(buckets.size(), 50);
}

TEST_F(Plans, NoBucketIsUsedWhereItWouldChangeResultsOrCannotHelp) {
  const auto planned_frames = [&](std::string_view type, const Request& request) {
    const Network network = NetworkFrom(fmt::format(R"(
        input-node name=input dim=1
        component name=a type={}Component dim=1
        component-node name=a component=a input=Sum(input, IfDefined(Offset(a, 3)))
        output-node name=output input=a)",
                                                    type));
    return PlanFor(network, request).layouts[Dataflow(network).Output("output")].size();
  };
  const int longest = BucketOf(40) + 1;
  Request request{.inputs = {{"input", Frames({longest, 5})}},
                  .outputs = {{"output", Frames({longest, 5})}},
                  .with_gradient = true};
  EXPECT_EQ(planned_frames("Tanh", request), BucketOf(longest));
  EXPECT_EQ(planned_frames("BatchNorm", request), longest);
  request.max_deriv_time = longest;
  EXPECT_EQ(planned_frames("Tanh", request), longest);
}

TEST(Buckets, LeaveSparseTimesAlone) {
  const SlotSet sparse({{.t = 0}, {.t = 1}, {.t = BucketOf(8'000'000)}});
  EXPECT_EQ(PaddedToBucket(std::array{SequenceRequest{{{0, sparse}}, {{1, sparse}}}}),
            std::nullopt);
}

TEST(Computer, MixedLengthsOfOneBucketShareAPlanAndGiveWhatAFreshOneDoes) {
  Backend& backend = *SharedBackend("cpu");
  const DeviceNetwork network({backend}, FactoredNetwork({1, 3}));
  const auto results = [&](Computer& computer, const Problem& problem) {
    Gradient gradient(network);
    const Matrix output = Forward(computer, problem);
    Backward(backend, computer, problem, gradient);
    return std::pair(output, Download(backend, gradient.tensors().parameters().chunks()));
  };
  Computer computer(network);
  Random random(1);
  const int longest = 3 * BucketOf(50);
  for (const std::vector<int>& lengths :
       {std::vector{longest, 90, 20}, {7, longest - 4, 100}, {longest - 9, longest - 9, 1}}) {
    const Problem problem = RandomProblem(random, network.network(), Subsampled(lengths));
    Computer fresh(network);
    EXPECT_TRUE(results(computer, problem) == results(fresh, problem));
  }
  EXPECT_EQ(computer.plans().plans_made(), 1);
  computer.Prepare(Subsampled({longest + 1, 90, 20}));
  EXPECT_EQ(computer.plans().plans_made(), 2);
}

TEST(Computer, AShapeThatWasSeenBeforeAllocatesNothing) {
  CountingBackend backend;
  const DeviceNetwork network({backend}, FactoredNetwork({1, 3}));
  Computer computer(network);
  Gradient gradient(network);
  Random random(1);
  const auto run_both_shapes = [&] {
    for (const std::vector<int>& lengths : {std::vector{30, 30}, {12, 60, 33}}) {
      const Problem problem = RandomProblem(random, network.network(), Subsampled(lengths));
      Forward(computer, problem);
      Backward(backend, computer, problem, gradient);
    }
    return std::exchange(backend.allocations, 0);
  };
  EXPECT_GT(run_both_shapes(), 0);
  EXPECT_EQ(run_both_shapes(), 0);
}

TEST_F(Plans, DerivativesAreZeroOutsideTheirTimes) {
  const Network on_host = NetworkFrom(R"(
      input-node name=input dim=1
      component name=a type=AffineComponent input-dim=1 output-dim=1
      component-node name=a component=a input=input
      component name=b type=TdnnComponent input-dim=1 output-dim=1 time-offsets=1
      component-node name=b component=b input=Offset(a, -2)
      output-node name=output input=b)");
  const DeviceNetwork network({*backend_}, on_host);
  Computer computer(network);
  Gradient gradient(network);
  Problem problem{{{{"input", Frames({6}, 1)}}, {{"output", Frames({6})}}, true, 1, 4},
                  {Matrix(7, 1)},
                  {6, 1, {1, 2, 4, 8, 16, 32}}};
  Forward(computer, problem);
  Backward(*backend_, computer, problem, gradient);
  // Three times must lie from 1 to 4: the output's t, the Tdnn's input at t + 1, and `a` at t - 1.
  EXPECT_FLOAT_EQ(Download(*backend_, gradient.tensors().parameters().Segment(0).back())(0, 0),
                  (4 + 8) * MapNamed(on_host, "b").weights()(0, 0));
}

TEST_F(Plans, AnIndexThatComesTwiceIsRefused) {
  Request request = Subsampled({30});
  request.outputs.front().indexes.push_back({0, 3});
  EXPECT_THAT([&] { PlanFor(FactoredNetwork({1}), request); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("\"output\" has an index twice")));
}

}  // namespace
}  // namespace jebena
