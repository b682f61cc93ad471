// One layer while it expands. A type of layer is a function that calls these, and an entry in the
// list at the end of its file:
//
//   void ReluLayer(Layer& layer) {
//     layer.Map("@.affine", "NaturalGradientAffine", layer.Dim("dim"), "max-change");
//     layer.Step("@.relu", "RectifiedLinear");
//   }
//   {"relu-layer", "Affine, then ReLU.", "dim! max-change=0.75", ReluLayer}
//
// In names and descriptors, @ stands for the layer's name. `options` are as for ForComponent().
// Each new node reads the top, which is the layer's input at first, and becomes the top. The last
// top is the layer's result.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nnet/xconfig/layer-options.h"
#include "nnet/xconfig/registry.h"
#include "nnet/xconfig/scope.h"
#include "nnet/xconfig/xconfig.h"

namespace jebena::xconfig {

class Layer : public LayerOptions {
 public:
  using Target = Config Expansion::*;

  // Adds the statements of one line to `expansion`, and its names to `scope`.
  static void Expand(const Statement& line, Scope& scope, Expansion& expansion);

  // The words of the type before "-layer", such as relu and batchnorm.
  [[nodiscard]] std::vector<std::string_view> Steps() const;

  // These are plain descriptors.
  [[nodiscard]] const std::string& in() const { return in_; }
  [[nodiscard]] const std::string& top() const { return top_; }
  [[nodiscard]] int InDim() const { return scope_.Dim(in_); }
  [[nodiscard]] int TopDim() const { return scope_.Dim(top_); }
  // The option `dim`, or else that of the input.
  [[nodiscard]] int OutDim() const { return FindDim("dim").value_or(InDim()); }
  // The input's dim divided by the option `key`, which must leave no remainder.
  [[nodiscard]] int InDimOver(std::string_view key) const;

  // Makes a descriptor the top.
  void Read(std::string_view descriptor) { top_ = Named(descriptor); }

  // A component and a node of one name. Map() passes input-dim and output-dim, and Step() dim.
  void Add(std::string_view name, std::string_view type, int64_t dim, std::string_view options);
  void Map(std::string_view name, std::string_view type, int64_t dim, std::string_view options);
  void Step(std::string_view name, std::string_view type, std::string_view options = "");

  // The two apart, for recurrent layers. `dim` is that of the output, and `input` need not exist
  // yet.
  void Define(std::string_view name, std::string_view type, int64_t dim, std::string_view options);
  void Apply(std::string_view node, std::string_view component, std::string_view input);

  // A whole layer of another type, as a part of this one.
  void Nest(std::string_view name, std::string_view type, std::string_view options);

  // Some columns of the node `source`.
  void Range(std::string_view name, std::string_view source, int offset, int dim);
  void Input(int dim);
  // The layer then has no result.
  void Output(std::string_view name, int delay, std::string_view objective);

  // Chooses the configs that the next statements go to. At first those are the final and the
  // reference one, and with include-in-init=true the initial one too.
  void WriteTo(std::initializer_list<Target> targets) { targets_ = targets; }
  void AddMatrixFile(std::string name, Matrix values);
  void Warn(std::string_view message) const;

 private:
  Layer(const ConfigLine& line, const LayerType& type, std::string name, std::string place,
        Scope& scope, Expansion& expansion);

  [[nodiscard]] std::string Named(std::string_view text) const;
  void AddNode(std::string_view name, int dim);
  void Emit(const std::string& statement);

  std::string type_;
  std::string name_;
  std::string place_;
  Scope& scope_;
  Expansion& expansion_;
  std::vector<Target> targets_ = {&Expansion::final, &Expansion::reference};
  std::string in_;
  std::string top_;
  std::map<std::string, int> output_dims_;  // By component.
};

}  // namespace jebena::xconfig
