#include "cudamatrix/waiting-strands.h"

#include <algorithm>
#include <array>

#include "base/integers.h"
#include "cudamatrix/profile-range.h"

namespace jebena {

int WaitingStrands::Open() {
  if (std::exchange(is_joined_, false) && open_ == 0) {
    strands_.clear();
    ReuseMemory();
  }
  ++open_;
  strands_.emplace_back();
  return Size(strands_) - 1;
}

CuSubMatrix WaitingStrands::Matrix(int rows, int cols) {
  constexpr size_t kFirstCapacity = 1 << 16;
  const int stride = PaddedStride(cols);
  const size_t size = RoundUp(size_t{1} * rows * stride, kMatrixAlignment);
  if (blocks_.empty() || blocks_.back().used + size > blocks_.back().capacity)
    AddBlock(std::max(size, blocks_.empty() ? kFirstCapacity : blocks_.back().capacity));
  Block& block = blocks_.back();
  return {block.memory.get(), std::exchange(block.used, block.used + size), rows, cols, stride};
}

void WaitingStrands::AddBlock(size_t capacity) {
  GrowingBuffer memory(backend_);
  memory.Reserve(sizeof(float) * capacity);
  blocks_.push_back({std::move(memory), capacity});
}

// Several blocks become one, with room for a somewhat larger minibatch.
void WaitingStrands::ReuseMemory() {
  if (blocks_.size() > 1) {
    size_t used = 0;
    for (const Block& block : blocks_) used += block.used;
    blocks_.clear();
    AddBlock(used + used / 4);
  }
  for (Block& block : blocks_) block.used = 0;
}

void WaitingStrands::Add(int strand, const op::Task& task) {
  const CuSubMatrix out = std::visit([](const auto& op) { return op.out; }, task);
  if (out.empty()) return;
  JEBENA_CHECK(std::visit([](const auto& op) { return op.Fits(); }, task));
  const auto place = std::pair(out.buffer(), out.offset());
  if (const auto writer = writers_.find(place);
      writer != writers_.end() && writer->second != strand)
    Join();
  is_joined_ = false;
  writers_[place] = strand;
  strands_[strand].push_back(task);
}

// Each round takes the kind of task that most strands have next.
void WaitingStrands::Join() {
  is_joined_ = true;
  if (writers_.empty()) return;
  const ProfileRange range(backend_, "strands");
  const auto strands = std::exchange(strands_, std::vector<std::vector<op::Task>>(strands_.size()));
  writers_.clear();
  std::vector<std::span<const op::Task>> rests(strands.begin(), strands.end());
  const auto is_done = [](std::span<const op::Task> rest) { return rest.empty(); };
  for (std::vector<op::Task> round; std::erase_if(rests, is_done), !rests.empty(); round.clear()) {
    std::array<int, std::variant_size_v<op::Task>> counts{};
    for (const auto& rest : rests) ++counts[rest.front().index()];
    const auto kind = static_cast<size_t>(std::ranges::max_element(counts) - counts.begin());
    for (auto& rest : rests) {
      if (rest.front().index() != kind) continue;
      round.push_back(rest.front());
      rest = rest.subspan(1);
    }
    backend_.LaunchTogether(round);
  }
}

void WaitingStrands::Drop() {
  for (std::vector<op::Task>& strand : strands_) strand.clear();
  is_joined_ = true;
  writers_.clear();
}

}  // namespace jebena
