#include "hmm/tree.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/integers.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/file-kind.h"

namespace jebena {
namespace {

using Node = Tree::Node;

constexpr int kMaxContextWidth = 64;
constexpr int kMaxTreeDepth = 4000;
constexpr int8_t kUnsignedMark = -4;

// Every window that takes one of the listed phones at each position.
using Windows = std::vector<std::vector<int>>;

// Calls `visit` with each pdf that some of `windows` lead to; they are narrowed to those meanwhile.
// A tree has far fewer leaves than there are windows.
void ForEachPdf(const Node* node, Windows& windows, int pdf_class,
                const std::function<void(int pdf)>& visit) {
  if (node == nullptr || node->kind == Node::Kind::kFailure) return;
  if (node->kind == Node::Kind::kLeaf) return visit(node->pdf);
  if (node->key == Node::kPdfClassKey) {
    return ForEachPdf(node->Child(pdf_class), windows, pdf_class, visit);
  }
  std::vector<int> all = std::move(windows[node->key]);
  std::map<const Node*, std::vector<int>> by_child;
  for (const int phone : all) by_child[node->Child(phone)].push_back(phone);
  for (auto& [child, phones] : by_child) {
    windows[node->key] = std::move(phones);
    ForEachPdf(child, windows, pdf_class, visit);
  }
  windows[node->key] = std::move(all);
}

int LargestPdf(const Node& node) {
  int largest = node.kind == Node::Kind::kLeaf ? node.pdf : -1;
  for (const Node& child : node.children) largest = std::max(largest, LargestPdf(child));
  return largest;
}

// The only unsigned number in Kaldi's files.
int64_t ReadTableSize(Reader& reader) {
  if (!reader.binary()) return reader.Count();
  Require(reader.Raw<int8_t>() == kUnsignedMark, "expected the size of a table");
  return reader.Raw<uint32_t>();
}

Node ReadNode(Reader& reader, int context_width, int depth) {
  Require(depth <= kMaxTreeDepth, "the tree is deeper than the limit of {}", kMaxTreeDepth);
  const std::string type = reader.Token();
  if (type == "NULL") return {};
  if (type == "CE") {
    const int pdf = reader.Int();
    Require(pdf >= 0 && pdf < kMaxDim, "pdfs go from 0 to {}, found {}", kMaxDim - 1, pdf);
    return {.kind = Node::Kind::kLeaf, .pdf = pdf};
  }
  const bool is_table = type == "TE";
  if (!is_table && type != "SE") throw Error("expected CE, TE, SE or NULL, found {}", Quote(type));
  Node node{.kind = is_table ? Node::Kind::kTable : Node::Kind::kSplit, .key = reader.Int()};
  Require(node.key >= Node::kPdfClassKey && node.key < context_width,
          "the tree asks about position {} of a window of {} phones", node.key, context_width);
  const int64_t children = is_table ? ReadTableSize(reader) : 2;
  if (!is_table) node.yes = reader.IntVector();
  std::sort(node.yes.begin(), node.yes.end());
  reader.Expect(is_table ? "(" : "{");
  while (std::ssize(node.children) < children) {
    node.children.push_back(ReadNode(reader, context_width, depth + 1));
  }
  reader.Expect(is_table ? ")" : "}");
  return node;
}

void WriteTableSize(Writer& writer, int size) {
  if (!writer.binary()) return writer.Int(size);
  writer.Raw(kUnsignedMark);
  writer.Raw<uint32_t>(size);
}

void WriteNode(Writer& writer, const Node& node) {
  if (node.kind == Node::Kind::kFailure) return writer.Token("NULL");
  if (node.kind == Node::Kind::kLeaf) {
    writer.Token("CE");
    return writer.Int(node.pdf);
  }
  const bool is_table = node.kind == Node::Kind::kTable;
  writer.Token(is_table ? "TE" : "SE");
  writer.Int(node.key);
  is_table ? WriteTableSize(writer, Size(node.children)) : writer.IntVector(node.yes);
  writer.Token(is_table ? "(" : "{");
  for (const Node& child : node.children) WriteNode(writer, child);
  writer.Token(is_table ? ")" : "}");
  writer.EndLine();
}

}  // namespace

const Node* Node::Child(int value) const {
  if (kind == Kind::kSplit)
    return &children[std::binary_search(yes.begin(), yes.end(), value) ? 0 : 1];
  return value >= 0 && value < Size(children) ? &children[value] : nullptr;
}

int Tree::NumPdfs() const { return LargestPdf(root_) + 1; }

std::optional<int> Tree::Pdf(std::span<const int> window, int pdf_class) const {
  JEBENA_CHECK(Size(window) == context_width_);
  const Node* node = &root_;
  while (node != nullptr && !node->children.empty()) {
    node = node->Child(node->key == Node::kPdfClassKey ? pdf_class : window[node->key]);
  }
  if (node == nullptr || node->kind != Node::Kind::kLeaf) return std::nullopt;
  return node->pdf;
}

std::set<std::pair<int, int>> Tree::PdfPairs(int phone, const HmmState& state,
                                             std::vector<int> neighbours) const {
  neighbours.push_back(0);
  Windows windows(context_width_, neighbours);
  windows[central_position_] = {phone};
  std::set<std::pair<int, int>> pairs;
  ForEachPdf(&root_, windows, state.forward_class, [&](int forward) {
    ForEachPdf(&root_, windows, state.self_loop_class,
               [&](int self_loop) { pairs.emplace(forward, self_loop); });
  });
  return pairs;
}

Tree Codec<Tree>::Read(Reader& reader) {
  int width = 0;
  int centre = 0;
  Node root;
  ExpectOpening(reader, "ContextDependency", "a tree");
  ReadUpToClosing(reader, "EndContextDependency", "the tree", [&] {
    width = reader.Int();
    centre = reader.Int();
    Require(width <= kMaxContextWidth, "a window of {} phones is beyond the limit of {}", width,
            kMaxContextWidth);
    Require(centre >= 0 && centre < width, "a window of {} phones has no position {}", width,
            centre);
    if (reader.Accept("ToLength")) ReadNode(reader, width, 0);  // In old files.
    reader.Expect("ToPdf");
    root = ReadNode(reader, width, 0);
  });
  return {width, centre, std::move(root)};
}

void Codec<Tree>::Write(Writer& writer, const Tree& tree) {
  writer.Token("ContextDependency");
  writer.Int(tree.context_width());
  writer.Int(tree.central_position());
  writer.Token("ToPdf");
  WriteNode(writer, tree.root());
  writer.Token("EndContextDependency");
}

}  // namespace jebena
