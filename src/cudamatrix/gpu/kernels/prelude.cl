// The kernels are written once, in what CUDA and OpenCL C 1.2 have in common, behind these macros.
//
// Every kernel runs in groups of LANES x BAND threads: a lane per column, so that neighbours read
// neighbouring memory, and BAND rows. A matrix is three arguments, (buffer, offset, stride); an
// absent one has a negative stride. Each result has one writer, and each sum a fixed order.

#ifdef __CUDACC__
#define KERNEL extern "C" __global__ __launch_bounds__(LANES* BAND) void
// With so few registers that a multiprocessor holds so many groups.
#define KERNEL_FOR(groups) extern "C" __global__ __launch_bounds__(LANES* BAND, groups) void
#define FUNCTION static __device__
#define GLOBAL
#define SHARED __shared__
#define SHARED_POINTER
#define BARRIER() __syncthreads()
#define MEMORY_BARRIER() __syncthreads()  // Also orders the group's accesses to global memory.
#define GROUP ((int)blockIdx.x)
#define THREAD ((int)threadIdx.x)
#define MUL_HI(a, b) __umulhi(a, b)
#define AS_FLOAT(bits) __int_as_float(bits)
#define AS_INT(value) __float_as_int(value)
// Rounds by itself: it is never fused with an addition that follows.
#define ROUNDED_PRODUCT(a, b) __fmul_rn(a, b)
#else
#define KERNEL __kernel __attribute__((reqd_work_group_size(LANES * BAND, 1, 1))) void
#define KERNEL_FOR(groups) KERNEL
// Inlined before optimisation: in a function that stays apart, PoCL turns a SHARED array that is
// always its argument into one for all groups. Oclgrind cannot run what inlining makes of a struct
// that is returned.
#ifdef NO_INLINING
#define FUNCTION static
#else
#define FUNCTION static inline __attribute__((always_inline))
#endif
#define GLOBAL __global
#define SHARED __local
#define SHARED_POINTER __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define MEMORY_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GROUP ((int)get_group_id(0))
// Without the mask, PoCL 5 loses stores to a SHARED array that is filled a second time.
#define THREAD ((int)get_local_id(0) & (LANES * BAND - 1))
#define MUL_HI(a, b) mul_hi(a, b)
#define AS_FLOAT(bits) as_float(bits)
#define AS_INT(value) as_int(value)
#pragma OPENCL FP_CONTRACT OFF
#define ROUNDED_PRODUCT(a, b) ((a) * (b))
#endif

// An array stays in registers only if the loops over it are unrolled.
#if defined(__NVCC__) || defined(__OPENCL_VERSION__)
#define PRAGMA(text) _Pragma(#text)
#else
#define PRAGMA(text)
#endif
#define FOR_UNROLLED(i, count) PRAGMA(unroll) for (int i = 0; i < (count); ++i)

// Out of the way, since a short kernel spends most of its time fetching its own instructions.
#ifdef __NVCC__
#define RARE_FUNCTION static __device__ __noinline__
#else
#define RARE_FUNCTION FUNCTION
#endif

#define MATRIX(m) GLOBAL float *m, long m##_offset, int m##_stride
#define AT(m, row, col) m[m##_offset + (long)(row)*m##_stride + (col)]
#define PRESENT(m) (m##_stride >= 0)

// Compressed rows; an element is its column, then the bits of its value.
#define SPARSE(m) GLOBAL const int *m##_starts, GLOBAL const int *m##_elements
#define FOR_ELEMENTS(i, m, row) for (int i = m##_starts[row]; i < m##_starts[(row) + 1]; ++i)
#define COLUMN_OF(m, i) m##_elements[2 * (long)(i)]
#define VALUE_OF(m, i) AS_FLOAT(m##_elements[2 * (long)(i) + 1])

#define THREADS (LANES * BAND)
#define LANE (THREAD % LANES)
#define ROW_IN_BAND (THREAD / LANES)

// Every kernel's first two arguments are the rows and columns that its threads cover.
#define SHAPE int rows, int cols

// A thread per element: declares `row` and `col`, and leaves if they lie outside.
#define EACH_ELEMENT()                                   \
  const int across = (cols + LANES - 1) / LANES;         \
  const int row = GROUP / across * BAND + ROW_IN_BAND;   \
  const int col = GROUP % across * LANES + LANE;         \
  if (row >= rows || col >= cols) return

// LANES threads per row: declares `row`. Threads past the last row have no columns, but they must
// still come to every barrier.
#define EACH_ROW()                            \
  SHARED float scratch[LANES * BAND];         \
  const int row = GROUP * BAND + ROW_IN_BAND; \
  const int width = row < rows ? cols : 0
#define FOR_COLUMNS(col) for (int col = LANE; col < width; col += LANES)
#define IS_ROW_LEADER (LANE == 0 && row < rows)

#define SUM 0
#define MAXIMUM 1

#define COMBINED(how, a, b) ((how) == SUM ? (a) + (b) : fmax(a, b))

// Combines the values of each `span` neighbouring lanes, a power of two, and gives each of them the
// result.
FUNCTION float across_span(int how, float value, int span, SHARED_POINTER float* scratch) {
#ifdef __NVCC__
  for (int apart = span / 2; apart > 0; apart /= 2) {
    const float other = __shfl_xor_sync(0xffffffffu, value, apart);
    value = COMBINED(how, value, other);
  }
  return value;
#else
  scratch[THREAD] = value;
  BARRIER();
  const int first = THREAD & -span;
  float result = scratch[first];
  for (int lane = 1; lane < span; ++lane) result = COMBINED(how, result, scratch[first + lane]);
  BARRIER();
  return result;
#endif
}

FUNCTION float across_lanes(int how, float value, SHARED_POINTER float* scratch) {
  return across_span(how, value, LANES, scratch);
}

// Overwriting never reads the old value, which may be NaN.
FUNCTION void put(GLOBAL float* place, float value, int accumulate) {
  *place = accumulate ? *place + value : value;
}
