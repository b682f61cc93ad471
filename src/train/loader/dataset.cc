#include "train/loader/dataset.h"

#include <algorithm>

#include "base/text.h"

namespace jebena {

Minibatch Dataset::Load(std::span<const Draw> draws) const {
  std::vector<LoadedDraw> loaded;
  for (const Draw& draw : draws) {
    IndexEntry entry = index_.Read(draw.utterance);
    LoadedInput input =
        WithContext("key " + Quote(entry.key), [&] { return inputs_.Load(entry, draw); });
    loaded.push_back({draw, std::move(entry), std::move(input)});
  }
  const std::string origin = "the minibatch of " + Quote(loaded.front().entry.key);
  Minibatch minibatch = WithContext(origin, [&] { return targets_.MakeMinibatch(loaded); });
  minibatch.origin = origin;
  return minibatch;
}

std::vector<Minibatch> Dataset::LoadSample(std::span<const Draw> draws, int rank,
                                           int workers) const {
  constexpr int kSize = 16;
  std::vector<Minibatch> minibatches;
  for (int first = rank * kSize; first < Size(draws); first += workers * kSize) {
    minibatches.push_back(Load(draws.subspan(first, std::min(kSize, Size(draws) - first))));
  }
  return minibatches;
}

}  // namespace jebena
