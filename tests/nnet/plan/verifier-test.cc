// The verifier finds each kind of fault. That it passes right plans, every other test shows.
#include "nnet/plan/verifier.h"

#include <gmock/gmock.h>

#include "nnet/computer/shapes.h"
#include "support/networks.h"

namespace jebena {
namespace {

using testing::HasSubstr;
using testing::Optional;

class Verifier : public testing::Test {
 protected:
  step::Forward& Layer() { return std::get<step::Forward>(plan_.steps[1].action); }

  const Network network_ = NetworkFrom(R"(
      input-node name=input dim=4
      component name=a type=AffineComponent input-dim=8 output-dim=4
      component-node name=a component=a input=Append(input, Offset(input, 1))
      output-node name=output input=a)");
  const Dataflow flow_{network_};
  const Request request_{.inputs = {{"input", Frames({5}, 0, 1)}},
                         .outputs = {{"output", Frames({5})}}};
  Plan plan_ = MakePlan(flow_, Shapes(flow_, request_).Union(), {});
};

TEST_F(Verifier, IsOnInTestsAndPassesARightPlan) {
  EXPECT_NE(std::getenv("JEBENA_VERIFY_PLANS"), nullptr);
  EXPECT_EQ(FindFault(flow_, plan_), std::nullopt);
}

TEST_F(Verifier, FindsAReadBeforeAWrite) {
  Layer().mode = WriteMode::kAccumulate;
  EXPECT_THAT(FindFault(flow_, plan_), Optional(HasSubstr("step 1: slot 0 of matrix 1 is read")));
}

TEST_F(Verifier, FindsLiveMatricesThatOverlap) {
  plan_.matrices[Layer().out.matrix].offset = plan_.matrices[Layer().in[0].view.matrix].offset;
  EXPECT_THAT(FindFault(flow_, plan_), Optional(HasSubstr("overlap")));
}

TEST_F(Verifier, FindsShapesThatDisagree) {
  --Layer().out.cols;
  EXPECT_THAT(FindFault(flow_, plan_), Optional(HasSubstr("5 x 3, not 5 x 4")));
  Layer().out.cols += 2;
  EXPECT_THAT(FindFault(flow_, plan_), Optional(HasSubstr("outside matrix")));
}

TEST_F(Verifier, FindsBfloat16WhereItIsNotTaken) {
  plan_.matrices[plan_.values[flow_.Input("input")].matrix].type = ElementType::kBfloat16;
  EXPECT_THAT(FindFault(flow_, plan_), testing::Optional(testing::HasSubstr("in bf16")));
}

}  // namespace
}  // namespace jebena
