#include <gmock/gmock.h>

#include "base/random.h"
#include "decode/paths.h"
#include "decode/search/endpoint.h"
#include "fst/algorithms/algorithms.h"

namespace jebena {
namespace {

constexpr int kIds = 6;
constexpr int kWords = 60;  // So many that a state's arcs are summed by intervals.

// Arcs without an input lead downward, and so form no cycle.
Wfst RandomHcl(Random& random) {
  Wfst graph{0, std::vector<Wfst::State>(6)};
  for (int from = 0; from < Size(graph.states); ++from) {
    graph.states[from].final_cost = random.Chance(0.5) ? random.Uniform() : kInfiniteCost;
    for (int i = 0; i < 4; ++i) {
      const bool emits = from == 0 || random.Chance(0.8);
      graph.states[from].arcs.push_back({emits ? random.Integer(1, kIds) : kEpsilon,
                                         random.Chance(0.4) ? random.Integer(1, kWords) : kEpsilon,
                                         random.Uniform(),
                                         random.Integer(0, emits ? 5 : from - 1)});
    }
  }
  return graph;
}

Wfst RandomGrammar(Random& random) {
  Wfst graph{3, std::vector<Wfst::State>(4)};
  for (int from = 0; from < Size(graph.states); ++from) {
    Wfst::State& state = graph.states[from];
    state.final_cost = from == 0 || random.Chance(0.5) ? random.Uniform() : kInfiniteCost;
    if (from > 0)
      state.arcs.push_back({.cost = random.Uniform(), .to = random.Integer(0, from - 1)});
    for (int word = 1; word <= kWords; ++word) {
      if (!random.Chance(from == 0 ? 0.9 : 0.3)) continue;
      state.arcs.push_back({word, word, 4 * random.Uniform(), random.Integer(0, 3)});
    }
  }
  return graph;
}

std::optional<Path> Search(Decoder decoder, uint64_t seed) {
  Random random(seed);
  decoder.Begin();
  for (int frame = 0; frame < 30; ++frame) {
    Vector scores(kIds);
    for (float& score : scores) score = 2 * random.Gaussian();
    decoder.Advance(scores);
  }
  const std::optional<RawLattice> raw = decoder.Finish();
  return raw ? std::optional(BestPath(raw->BestPath().ToLattice())) : std::nullopt;
}

TEST(LazyComposition, HasTheBestPathOfTheWholeComposition) {
  const TransitionModel model = ThreePhones();
  const SearchOptions options{.beam = 1000, .lattice_beam = 1};
  int found = 0;
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Wfst hcl = RandomHcl(random);
    const Wfst grammar = RandomGrammar(random);
    LazyComposition lazy(FlatWfst::From(hcl), FlatWfst::From(grammar), model);
    const SearchGraph whole(FlatWfst::From(Compose(hcl, grammar)), model);
    const std::optional<Path> expected = Search({whole, options}, seed);
    const std::optional<Path> path = Search({lazy, options}, seed);
    ASSERT_EQ(path.has_value(), expected.has_value());
    if (!path || !expected) continue;
    ++found;
    EXPECT_EQ(path->words, expected->words);
    EXPECT_NEAR(path->weight.graph, expected->weight.graph, 1e-3);
  }
  EXPECT_GT(found, 40);
}

TEST(Endpoints, ComeAfterTheSilenceThatTheRulesAskFor) {
  // Phone 1 is silence, with the id 1, and phone 2 speech, with the id 3.
  const TransitionModel model = ThreePhones();
  const SearchGraph graph(FlatWfst::From({0, {{{{1, 0, 0, 0}, {3, 7, 0, 0}}, 0}}}), model);
  const EndpointDetector detector({.silence_phones = "1"}, model, 0.125);
  const auto frames_to_endpoint = [&](int speech) {
    Decoder decoder(graph, {});
    for (decoder.Begin(); !detector.HasEnded(decoder);) {
      Vector scores(kIds);
      scores[decoder.frames() < speech ? 2 : 0] = 1;
      decoder.Advance(scores);
    }
    EXPECT_EQ(std::ranges::count(decoder.LatestIds(1000), 3), std::min(speech, decoder.frames()));
    return decoder.frames();
  };
  EXPECT_EQ(frames_to_endpoint(0), 5 * 8);
  EXPECT_EQ(frames_to_endpoint(30), 30 + 4);
  EXPECT_EQ(frames_to_endpoint(1000), 20 * 8);
}

}  // namespace
}  // namespace jebena
