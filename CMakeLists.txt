cmake_minimum_required(VERSION 3.25)
project(ascsim VERSION 0.1.0 DESCRIPTION "A simulator of Ascend AI Cores" LANGUAGES CXX)

option(ASCSIM_TESTS "Build the tests" ON)
option(ASCSIM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
pkg_check_modules(Libdw REQUIRED IMPORTED_TARGET libdw)
find_package(Boost 1.81 REQUIRED COMPONENTS context filesystem json program_options)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)

# Call sites are read from frame pointers, and results must not depend on fused multiply-adds.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ASCSIM_WERROR}>:-Werror>
                    -fno-omit-frame-pointer -fno-strict-aliasing -ffp-contract=off)

# The default tuning clears structures from 96 bytes on with `rep stos`, which takes a tenth of a scalar access.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mtune=skylake)
endif()

# Reading these takes longer than compiling most files. clang-tidy goes without, so a missing include still shows.
set(common_headers <algorithm> <array> <cmath> <deque> <filesystem> <fstream> <functional> <map> <memory> <optional>
                   <random> <set> <span> <sstream> <string> <unordered_map> <vector> <fmt/core.h>
                   <boost/container/small_vector.hpp> <boost/container/static_vector.hpp>)

# Such files cannot use their target's precompiled header.
function(ascsim_compile_with options)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${options}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# A layer is compiled against links to its own folder and to those of the layers that it names. An include
# that points the other way therefore finds no file.
function(ascsim_headers folder)
  set(view ${PROJECT_BINARY_DIR}/layers/${folder})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  add_library(${folder}_headers INTERFACE)
  target_include_directories(${folder}_headers INTERFACE ${view})
  target_link_libraries(${folder}_headers INTERFACE ${ARGN})
endfunction()

function(ascsim_layer folder)
  ascsim_headers(${folder} ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(ascsim_${folder} OBJECT ${sources})
  set_target_properties(ascsim_${folder} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(ascsim_${folder} PRIVATE -fno-semantic-interposition -fno-plt)
  target_precompile_headers(ascsim_${folder} PRIVATE ${common_headers})
  target_include_directories(ascsim_${folder} PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(ascsim_${folder} PRIVATE ${folder}_headers)
endfunction()

# The version of C++ is part of SystemC's link names.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)

ascsim_layer(models fmt::fmt)
target_link_libraries(ascsim_models PRIVATE Boost::context PkgConfig::SystemC tomlplusplus::tomlplusplus)
ascsim_layer(traces models_headers)
target_link_libraries(ascsim_traces PRIVATE Boost::json tomlplusplus::tomlplusplus)
ascsim_layer(sim traces_headers)
target_include_directories(sim_headers INTERFACE ${PROJECT_SOURCE_DIR}/sim/include)
target_link_libraries(ascsim_sim PRIVATE PkgConfig::SystemC PkgConfig::Libdw spdlog::spdlog Boost::program_options)

function(ascsim_link_layers library)
  target_link_options(${library} PRIVATE LINKER:-Bsymbolic-functions)
  target_link_libraries(${library} PUBLIC sim_headers PRIVATE ascsim_models ascsim_traces ascsim_sim)
endfunction()

# The library that every simulated program links. Programs depend on the layout of its structures, so each minor
# version has a name of its own.
add_library(ascsim_runtime SHARED)
ascsim_link_layers(ascsim_runtime)
set_target_properties(ascsim_runtime PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LINK_DEPENDS ${PROJECT_SOURCE_DIR}/sim/exports.map)
target_link_options(ascsim_runtime PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/sim/exports.map)

# Lets the compiler vectorise the lane kernels. None of these changes a result.
file(GLOB lane_sources CONFIGURE_DEPENDS models/isa/lanes/*.cpp models/isa/vector/compound.cpp)
ascsim_compile_with("-fopenmp-simd;-fno-math-errno;-fno-trapping-math;-Wno-pass-failed" ${lane_sources})

# An operator's host functions run once, so optimising what they call would only slow the build.
file(GLOB framework_sources CONFIGURE_DEPENDS sim/framework/*.cpp)
ascsim_compile_with(-O0 ${framework_sources})

# Makes FILE available to the library as a string literal: #include "<its path>.inc".
function(ascsim_embed file)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS models/chips/*.toml traces/*.css traces/*.html traces/*.js)
foreach(file IN LISTS embedded)
  ascsim_embed(${file})
endforeach()

add_subdirectory(tools)
if(ASCSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
