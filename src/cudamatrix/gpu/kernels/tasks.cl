// Kernels that do many independent tasks of one kind. Each has a table of `rows` tasks, in the order
// of their groups. gpu/task-table.h has the same two structs.

typedef struct {
  long buffer, offset;
  int stride, rows, cols, is_bf16;
} TaskView;

typedef struct {
  int first_group, functor, second_functor, accumulate, span, transpose;
  float scale;
  int burst;
  TaskView out, in[7];
} Task;

// On CUDA a view's buffer is an address. OpenCL has none, so there it is the number of an argument.
#ifdef __CUDACC__
#define TASKS const Task* tasks
#define BUFFER(address) (float*)(address)
#else
#define FOUR_BUFFERS(p) GLOBAL float *p##0, GLOBAL float *p##1, GLOBAL float *p##2, GLOBAL float *p##3
#define TASKS GLOBAL const Task *tasks, FOUR_BUFFERS(p), FOUR_BUFFERS(q), FOUR_BUFFERS(r)
#define ONE_OF(p, n) ((n) % 4 == 0 ? p##0 : (n) % 4 == 1 ? p##1 : (n) % 4 == 2 ? p##2 : p##3)
#define BUFFER(n) ((n) < 4 ? ONE_OF(p, n) : (n) < 8 ? ONE_OF(q, n) : ONE_OF(r, n))
#endif

#define TASK_VIEW(m)                                                                          \
  make_view(BUFFER(task->m.buffer), task->m.offset, task->m.stride, task->m.rows, task->m.cols, \
            task->m.is_bf16)
#define FOUR_TASK_VIEWS TASK_VIEW(in[0]), TASK_VIEW(in[1]), TASK_VIEW(in[2]), TASK_VIEW(in[3])

FUNCTION GLOBAL const Task* task_of_group(GLOBAL const Task* tasks, int count) {
  int first = 0;
  for (int end = count; end - first > 1;) {
    const int middle = (first + end) / 2;
    const int is_reached = tasks[middle].first_group <= GROUP;
    first = is_reached ? middle : first;
    end = is_reached ? end : middle;
  }
  return tasks + first;
}

// Declares `task`, and `group`, which counts from the task's first.
#define EACH_TASK()                                       \
  GLOBAL const Task* task = task_of_group(tasks, rows); \
  const int group = GROUP - task->first_group

KERNEL_FOR(3) map_tasks(SHAPE, TASKS) {
  EACH_TASK();
  // A view takes seven registers, so each branch reads only its own.
  if (task->burst == 4) {
    const View in[] = {TASK_VIEW(in[0]), TASK_VIEW(in[1])};
    map_burst(4, group, task->span, TASK_VIEW(out), task->functor, in);
  } else if (task->burst == 2) {
    const View in[] = {FOUR_TASK_VIEWS};
    map_burst(2, group, task->span, TASK_VIEW(out), task->functor, in);
  } else {
    const View in[] = {FOUR_TASK_VIEWS, TASK_VIEW(in[4]), TASK_VIEW(in[5]), TASK_VIEW(in[6])};
    map_burst(1, group, task->span, TASK_VIEW(out), task->functor, in);
  }
}

KERNEL_FOR(3) row_sum_tasks(SHAPE, TASKS) {
  SHARED float scratch[THREADS];
  EACH_TASK();
  const View in[] = {FOUR_TASK_VIEWS};
  sum_rows(group, TASK_VIEW(out), task->functor, in, task->burst, task->span, task->accumulate,
           scratch);
}

// After the operands come the valid rows, and the second result.
KERNEL_FOR(3) column_sum_tasks(SHAPE, TASKS) {
  QUAD_SCRATCH;
  EACH_TASK();
  const View in[] = {FOUR_TASK_VIEWS};
  sum_columns(group, TASK_VIEW(out), TASK_VIEW(in[5]), task->functor, task->second_functor, in,
              TASK_VIEW(in[4]), task->burst, task->span, task->accumulate, scratch);
}

// A group computes a square of the result, DEPTH terms at a time, and each thread 4 x 4 elements of
// that.
#define SIDE 64
#define DEPTH 32
#define PITCH (SIDE + 4)  // Spreads the writes of a transposition over the banks.
#define TERMS_PER_THREAD (DEPTH * SIDE / THREADS)

// As in `enum class Transpose`.
#define TRANSPOSES_LEFT 1
#define TRANSPOSES_RIGHT 2

// Where the thread's term i lies in a block of a matrix, whose sums run down or else across.
#define BLOCK_ROW(i) (sums_down ? (THREAD + (i)*THREADS) / SIDE : (THREAD + (i)*THREADS) / DEPTH)
#define BLOCK_COL (sums_down ? THREAD % SIDE : THREAD % DEPTH)

// Of the terms from `top` on, of the sums from `first` on. Beyond the matrix they are 0.
FUNCTION void fetch_terms(float* terms, View m, int sums_down, int first, int top) {
  const int row = (sums_down ? top : first) + BLOCK_ROW(0), step = BLOCK_ROW(1) - BLOCK_ROW(0);
  const int col = (sums_down ? first : top) + BLOCK_COL;
  const int rows = col < m.cols ? m.rows : 0;
  const long place = m.offset + (long)row * m.stride + col;
  FOR_UNROLLED(i, TERMS_PER_THREAD)
    terms[i] = row + i * step < rows ? m.data[place + (long)(i * step) * m.stride] : 0.0f;
}

FUNCTION void share_terms(SHARED_POINTER float* block, const float* terms, int sums_down) {
  FOR_UNROLLED(i, TERMS_PER_THREAD)
    block[sums_down ? BLOCK_ROW(i) * PITCH + BLOCK_COL : BLOCK_COL * PITCH + BLOCK_ROW(i)] = terms[i];
}

// All in f32. The next terms are on their way while these are multiplied.
KERNEL gemm_tasks(SHAPE, TASKS) {
  SHARED float4 lefts[DEPTH * PITCH / 4];
  SHARED float4 rights[DEPTH * PITCH / 4];
  EACH_TASK();
  const View out = TASK_VIEW(out), left = TASK_VIEW(in[0]), right = TASK_VIEW(in[1]);
  const int across = (out.cols + SIDE - 1) / SIDE;
  const int first_row = group / across * SIDE, first_col = group % across * SIDE;
  // Neighbouring threads have a compact patch, so that those beyond a narrow result rest together.
  const int down = ROW_IN_BAND / 2 * 4 + LANE / 8, along = ROW_IN_BAND % 2 * 8 + LANE % 8;
  const int row = first_row + 4 * down, col = first_col + 4 * along;
  const int left_down = task->transpose == TRANSPOSES_LEFT;
  const int right_down = task->transpose != TRANSPOSES_RIGHT;
  const int depth = left_down ? left.rows : left.cols;
  const int own_depth = row < out.rows && col < out.cols ? depth : 0;

  float left_terms[TERMS_PER_THREAD], right_terms[TERMS_PER_THREAD];
  fetch_terms(left_terms, left, left_down, first_row, 0);
  fetch_terms(right_terms, right, right_down, first_col, 0);
  float sums[16] = {0.0f};
  for (int top = 0; top < depth; top += DEPTH) {
    share_terms((SHARED_POINTER float*)lefts, left_terms, left_down);
    share_terms((SHARED_POINTER float*)rights, right_terms, right_down);
    BARRIER();
    fetch_terms(left_terms, left, left_down, first_row, top + DEPTH);
    fetch_terms(right_terms, right, right_down, first_col, top + DEPTH);
    float parts[16] = {0.0f};  // Summing in two stages loses fewer digits.
    PRAGMA(unroll 4)
    for (int k = 0; k < min(DEPTH, own_depth - top); ++k) {
      const float4 l = lefts[k * (PITCH / 4) + down], r = rights[k * (PITCH / 4) + along];
      const Quad x = {{l.x, l.y, l.z, l.w}}, y = {{r.x, r.y, r.z, r.w}};
      FOR_QUAD(i) FOR_QUAD(j) parts[4 * i + j] += x.v[i] * y.v[j];
    }
    FOR_QUAD(i) FOR_QUAD(j) sums[4 * i + j] += parts[4 * i + j];
    BARRIER();
  }
  if (row >= out.rows || col >= out.cols) return;
  const Burst burst = make_burst(row, col, 1, 0, out.rows, out.cols);
  const View start = task->accumulate ? out : make_view(out.data, 0, -1, 0, 0, 0);
  Quad results[4];
  load_bursts(results, 4, &start, 1, burst);
  FOR_UNROLLED(i, 4) {
    FOR_QUAD(j) results[i].v[j] += task->scale * sums[4 * i + j];
    store_at(out, burst, i, results[i]);
  }
}
