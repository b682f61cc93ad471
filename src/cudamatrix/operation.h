// Everything that a device can do, as plain data, in two tiers.
//
// A vector is a matrix of one row, and a value per row is a matrix of one column. A result may be
// the very same view as an operand of its shape, except in GEMMs. An operand marked optional is
// absent when it is empty. Sums are taken in a fixed order, without atomics, so results repeat.
// Each operation has a Fits() that says whether its shapes and types agree.
#pragma once

#include <variant>

#include "cudamatrix/ops/adamw.h"
#include "cudamatrix/ops/attention.h"
#include "cudamatrix/ops/batch-norm.h"
#include "cudamatrix/ops/chain.h"
#include "cudamatrix/ops/columns.h"
#include "cudamatrix/ops/convolution.h"
#include "cudamatrix/ops/copies.h"
#include "cudamatrix/ops/gemm.h"
#include "cudamatrix/ops/map.h"
#include "cudamatrix/ops/normalization.h"
#include "cudamatrix/ops/random.h"
#include "cudamatrix/ops/recurrent.h"
#include "cudamatrix/ops/self-attention.h"
#include "cudamatrix/ops/softmax.h"
#include "cudamatrix/ops/sparse.h"
#include "cudamatrix/ops/tdnn.h"
#include "cudamatrix/ops/time-convolution.h"
#include "cudamatrix/ops/windows.h"

namespace jebena::op {

// What every back end must implement.
using Primitive = std::variant<
    // Multiply, map, reduce and fill.
    Gemm, Map, RowSums, ColumnSums, RowArgmax, Softmax, RandomMask,
    // Copy.
    Transposed, AddLowerTriangle, Unpack,
    // Gather and scatter.
    SparseGemm, Densify, SparseRowDots, SumWindow, PoolFrames, PoolFramesBackward, PoolColumns,
    PoolColumnsBackward,
    // Treat frames by their positions.
    MaskScores, SumByDistance, Rotate,
    // Scan an FST.
    ForwardBackward, LeakyForwardBackward>;

// Each has a Decompose() into primitives, which defines it. A back end may have a faster way.
using Fused =
    std::variant<Copies, BatchedGemm, Affine, GemmWithAddend, TdnnGemm, TdnnGemmBackward,
                 TdnnGemmGradient, OuterProducts, Convolve, ConvolveBackward,
                 AddConvolutionGradient, Convolve2d, Convolve2dBackward, Convolve2dGradient,
                 ZeroRows, RandomUniform, Dropout, DropoutBackward, SoftmaxBackward,
                 CrossEntropyBackward, Normalize, NormalizeBackward, BatchNormMoments, BatchNorm,
                 BatchNormDerivMoments, BatchNormBackward, Lstm, LstmBackward, LstmSums,
                 LstmBackwardAndSums, ClipRows, Attend, AttendBackward, ChainForwardBackward,
                 ChainDerivatives, LayerNorm, LayerNormBackward, SelfAttention,
                 SelfAttentionBackward, GroupedConvolution, DepthwiseConvolution, AdamwStep>;

// The primitives of which a GPU can run many, of any shapes, in one launch. See Strand.
using Task = std::variant<Map, RowSums, ColumnSums, Gemm>;

}  // namespace jebena::op
