#include "chain/prepare/phone-lm.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "graphs/algorithms.h"

namespace jebena {
namespace {

constexpr int kBoundary = 0;

using Counts = std::map<int, int64_t>;

double Total(const Counts& counts) {
  int64_t total = 0;
  for (const auto& [phone, count] : counts) total += count;
  return static_cast<double>(total);
}

double XLogX(double x) { return x * std::log(x); }

double LogLikelihood(const Counts& counts) {
  double sum = 0;
  for (const auto& [phone, count] : counts) sum += XLogX(static_cast<double>(count));
  return sum - XLogX(Total(counts));
}

void AddCounts(const Counts& counts, Counts& sums) {
  for (const auto& [phone, count] : counts) sums[phone] += count;
}

}  // namespace

void PhoneLmOptions::Bind(Options& options) {
  options.Bind("ngram-order", order, "Order of the longest n-grams");
  options.Bind("no-prune-ngram-order", unpruned_order, "Order up to which all n-grams are kept");
  options.Bind("num-extra-lm-states", extra_states, "Histories to keep of the higher orders");
}

PhoneLmEstimator::PhoneLmEstimator(const PhoneLmOptions& options) : options_(options) {
  constexpr int kHighestOrder = 20;
  Require(options.order >= 2 && options.order <= kHighestOrder,
          "--ngram-order must be from 2 to {}, not {}", kHighestOrder, options.order);
  Require(options.unpruned_order >= 1, "--no-prune-ngram-order must be positive, not {}",
          options.unpruned_order);
  Require(options.extra_states >= 0, "--num-extra-lm-states cannot be negative, found {}",
          options.extra_states);
}

int PhoneLmEstimator::NodeOf(const History& history) {
  if (const auto found = numbers_.find(history); found != numbers_.end()) return found->second;
  Node node{.history = history};
  if (!history.empty()) {
    node.shorter = NodeOf({history.begin() + 1, history.end()});
    node.earlier = NodeOf({history.begin(), history.end() - 1});
  }
  nodes_.push_back(std::move(node));
  return numbers_[history] = Size(nodes_) - 1;
}

void PhoneLmEstimator::Count(std::span<const int> phones) {
  if (phones.empty()) throw ItemError("it has no phones");
  const int least = *std::min_element(phones.begin(), phones.end());
  Require(least > 0, "it has the phone {}; phones are numbered from 1", least);
  History history = {kBoundary};
  for (size_t i = 0; i <= phones.size(); ++i) {
    const int next = i < phones.size() ? phones[i] : kBoundary;
    const int node = NodeOf(history);
    ++nodes_[node].counts[next];
    history.push_back(next);
    if (Size(history) == options_.order) history.erase(history.begin());
  }
}

bool PhoneLmEstimator::Prunable(int node) const {
  return nodes_[node].active() && nodes_[node].dependents == 0 &&
         Size(nodes_[node].history) >= options_.unpruned_order;
}

double PhoneLmEstimator::Loss(int node) const {
  const Counts& own = nodes_[node].counts;
  const Counts& target = nodes_[nodes_[node].shorter].counts;
  // Such a move is free. The rarest history makes it, as the likeliest to be pruned anyway.
  if (target.empty()) return 1e-15 * Total(own);
  Counts both = target;
  AddCounts(own, both);
  return LogLikelihood(own) + LogLikelihood(target) - LogLikelihood(both);
}

std::vector<int> PhoneLmEstimator::AddDependents(int node, int change) {
  std::vector<int> needed;
  for (const int first : {nodes_[node].shorter, nodes_[node].earlier}) {
    for (int suffix = first; suffix >= 0; suffix = nodes_[suffix].shorter) {
      nodes_[suffix].dependents += change;
      needed.push_back(suffix);
    }
  }
  return needed;
}

// A loss changes whenever a sibling moves, so each is checked again when its turn comes.
void PhoneLmEstimator::Prune() {
  int64_t excess = -int64_t{options_.extra_states};
  for (int node = 0; node < Size(nodes_); ++node) {
    if (Size(nodes_[node].history) == options_.unpruned_order - 1) --excess;
    if (!nodes_[node].active()) continue;
    ++excess;
    AddDependents(node, 1);
  }
  using Candidate = std::pair<double, int>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
  const auto consider = [&](int node) {
    if (Prunable(node)) queue.emplace(Loss(node), node);
  };
  for (int node = 0; node < Size(nodes_); ++node) consider(node);

  while (excess > 0 && !queue.empty()) {
    const auto [old_loss, node] = queue.top();
    queue.pop();
    if (!Prunable(node)) continue;
    if (const double loss = Loss(node); loss > old_loss) {
      queue.emplace(loss, node);
      continue;
    }
    const int target = nodes_[node].shorter;
    if (nodes_[target].active()) {
      --excess;
    } else {
      AddDependents(target, 1);
    }
    AddCounts(std::exchange(nodes_[node].counts, {}), nodes_[target].counts);
    for (const int freed : AddDependents(node, -1)) consider(freed);
  }
}

int PhoneLmEstimator::LongestActiveSuffix(History history) const {
  for (;; history.erase(history.begin())) {
    const auto found = numbers_.find(history);
    if (found != numbers_.end() && nodes_[found->second].active()) return found->second;
    JEBENA_CHECK(!history.empty());
  }
}

Wfst PhoneLmEstimator::Estimate() {
  Prune();
  Wfst lm{.start = LongestActiveSuffix({kBoundary})};
  double log_likelihood = 0;
  double events = 0;
  for (const Node& node : nodes_) {
    Wfst::State& state = lm.states.emplace_back();
    if (!node.active()) continue;
    const double total = Total(node.counts);
    for (const auto& [phone, count] : node.counts) {
      const auto cost = static_cast<float>(std::log(total / static_cast<double>(count)));
      if (phone == kBoundary) {
        state.final_cost = cost;
        continue;
      }
      History next = node.history;
      next.push_back(phone);
      state.arcs.push_back({phone, phone, cost, LongestActiveSuffix(std::move(next))});
    }
    log_likelihood += LogLikelihood(node.counts);
    events += total;
  }
  Log("The perplexity of the training sentences is {:.6g}.", std::exp(-log_likelihood / events));
  return Trim(lm);
}

}  // namespace jebena
