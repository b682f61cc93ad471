// Everything that a device can do, as plain data. Each back end has one kernel per operation.
//
// A vector is a matrix of one row, and a value per row is a matrix of one column. A result may be
// the very same view as an operand of its shape, except in products. An operand marked optional is
// absent when it is empty. Sums are taken in a fixed order, so results repeat. Every operation has
// a result `out`, and a Fits() that says whether its shapes agree.
#pragma once

#include "cudamatrix/operations/activation.h"
#include "cudamatrix/operations/chain.h"
#include "cudamatrix/operations/columns.h"
#include "cudamatrix/operations/convolution.h"
#include "cudamatrix/operations/elementwise.h"
#include "cudamatrix/operations/normalization.h"
#include "cudamatrix/operations/products.h"
#include "cudamatrix/operations/recurrent.h"
#include "cudamatrix/operations/sampling.h"
#include "cudamatrix/operations/training.h"
#include "cudamatrix/operations/windows.h"

namespace jebena {

using Operation =
    decltype(op::ElementWiseOperations() + op::ProductOperations() + op::ActivationOperations() +
             op::NormalizationOperations() + op::TrainingOperations() + op::ColumnOperations() +
             op::RecurrentOperations() + op::ConvolutionOperations() + op::WindowOperations() +
             op::SamplingOperations() + op::ChainOperations())::Variant;

}  // namespace jebena
