#include "hmm/tree-clustering.h"

#include <algorithm>
#include <optional>

#include "base/log.h"
#include "hmm/flat-start.h"
#include "hmm/phone-questions.h"

namespace jebena {
namespace {

using Node = Tree::Node;
using Entry = const std::pair<const PhoneInContext, GaussianStats>*;

// A hundredth of the variance of all frames.
DoubleVector VarianceFloor(const TreeStats& stats) {
  GaussianStats all;
  for (const auto& [context, gaussian] : stats.gaussians) all += gaussian;
  DoubleVector floor = all.Variance();
  for (double& value : floor) value = value / 100 + 1e-10;
  return floor;
}

class TreeGrower {
 public:
  TreeGrower(const TreeStats& stats, int min_count)
      : stats_(stats),
        min_count_(min_count),
        variance_floor_(VarianceFloor(stats)),
        questions_(ClusterPhones(stats)) {}

  // The node is a leaf, and must stay where it is.
  void AddLeaf(Node& node, std::vector<Entry> entries) {
    Leaf leaf{&node, std::move(entries)};
    for (int key = 0; key < stats_.context_width; ++key) {
      if (key != stats_.central_position) TryQuestions(key, leaf);
    }
    if (leaf.gain > 0) splittable_.emplace(leaf.gain, std::move(leaf));
  }

  // Returns the gain, unless no leaf can be split.
  std::optional<double> SplitBestLeaf(int new_pdf) {
    if (splittable_.empty()) return std::nullopt;
    Leaf leaf = std::move(splittable_.extract(splittable_.begin()).mapped());
    Node& node = *leaf.node;
    node.children = {{.kind = Node::Kind::kLeaf, .pdf = new_pdf},
                     {.kind = Node::Kind::kLeaf, .pdf = node.pdf}};
    node.kind = Node::Kind::kSplit;
    node.key = leaf.key;
    node.yes = leaf.question;
    for (Node& child : node.children) {
      std::vector<Entry> entries = leaf.entries;
      std::erase_if(entries, [&](Entry entry) {
        return node.Child(entry->first.window[node.key]) != &child;
      });
      AddLeaf(child, std::move(entries));
    }
    return leaf.gain;
  }

 private:
  struct Leaf {
    Node* node;
    std::vector<Entry> entries;

    // Of its best split.
    double gain = 0;
    int key = 0;
    Question question;
  };

  void TryQuestions(int key, Leaf& leaf) const {
    GaussianStats all;
    std::map<int, GaussianStats> by_phone;
    for (const Entry entry : leaf.entries) {
      all += entry->second;
      by_phone[entry->first.window[key]] += entry->second;
    }
    if (all.count() < 2 * min_count_) return;
    const double unsplit = all.LogLikelihood(variance_floor_);
    for (const Question& question : questions_) {
      GaussianStats yes;
      for (const int phone : question) {
        if (const auto found = by_phone.find(phone); found != by_phone.end()) yes += found->second;
      }
      if (std::min(yes.count(), all.count() - yes.count()) < min_count_) continue;
      GaussianStats no = all;
      no -= yes;
      const double gain =
          yes.LogLikelihood(variance_floor_) + no.LogLikelihood(variance_floor_) - unsplit;
      if (gain <= leaf.gain) continue;
      leaf.gain = gain;
      leaf.key = key;
      leaf.question = question;
    }
  }

  const TreeStats& stats_;
  int min_count_;
  DoubleVector variance_floor_;
  std::vector<Question> questions_;
  std::multimap<double, Leaf, std::greater<>> splittable_;  // By gain.
};

}  // namespace

Tree ClusterTree(const TreeStats& stats, const Topology& topology,
                 const ClusteringOptions& options) {
  Require(options.min_count >= 1, "--min-count must be at least 1, found {}", options.min_count);
  Tree monophones = MonophoneTree(topology, ReadPhoneSets("", topology));
  int pdfs = monophones.NumPdfs();
  std::vector<std::vector<Entry>> by_pdf(pdfs);
  double frames = 0;
  for (const auto& entry : stats.gaussians) {
    const auto& [window, pdf_class] = entry.first;
    const std::optional<int> pdf = monophones.Pdf({&window[stats.central_position], 1}, pdf_class);
    JEBENA_CHECK(pdf.has_value());
    by_pdf[*pdf].push_back(&entry);
    frames += entry.second.count();
  }

  Node root = monophones.root();
  root.key = stats.central_position;
  TreeGrower grower(stats, options.min_count);
  for (Node& phone : root.children) {
    for (Node& leaf : phone.children) {
      grower.AddLeaf(leaf, std::move(by_pdf[leaf.pdf]));
    }
  }
  double gain = 0;
  for (; pdfs < options.max_leaves; ++pdfs) {
    const std::optional<double> more = grower.SplitBestLeaf(pdfs);
    if (!more) break;
    gain += *more;
  }
  // A window that nothing asks about would only swell the making of graphs.
  if (pdfs == monophones.NumPdfs()) return monophones;
  Log("The tree has {} leaves, which gain {:.3f} in log-likelihood on each of {} frames", pdfs,
      gain / frames, frames);
  return {stats.context_width, stats.central_position, std::move(root)};
}

}  // namespace jebena
