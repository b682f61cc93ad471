# The benchmark of tools/gpu-check.
add_executable(train-speed train-speed.cc)
target_link_libraries(train-speed PRIVATE test-support jebena-chain jebena-device)
set_target_properties(train-speed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

if(benchmark_FOUND)
  add_executable(benchmarks EXCLUDE_FROM_ALL benchmarks.cc)
  target_link_libraries(benchmarks PRIVATE benchmark::benchmark_main test-support jebena-train jebena-device)
  set_target_properties(benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
