#include "nnet/xconfig/scope.h"

#include "base/integers.h"
#include "base/limits.h"
#include "base/text.h"

namespace jebena::xconfig {
namespace {

// Elsewhere a number is only a number.
bool TakesDescriptor(std::string_view function, size_t argument) {
  if (function == "Const") return false;
  if (function == "Scale") return argument > 0;
  return argument == 0 ||
         (function != "Offset" && function != "Round" && function != "ReplaceIndex");
}

}  // namespace

std::string Shifted(std::string_view descriptor, int offset) {
  return offset == 0 ? std::string(descriptor) : fmt::format("Offset({}, {})", descriptor, offset);
}

Scope::Scope(const Network& existing) {
  for (const Node& node : existing.nodes) {
    if (node.kind != Node::Kind::kOutput) AddNode(node.name, existing.Dim(node));
  }
}

void Scope::AddNode(const std::string& name, int dim) { node_dims_[name] = dim; }

void Scope::RequireNewLayer(const std::string& name) const {
  Require(!results_.contains(name), "an earlier layer has this name");
}

void Scope::AddLayer(const std::string& name, std::optional<std::string> result) {
  results_.emplace(name, std::move(result));
  layers_.push_back(name);
}

std::string Scope::Resolve(std::string_view descriptor) const {
  DescriptorScanner text(descriptor, "(),@");
  std::string plain = ResolveTerm(text, 0);
  text.ExpectEnd();
  return plain;
}

int Scope::Dim(std::string_view descriptor) const {
  return DescriptorDim(ParseDescriptor(descriptor),
                       [this](const std::string& node) { return node_dims_.at(node); });
}

std::string Scope::ResolveTerm(DescriptorScanner& text, int depth) const {
  RequireDescriptorDepth(depth);
  const std::string_view word = text.Word();
  const std::string plain = text.Accept('(') ? ResolveCall(word, text, depth) : ResolveWord(word);
  return Shifted(plain, text.Accept('@') ? Parse<int>(text.Word()) : 0);
}

std::string Scope::ResolveCall(std::string_view function, DescriptorScanner& text,
                               int depth) const {
  std::string plain = fmt::format("{}(", function);
  for (size_t argument = 0; argument == 0 || text.Accept(','); ++argument) {
    if (argument > 0) plain += ", ";
    plain += TakesDescriptor(function, argument) ? ResolveTerm(text, depth + 1)
                                                 : std::string(text.Word());
    Require(plain.size() <= kMaxLineBytes, "the descriptor expands beyond the limit of {} bytes",
            kMaxLineBytes);
  }
  text.Expect(')');
  return plain + ')';
}

std::string Scope::ResolveWord(std::string_view word) const {
  if (const std::optional<int> offset = TryParse<int>(word)) {
    return Shifted(EarlierResult(1), *offset);
  }
  if (word.starts_with("[-") && word.ends_with(']')) {
    return EarlierResult(Parse<int>(word.substr(2, word.size() - 3)));
  }
  return ResultOf(word);
}

std::string Scope::ResultOf(std::string_view name) const {
  if (const auto layer = results_.find(name); layer != results_.end()) {
    Require(layer->second.has_value(), "{} is an output, which cannot be read; name another layer",
            Quote(name));
    return *layer->second;
  }
  Require(node_dims_.contains(name), "no earlier layer is called {}", Quote(name));
  return std::string(name);
}

std::string Scope::EarlierResult(int layers_back) const {
  Require(!layers_.empty(), "no layer comes before this one");
  Require(layers_back >= 1 && layers_back <= Size(layers_), "there is no layer [-{}]", layers_back);
  return ResultOf(layers_[Size(layers_) - layers_back]);
}

}  // namespace jebena::xconfig
