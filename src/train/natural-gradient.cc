#include "train/natural-gradient.h"

#include "cudamatrix/profile-range.h"
#include "nnet/components/linear-map.h"

namespace jebena {

NaturalGradient::NaturalGradient(const DeviceNetwork& network)
    : Gradient(network),
      backend_(network.backend()),
      workspace_(backend_),
      sides_(network.num_components()),
      ones_(backend_),
      product_(backend_) {
  for (int c = 0; c < network.num_components(); ++c) {
    const auto* map = dynamic_cast<const LinearMap*>(&network.component(c));
    if (map == nullptr || !map->natural_gradient()) continue;
    const NaturalGradientSettings settings = *map->natural_gradient();
    const int inputs = map->weights().cols() + (map->bias().empty() ? 0 : 1);
    sides_[c].emplace(Sides{{workspace_,
                             Preconditioner::Side::kInput,
                             inputs,
                             {settings.rank_in, settings.alpha_in, settings.num_samples_history},
                             settings.update_period},
                            {workspace_,
                             Preconditioner::Side::kOutput,
                             map->OutputDim(),
                             {settings.rank_out, settings.alpha_out, settings.num_samples_history},
                             settings.update_period}});
  }
}

void NaturalGradient::AddLinear(int component, std::span<const LinearCall> calls) {
  std::optional<Sides>& sides = sides_[component];
  if (!sides) return Gradient::AddLinear(component, calls);
  const auto& map = dynamic_cast<const LinearMap&>(network().component(component));
  const CuSubMatrix& weights = tensors().Of(map.weights());
  const bool has_bias = !map.bias().empty();

  const CuSubMatrix product = product_.Resize(weights.rows(), weights.cols() + (has_bias ? 1 : 0));
  ListRows(calls, has_bias ? std::optional(weights.cols()) : std::nullopt);
  backend_.Run(op::Fill{product});
  for (size_t i = 0; i < calls.size(); ++i) {
    if (calls[i].out_deriv.empty()) continue;
    AddTransposedProduct(backend_, product, calls[i].out_deriv, inputs_[i].tiles);
  }

  const ProfileRange range(backend_, "natural gradient");
  const double in_scale = sides->in.Apply(product, inputs_, learning_);
  const auto scale = static_cast<float>(in_scale * sides->out.Apply(product, derivs_, learning_));
  backend_.Run(op::Add{weights, product.Cols(0, weights.cols()), scale});
  if (has_bias) {
    backend_.Run(
        op::Add{tensors().Of(map.bias()).AsColumn(), product.Cols(weights.cols(), 1), scale});
  }
}

void NaturalGradient::ListRows(std::span<const LinearCall> calls, std::optional<int> ones_col) {
  size_t most_tiles = 0;
  for (const LinearCall& call : calls) {
    most_tiles += call.in.size() + 2;
    if (call.rows > ones_.view().rows()) backend_.Run(op::Fill{ones_.Resize(call.rows, 1), 1});
  }
  tiles_.clear();
  tiles_.reserve(most_tiles);  // The batches point into it.
  inputs_.clear();
  derivs_.clear();
  for (const LinearCall& call : calls) {
    const size_t in_start = tiles_.size();
    tiles_.insert(tiles_.end(), call.in.begin(), call.in.end());
    if (ones_col)
      tiles_.push_back({.view = ones_.view().Rows(0, call.rows), .first_col = *ones_col});
    inputs_.push_back({call.rows, call.live, CuTiledMatrix(tiles_).subspan(in_start)});
    const size_t deriv_start = tiles_.size();
    if (!call.out_deriv.empty()) tiles_.push_back({call.out_deriv});
    derivs_.push_back({call.rows, call.live, CuTiledMatrix(tiles_).subspan(deriv_start)});
  }
}

}  // namespace jebena
