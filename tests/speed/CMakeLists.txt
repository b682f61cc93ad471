add_library(speed-workloads STATIC production-networks.cc chain-workload.cc)
target_link_libraries(speed-workloads PUBLIC test-support jebena-chain jebena-device)

# The programs of `make gpu-check` and `make gpu-budget`.
foreach(name train-speed gpu-budget)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE speed-workloads)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

if(benchmark_FOUND)
  add_executable(benchmarks EXCLUDE_FROM_ALL benchmarks.cc)
  target_link_libraries(benchmarks PRIVATE benchmark::benchmark_main test-support jebena-train jebena-device)
  set_target_properties(benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
