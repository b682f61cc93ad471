// Everything that a device can do, as plain data. Each back end has one kernel per operation.
//
// A vector is a matrix of one row, and a value per row is a matrix of one column. A result may be
// the very same view as an operand of its shape, except in GEMMs. An operand marked optional is
// absent when it is empty. Sums are taken in a fixed order, so results repeat. Every operation has
// a result `out`, and a Fits() that says whether its shapes agree.
#pragma once

#include "cudamatrix/ops/activation.h"
#include "cudamatrix/ops/chain.h"
#include "cudamatrix/ops/columns.h"
#include "cudamatrix/ops/convolution.h"
#include "cudamatrix/ops/elementwise.h"
#include "cudamatrix/ops/gemm.h"
#include "cudamatrix/ops/normalization.h"
#include "cudamatrix/ops/recurrent.h"
#include "cudamatrix/ops/sampling.h"
#include "cudamatrix/ops/training.h"
#include "cudamatrix/ops/windows.h"

namespace jebena {

using Operation =
    decltype(op::ElementWiseOperations() + op::ProductOperations() + op::ActivationOperations() +
             op::NormalizationOperations() + op::TrainingOperations() + op::ColumnOperations() +
             op::RecurrentOperations() + op::ConvolutionOperations() + op::WindowOperations() +
             op::SamplingOperations() + op::ChainOperations())::Variant;

}  // namespace jebena
