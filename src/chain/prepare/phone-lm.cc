#include "chain/prepare/phone-lm.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "fst/algorithms/algorithms.h"

namespace jebena {
namespace {

constexpr int kBoundary = 0;
constexpr int kEmptyHistory = 0;

double XLogX(int64_t count) { return static_cast<double>(count) * std::log(count); }

double JoiningGain(int64_t a, int64_t b) { return XLogX(a + b) - XLogX(a) - XLogX(b); }

}  // namespace

void PhoneLmOptions::Bind(Options& options) {
  options.Bind("ngram-order", order, "Order of the longest n-grams");
  options.Bind("no-prune-ngram-order", unpruned_order, "Order up to which all n-grams are kept");
  options.Bind("num-extra-lm-states", extra_states, "Histories to keep of the higher orders");
}

PhoneLmEstimator::PhoneLmEstimator(const PhoneLmOptions& options) : options_(options), nodes_(1) {
  constexpr int kHighestOrder = 20;
  Require(options.order >= 2 && options.order <= kHighestOrder,
          "--ngram-order must be from 2 to {}, not {}", kHighestOrder, options.order);
  Require(options.unpruned_order >= 1, "--no-prune-ngram-order must be positive, not {}",
          options.unpruned_order);
  Require(options.extra_states >= 0, "--num-extra-lm-states cannot be negative, found {}",
          options.extra_states);
}

int PhoneLmEstimator::Extend(int node, int phone) {
  if (const auto found = extensions_.find({node, phone}); found != extensions_.end()) {
    return found->second;
  }
  const int shorter = node == kEmptyHistory ? node : Extend(nodes_[node].shorter, phone);
  nodes_.push_back({.length = nodes_[node].length + 1, .shorter = shorter, .earlier = node});
  return extensions_[{node, phone}] = Size(nodes_) - 1;
}

void PhoneLmEstimator::Count(std::span<const int> phones) {
  if (phones.empty()) throw ItemError("it has no phones");
  const int least = *std::min_element(phones.begin(), phones.end());
  Require(least > 0, "it has the phone {}; phones are numbered from 1", least);
  int node = kEmptyHistory;
  for (int i = 0; i <= Size(phones); ++i) {
    if (nodes_[node].length == options_.order - 1) node = nodes_[node].shorter;
    node = Extend(node, i > 0 ? phones[i - 1] : kBoundary);
    ++nodes_[node].counts[i < Size(phones) ? phones[i] : kBoundary];
    ++nodes_[node].total;
  }
}

bool PhoneLmEstimator::Prunable(int node) const {
  return nodes_[node].active() && nodes_[node].dependents == 0 &&
         nodes_[node].length >= options_.unpruned_order;
}

double PhoneLmEstimator::Loss(int node) const {
  const Node& own = nodes_[node];
  const Node& target = nodes_[own.shorter];
  // Such a move is free. The rarest history makes it, as the likeliest to be pruned anyway.
  if (!target.active()) return 1e-15 * static_cast<double>(own.total);
  double loss = JoiningGain(own.total, target.total);
  for (const auto& [phone, count] : own.counts) {
    const auto other = target.counts.find(phone);
    if (other != target.counts.end()) loss -= JoiningGain(count, other->second);
  }
  return loss;
}

void PhoneLmEstimator::MoveCounts(int from, int to) {
  for (const auto& [phone, count] : std::exchange(nodes_[from].counts, {})) {
    nodes_[to].counts[phone] += count;
  }
  nodes_[to].total += std::exchange(nodes_[from].total, 0);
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
    if (nodes_[node].length == options_.unpruned_order - 1) --excess;
    if (!nodes_[node].active()) continue;
    ++excess;
    AddDependents(node, 1);
  }
  // The least loss comes first, and of equal ones the history that was seen last.
  std::priority_queue<std::pair<double, int>> queue;
  const auto consider = [&](int node) {
    if (Prunable(node)) queue.emplace(-Loss(node), node);
  };
  for (int node = 0; node < Size(nodes_); ++node) consider(node);

  while (excess > 0 && !queue.empty()) {
    const auto [priority, node] = queue.top();
    queue.pop();
    if (!Prunable(node)) continue;
    if (const double loss = Loss(node); - loss < priority) {
      queue.emplace(-loss, node);
      continue;
    }
    const int target = nodes_[node].shorter;
    if (nodes_[target].active()) {
      --excess;
    } else {
      AddDependents(target, 1);
    }
    MoveCounts(node, target);
    for (const int freed : AddDependents(node, -1)) consider(freed);
  }
}

int PhoneLmEstimator::ActiveAfter(int node, int phone) const {
  for (; node >= 0; node = nodes_[node].shorter) {
    const auto found = extensions_.find({node, phone});
    if (found != extensions_.end() && nodes_[found->second].active()) return found->second;
  }
  return kEmptyHistory;
}

Wfst PhoneLmEstimator::Estimate() {
  Prune();
  Wfst lm{.start = ActiveAfter(kEmptyHistory, kBoundary)};
  double total_cost = 0;
  double events = 0;
  for (int number = 0; number < Size(nodes_); ++number) {
    const Node& node = nodes_[number];
    Wfst::State& state = lm.states.emplace_back();
    for (const auto& [phone, count] : node.counts) {
      const auto cost = static_cast<float>(std::log(node.total) - std::log(count));
      total_cost += static_cast<double>(count) * cost;
      if (phone == kBoundary) {
        state.final_cost = cost;
      } else {
        state.arcs.push_back({phone, phone, cost, ActiveAfter(number, phone)});
      }
    }
    events += static_cast<double>(node.total);
  }
  Log("The perplexity of the training sentences is {:.6g}.", std::exp(total_cost / events));
  return Trim(lm);
}

}  // namespace jebena
