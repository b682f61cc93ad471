#include "nnet/plan/arena.h"

#include <algorithm>
#include <optional>

#include "base/overloaded.h"
#include "nnet/plan/lifetimes.h"

namespace jebena {
namespace {

// A piece of the arena, which matrices of one shape use one after another.
struct Block {
  Lifetime life;
  int64_t size = 0;
  int64_t offset = 0;
};

// Largest first, each into the lowest gap that is free throughout its life. Returns the total size.
int64_t PlaceBlocks(std::vector<Block>& blocks) {
  std::vector<Block*> order;
  order.reserve(blocks.size());
  for (Block& block : blocks) order.push_back(&block);
  std::ranges::stable_sort(order, std::greater(), &Block::size);
  std::vector<const Block*> placed;  // By offset.
  int64_t total = 0;
  for (Block* block : order) {
    for (const Block* other : placed) {
      if (!other->life.Overlaps(block->life)) continue;
      if (block->offset + block->size <= other->offset) break;
      block->offset = std::max(block->offset, other->offset + other->size);
    }
    placed.insert(std::ranges::upper_bound(placed, block->offset, {}, &Block::offset), block);
    total = std::max(total, block->offset + block->size);
  }
  return total;
}

}  // namespace

std::optional<InPlace> InPlacePair(const Dataflow& flow, const Step& step) {
  using Result = std::optional<InPlace>;
  const auto in_place = [&] { return flow[step.vertex].component->GetTraits().in_place; };
  return std::visit(
      Overloaded{[](const step::Copy& copy) {
                   return Result({copy.in, copy.out});
                 },
                 [&](const step::Forward& forward) {
                   return in_place() && !forward.in.empty()
                              ? Result({forward.in.front().view, forward.out})
                              : Result();
                 },
                 [&](const step::Backward& backward) {
                   return in_place() && !backward.in_deriv.empty()
                              ? Result({backward.out_deriv, backward.in_deriv.front().view})
                              : Result();
                 },
                 [](const auto&) { return Result(); }},
      step.action);
}

void PlaceInArena(const Dataflow& flow, Plan& plan) {
  constexpr int64_t kCacheLine = 64;
  const std::vector<Lifetime> lives = Lifetimes(plan);

  std::vector<Block> blocks;
  std::vector<std::optional<int>> block_of(plan.matrices.size());
  for (int now = 0; now < Size(plan.steps); ++now) {
    const std::optional<InPlace> pair = InPlacePair(flow, plan.steps[now]);
    if (pair && IsWhole(plan, pair->from) && IsWhole(plan, pair->to) &&
        plan.matrices[pair->from.matrix] == plan.matrices[pair->to.matrix] &&
        lives[pair->from.matrix].last == now && lives[pair->to.matrix].first == now) {
      block_of[pair->to.matrix] = block_of[pair->from.matrix];
      blocks[*block_of[pair->to.matrix]].life.last = lives[pair->to.matrix].last;
    }
    for (const View& view : ViewsOf(plan.steps[now])) {
      if (block_of[view.matrix]) continue;
      block_of[view.matrix] = Size(blocks);
      blocks.push_back(
          {lives[view.matrix], RoundUp(plan.matrices[view.matrix].Bytes(), kCacheLine)});
    }
  }
  plan.arena_bytes = PlaceBlocks(blocks);
  for (size_t m = 0; m < plan.matrices.size(); ++m) {
    if (block_of[m])
      plan.matrices[m].offset = blocks[*block_of[m]].offset;  // Or it was fused away.
  }
}

}  // namespace jebena
