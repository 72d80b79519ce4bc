# Not part of the default build: cmake --build build --target ascsim_benchmark
find_package(benchmark QUIET)
pkg_check_modules(OpenBLAS QUIET IMPORTED_TARGET openblas)
if(NOT benchmark_FOUND OR NOT OpenBLAS_FOUND)
  return()
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O2")
add_executable(ascsim_benchmark EXCLUDE_FROM_ALL rows.cpp program.cpp native_loops.cpp scalar_loops.cpp bare_waits.cpp)
add_dependencies(ascsim_benchmark ascsim)
target_compile_definitions(ascsim_benchmark PRIVATE ASCSIM_PROGRAM="$<TARGET_FILE:ascsim>"
                           ASCSIM_PYTHON="${ASCSIM_PYTHON}" ASCSIM_WORKLOADS="${CMAKE_CURRENT_SOURCE_DIR}/workloads")
target_link_libraries(ascsim_benchmark PRIVATE benchmark::benchmark_main PkgConfig::SystemC PkgConfig::OpenBLAS
                                               Boost::filesystem fmt::fmt)
set_source_files_properties(native_loops.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
set_source_files_properties(scalar_loops.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")
