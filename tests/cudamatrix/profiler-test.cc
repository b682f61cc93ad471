#include "cudamatrix/profiler.h"

#include <gmock/gmock.h>

#include "cudamatrix/profile-range.h"

namespace jebena {
namespace {

class WaitCounter final : public Backend {
 public:
  [[nodiscard]] std::string Description() const override { return "a counter of waits"; }
  std::unique_ptr<Buffer> Allocate(Access /*access*/, size_t /*bytes*/) override { return nullptr; }
  void UploadBytes(Buffer& /*out*/, std::span<const std::byte> /*bytes*/) override {}
  void Synchronize() override { ++waits; }

  int waits = 0;

 private:
  void UploadRows(const CuSubMatrix& /*out*/, const float* /*values*/) override {}
  void DownloadRows(const CuSubMatrix& /*in*/, float* /*values*/) override {}
  void Launch(const op::Primitive& /*primitive*/) override {}
};

TEST(Profiler, NeverWaitsForTheDeviceWhenOff) {
  WaitCounter backend;
  Profiler profiler(backend, {});
  { const ProfileRange range(backend, "work"); }
  profiler.Finish();
  EXPECT_EQ(backend.waits, 0);
}

TEST(Profiler, WaitsAtBothEndsOfARangeWhileItLives) {
  WaitCounter backend;
  {
    const Profiler profiler(backend, {.destination = ""});
    const ProfileRange range(backend, "timed");
    EXPECT_EQ(backend.waits, 1);
  }
  { const ProfileRange range(backend, "not timed"); }
  EXPECT_EQ(backend.waits, 2);
}

}  // namespace
}  // namespace jebena
