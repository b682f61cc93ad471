// Training never waits for the work that it has just queued, so a GPU is never left idle.
#include <gtest/gtest.h>

#include "support/devices.h"
#include "support/networks.h"
#include "train/trainer.h"

namespace jebena {
namespace {

// Passes everything on, and counts the waits that a device with a queue would make.
class WaitCounter final : public ForwardingBackend {
 public:
  WaitCounter() : ForwardingBackend(*SharedBackend("cpu")) {}

  struct Waits {
    int for_this_minibatch = 0;
    int for_earlier_ones = 0;
  };

  Waits NextMinibatch() {
    minibatch_start_ = queued_;
    return std::exchange(waits_, {});
  }

  Arrival StartDownload(const CuSubMatrix& in) override {
    return [this, place = ++queued_, arrival = inner_.StartDownload(in)](std::span<float> values) {
      WaitFor(place);
      arrival(values);
    };
  }
  void Synchronize() override { WaitFor(++queued_); }
  [[nodiscard]] bool IsAsynchronous() const override { return true; }

 private:
  void DownloadRows(const CuSubMatrix& in, float* values) override {
    Synchronize();
    ForwardingBackend::DownloadRows(in, values);
  }

  void WaitFor(int place) {
    if (place <= done_) return;
    done_ = place;
    ++(place > minibatch_start_ ? waits_.for_this_minibatch : waits_.for_earlier_ones);
  }

  int queued_ = 0;
  int done_ = 0;
  int minibatch_start_ = 0;
  Waits waits_;
};

std::vector<WaitCounter::Waits> WaitsOfEachMinibatch(int layers, std::string_view options) {
  std::string config = "input-node name=n0 dim=6\n";
  for (int i = 1; i <= layers; ++i) {
    config += fmt::format(R"(
        component name=c{0} type=TdnnComponent input-dim=6 output-dim=6 time-offsets=0 max-change=0.01 orthonormal-constraint=-1 {2}
        component-node name=n{0} component=c{0} input=n{1})",
                          i, i - 1, options);
  }
  config += fmt::format("\noutput-node name=output input=n{} objective=quadratic", layers);
  WaitCounter counter;
  Trainer trainer({counter}, NetworkFrom(config), {.momentum = 0.5, .print_interval = 1000});
  Random random(1);
  std::vector<WaitCounter::Waits> waits;
  for (int step = 0; step < 20; ++step) {
    const std::vector<Index> frames = Frames({9, 4 + step % 3});
    const GeneralMatrix values(RandomMatrix(random, Size(frames), 6));
    Minibatch minibatch =
        MakeMinibatch(trainer.network(), {{{"n0", frames, values}, {"output", frames, values}}});
    trainer.Train(minibatch);
    waits.push_back(counter.NextMinibatch());
  }
  return waits;
}

// At its end, a minibatch collects two results of the one before: the objective, and whether the
// step was finite.
TEST(Waits, PlainTrainingNeverWaitsForItsOwnMinibatch) {
  for (const auto& waits : WaitsOfEachMinibatch(5, "use-natural-gradient=false")) {
    EXPECT_EQ(waits.for_this_minibatch, 0);
    EXPECT_LE(waits.for_earlier_ones, 2);
  }
}

TEST(Waits, NaturalGradientWaitsOnceForAllLayersAfterItHasStarted) {
  const std::vector<WaitCounter::Waits> all = WaitsOfEachMinibatch(5, "");
  EXPECT_EQ(all.front().for_this_minibatch, 5 * 2 * 3);  // Layers, sides, starting rounds.
  for (const auto& waits : std::span(all).subspan(1)) {
    EXPECT_EQ(waits.for_this_minibatch, 0);
    EXPECT_LE(waits.for_earlier_ones, 2);  // The objective arrives before natural gradient's sums.
  }
}

}  // namespace
}  // namespace jebena
