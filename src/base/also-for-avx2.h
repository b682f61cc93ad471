// JEBENA_ALSO_FOR_AVX2 compiles a function, and all that it calls, a second time for processors
// that have AVX2. The loader picks a version, which is too early for ThreadSanitizer.
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define JEBENA_ALSO_FOR_AVX2 [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define JEBENA_ALSO_FOR_AVX2
#endif
