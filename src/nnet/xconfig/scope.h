// What the names in a layer's `input=` mean.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nnet/network/descriptor-scanner.h"
#include "nnet/network/network.h"

namespace jebena::xconfig {

class Scope {
 public:
  explicit Scope(const Network& existing);

  void AddNode(const std::string& name, int dim);
  // `result` is a plain descriptor; an output has none.
  void AddLayer(const std::string& name, std::optional<std::string> result);
  void RequireNewLayer(const std::string& name) const;

  // Turns a descriptor over layers, with shorthand such as `Append(-1, a@3)`, into a plain one.
  [[nodiscard]] std::string Resolve(std::string_view descriptor) const;

  // Of a plain descriptor.
  [[nodiscard]] int Dim(std::string_view descriptor) const;

 private:
  // These take what they resolve from the front of `text`.
  std::string ResolveTerm(DescriptorScanner& text, int depth) const;
  std::string ResolveCall(std::string_view function, DescriptorScanner& text, int depth) const;
  [[nodiscard]] std::string ResolveWord(std::string_view word) const;
  [[nodiscard]] std::string ResultOf(std::string_view name) const;
  [[nodiscard]] std::string EarlierResult(int layers_back) const;

  std::map<std::string, int, std::less<>> node_dims_;
  std::map<std::string, std::optional<std::string>, std::less<>> results_;
  std::vector<std::string> layers_;
};

// `descriptor` at t + `offset`.
std::string Shifted(std::string_view descriptor, int offset);

}  // namespace jebena::xconfig
