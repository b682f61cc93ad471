// A phonetic decision tree. It maps a window of phones and a pdf class to a pdf. The phone itself
// is at the window's central position, and 0 stands for what lies beyond an utterance.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "hmm/topology.h"

namespace jebena {

class Tree {
 public:
  struct Node {
    enum class Kind {
      kFailure,
      kLeaf,
      kTable,  // The value is the number of the child.
      kSplit,  // Child 0 if the value is in `yes`, and child 1 otherwise.
    };
    static constexpr int kPdfClassKey = -1;

    // Null if a table is too short.
    [[nodiscard]] const Node* Child(int value) const;

    Kind kind = Kind::kFailure;
    int pdf = 0;
    int key = 0;  // The position in the window that it asks about, or kPdfClassKey.
    std::vector<int> yes;
    std::vector<Node> children;
  };

  Tree(int context_width, int central_position, Node root)
      : context_width_(context_width),
        central_position_(central_position),
        root_(std::move(root)) {}

  [[nodiscard]] int context_width() const { return context_width_; }
  [[nodiscard]] int central_position() const { return central_position_; }
  [[nodiscard]] const Node& root() const { return root_; }
  [[nodiscard]] int NumPdfs() const;

  // Nothing if the tree has no answer.
  [[nodiscard]] std::optional<int> Pdf(std::span<const int> window, int pdf_class) const;

  // The forward and self-loop pdfs that a state of `phone` has together, among any `neighbours`.
  [[nodiscard]] std::set<std::pair<int, int>> PdfPairs(int phone, const HmmState& state,
                                                       std::vector<int> neighbours) const;

 private:
  int context_width_;
  int central_position_;
  Node root_;
};

template <>
struct Codec<Tree> {
  static Tree Read(Reader& reader);
  static void Write(Writer& writer, const Tree& tree);
};

}  // namespace jebena
