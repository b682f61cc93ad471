// Kernels that do many independent tasks of one kind. Each has a table of `rows` tasks, in the order
// of their groups. gpu/task-table.h has the same two structs.

typedef struct {
  long buffer, offset;
  int stride, rows, cols, is_bf16;
} TaskView;

typedef struct {
  int first_group, functor, second_functor, accumulate, span, transpose;
  float scale;
  int unused;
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

KERNEL map_tasks(SHAPE, TASKS) {
  EACH_TASK();
  map_quad((unsigned)group * THREADS + THREAD, TASK_VIEW(out), task->functor, FOUR_TASK_VIEWS,
           TASK_VIEW(in[4]), TASK_VIEW(in[5]), TASK_VIEW(in[6]));
}

KERNEL row_sum_tasks(SHAPE, TASKS) {
  SHARED float scratch[THREADS];
  EACH_TASK();
  sum_rows(group, TASK_VIEW(out), task->functor, FOUR_TASK_VIEWS, task->accumulate, scratch);
}

// After the operands come the valid rows, and the second result.
KERNEL column_sum_tasks(SHAPE, TASKS) {
  SHARED float scratch[THREADS];
  EACH_TASK();
  sum_columns(strip_of(group, task->out.cols, task->span, 1), TASK_VIEW(out), TASK_VIEW(in[5]),
              task->functor, task->second_functor, FOUR_TASK_VIEWS, TASK_VIEW(in[4]),
              task->accumulate, scratch);
}

// A group computes a square of the result, and each thread 4 x 4 elements of that, a quarter of the
// side apart.
#define SIDE 64
#define QUARTER (SIDE / 4)
#define DEPTH 32
#define PITCH (SIDE + 1)  // Keeps the writes of a transposition in different banks.

// As in `enum class Transpose`.
#define TRANSPOSES_LEFT 1
#define TRANSPOSES_RIGHT 2

// Copies DEPTH terms from `top` on, of the SIDE sums from `first` on. Beyond the matrix they are 0.
FUNCTION void stage(SHARED_POINTER float* terms, View m, int sums_down, int first, int top) {
  for (int i = THREAD; i < DEPTH * SIDE; i += THREADS) {
    const int k = sums_down ? i / SIDE : i % DEPTH;
    const int j = sums_down ? i % SIDE : i / DEPTH;
    const int row = sums_down ? top + k : first + j;
    const int col = sums_down ? first + j : top + k;
    terms[k * PITCH + j] =
        row < m.rows && col < m.cols ? m.data[m.offset + (long)row * m.stride + col] : 0.0f;
  }
}

// All in f32.
KERNEL gemm_tasks(SHAPE, TASKS) {
  SHARED float lefts[DEPTH * PITCH];
  SHARED float rights[DEPTH * PITCH];
  EACH_TASK();
  const View out = TASK_VIEW(out), left = TASK_VIEW(in[0]), right = TASK_VIEW(in[1]);
  const int across = (out.cols + SIDE - 1) / SIDE;
  const int first_row = group / across * SIDE, first_col = group % across * SIDE;
  const int down = THREAD / QUARTER, along = THREAD % QUARTER;
  const int transpose = task->transpose;
  const int depth = transpose == TRANSPOSES_LEFT ? left.rows : left.cols;

  float sums[16] = {0.0f};
  for (int top = 0; top < depth; top += DEPTH) {
    stage(lefts, left, transpose == TRANSPOSES_LEFT, first_row, top);
    stage(rights, right, transpose != TRANSPOSES_RIGHT, first_col, top);
    BARRIER();
    float parts[16] = {0.0f};  // Summing in two stages loses fewer digits.
    const int has_results = first_row + down < out.rows && first_col + along < out.cols;
    for (int k = 0; k < (has_results ? min(DEPTH, depth - top) : 0); ++k) {
      FOR_QUAD(i) FOR_QUAD(j) {
        parts[4 * i + j] +=
            lefts[k * PITCH + down + QUARTER * i] * rights[k * PITCH + along + QUARTER * j];
      }
    }
    FOR_QUAD(i) FOR_QUAD(j) sums[4 * i + j] += parts[4 * i + j];
    BARRIER();
  }
  FOR_QUAD(i) FOR_QUAD(j) {
    const int row = first_row + down + QUARTER * i, col = first_col + along + QUARTER * j;
    if (row < out.rows && col < out.cols) {
      put(out.data + out.offset + (long)row * out.stride + col, task->scale * sums[4 * i + j],
          task->accumulate);
    }
  }
}
