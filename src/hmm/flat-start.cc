#include "hmm/flat-start.h"

#include <algorithm>

#include "base/text.h"
#include "io/lines.h"

namespace jebena {
namespace {

using Node = Tree::Node;

constexpr int kMaxClasses = 1000;

// Numbers the pdfs from 0.
class PdfAllocator {
 public:
  explicit PdfAllocator(const Topology& topology) : topology_(topology) {}

  // Enough for any of the phones.
  [[nodiscard]] int NumClasses(const std::set<int>& phones) const {
    int largest = 0;
    for (const int phone : phones) {
      for (const HmmState& state : topology_.HmmOf(phone)) {
        largest = std::max({largest, state.forward_class, state.self_loop_class});
      }
    }
    Require(largest < kMaxClasses, "pdf classes go up to {}, found {}", kMaxClasses - 1, largest);
    return largest + 1;
  }

  // A table from class to new pdf.
  Node Take(const std::set<int>& phones) {
    Node table{.kind = Node::Kind::kTable, .key = Node::kPdfClassKey};
    table.children.resize(NumClasses(phones));
    for (Node& leaf : table.children) leaf = {.kind = Node::Kind::kLeaf, .pdf = next_++};
    return table;
  }

 private:
  const Topology& topology_;
  int next_ = 0;
};

Node PhoneTable(const Topology& topology, int position) {
  return {.kind = Node::Kind::kTable,
          .key = position,
          .children = std::vector<Node>(topology.Phones().back() + 1)};
}

void Assign(Node& table, const std::set<int>& phones, const Node& child) {
  for (const int phone : phones) table.children[phone] = child;
}

}  // namespace

PhoneSets ReadPhoneSets(std::string_view name, const Topology& topology) {
  const std::vector<int> phones = topology.Phones();
  PhoneSets sets;
  if (name.empty()) {
    for (const int phone : phones) sets.push_back({phone});
    return sets;
  }
  std::set<int> unseen(phones.begin(), phones.end());
  ForEachLine(name, [&](std::string_view line) {
    std::set<int>& set = sets.emplace_back();
    for (const std::string_view word : Words(line)) {
      const int phone = Parse<int>(word);
      Require(topology.hmm_numbers().contains(phone), "the topology has no phone {}", phone);
      Require(unseen.erase(phone) == 1, "phone {} is listed twice", phone);
      set.insert(phone);
    }
  });
  if (!unseen.empty()) throw Error("{}: phone {} is in no set", name, *unseen.begin());
  return sets;
}

PhoneCounts ReadPhoneCounts(std::string_view name) {
  PhoneCounts counts;
  ForEachLine(name, [&](std::string_view line) {
    const std::vector<std::string_view> words = Words(line);
    Require(words.size() == 2 || words.size() == 3,
            "expected `phone count` or `left-phone phone count`, found {}", Quote(line));
    std::vector<int> phones = {Parse<int>(words[0])};
    if (words.size() == 3) phones.push_back(Parse<int>(words[1]));
    const auto count = Parse<int64_t>(words.back());
    Require(count >= 0, "a count cannot be negative, found {}", count);
    Require(counts.emplace(phones, count).first->second == count,
            "these phones already have another count");
  });
  Require(!counts.empty(), "{}: the file has no counts", name);
  return counts;
}

std::string PhoneCountsToText(const PhoneCounts& counts) {
  std::string text;
  for (const auto& [phones, count] : counts) {
    for (const int phone : phones) text += fmt::format("{} ", phone);
    text += fmt::format("{}\n", count);
  }
  return text;
}

Tree MonophoneTree(const Topology& topology, const PhoneSets& sets) {
  PdfAllocator pdfs(topology);
  Node root = PhoneTable(topology, 0);
  for (const std::set<int>& set : sets) Assign(root, set, pdfs.Take(set));
  return {1, 0, std::move(root)};
}

Tree BlankTree(const Topology& topology, const PhoneSets& sets) {
  Node root = PhoneTable(topology, 0);
  int pdfs = 1;
  for (const std::set<int>& set : sets) {
    Require(topology.HasSelfLoopClasses() && PdfAllocator(topology).NumClasses(set) == 2,
            "a blank needs the chain topology, which phone {} does not have", *set.begin());
    const Node first{.kind = Node::Kind::kLeaf, .pdf = pdfs++};
    const Node blank{.kind = Node::Kind::kLeaf, .pdf = 0};
    Assign(root, set,
           {.kind = Node::Kind::kTable, .key = Node::kPdfClassKey, .children = {first, blank}});
  }
  return {1, 0, std::move(root)};
}

Tree CtcTree(std::span<const int> outputs, int silence) {
  const Node blank{.kind = Node::Kind::kLeaf, .pdf = outputs.front()};
  Node root{.kind = Node::Kind::kTable, .key = 1, .children = {Node()}};
  for (int phone = 1; phone < std::ssize(outputs); ++phone) {
    const Node token{.kind = Node::Kind::kLeaf, .pdf = outputs[phone]};
    const Node entry{.kind = Node::Kind::kSplit,
                     .key = 0,
                     .yes = phone == silence ? std::vector{0, phone} : std::vector{phone},
                     .children = {blank, token}};
    root.children.push_back(
        {.kind = Node::Kind::kTable, .key = Node::kPdfClassKey, .children = {entry, token, blank}});
  }
  return {2, 1, std::move(root)};
}

Tree BiphoneTree(const Topology& topology, PhoneSets sets, const BiphoneOptions& options) {
  PdfAllocator pdfs(topology);
  Node root = PhoneTable(topology, 1);
  std::set<int> beginnings = {0};
  for (const int phone : options.context_independent) {
    const Node own = pdfs.Take({phone});
    Assign(root, {phone}, own);
    beginnings.insert(phone);
    for (std::set<int>& set : sets) set.erase(phone);
  }
  std::erase(sets, std::set<int>());

  const auto count = [&](const std::vector<int>& phones) {
    const auto found = options.counts.find(phones);
    return found == options.counts.end() ? 0 : found->second;
  };
  // By the phone that owns them, or 0 for all rare phones, and by the number of classes.
  std::map<std::pair<int, int>, Node> shared;
  const auto take_for_pair = [&](const std::set<int>& left, const std::set<int>& set) {
    const int phone = *set.begin();
    if (options.counts.empty() || count({*left.begin(), phone}) >= options.min_biphone_count) {
      return pdfs.Take(set);
    }
    const int owner = count({phone}) > options.min_monophone_count ? phone : 0;
    Node& node = shared[{owner, pdfs.NumClasses(set)}];
    if (node.children.empty()) node = pdfs.Take(set);
    return node;
  };
  for (const std::set<int>& set : sets) {
    Node by_left = PhoneTable(topology, 0);
    Assign(by_left, beginnings, pdfs.Take(set));
    for (const std::set<int>& left : sets) Assign(by_left, left, take_for_pair(left, set));
    Assign(root, set, by_left);
  }
  return {2, 1, std::move(root)};
}

}  // namespace jebena
