// The one pool that owns the cores. It is OpenMP's, because oneDNN uses that too.
#pragma once

#include <cstdint>
#include <functional>

namespace jebena::cpu {

class Threads {
 public:
  // 0 means every core that the process may use.
  explicit Threads(int count);

  [[nodiscard]] int count() const { return count_; }

  // Cuts 0 ... size into consecutive parts, each starting at a multiple of `grain`, and calls
  // `work(begin, end)` for each. `cost` is roughly the elements touched per item: small jobs stay
  // on one thread. The cuts depend on nothing else, so results repeat.
  template <class Function>
  void Split(int size, int grain, int64_t cost, const Function& work) const {
    SplitErased(size, grain, cost, std::cref(work));  // A reference is stored without allocating.
  }

 private:
  void SplitErased(int size, int grain, int64_t cost,
                   const std::function<void(int, int)>& work) const;

  int count_;
};

}  // namespace jebena::cpu
