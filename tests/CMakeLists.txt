find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
include_directories(${PROJECT_SOURCE_DIR})

# Tests spend their time in the library, so optimising them would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# The runtime library with nothing hidden.
add_library(ascsim_whole SHARED)
ascsim_link_layers(ascsim_whole)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC GTest::gmock_main rapidcheck ascsim_whole)
target_precompile_headers(test_support PRIVATE ${common_headers} <gmock/gmock.h> <rapidcheck.h>)

# Each folder under unit/ is one GoogleTest program, test_<folder>.
file(GLOB unit_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true unit/*)
add_custom_target(unit_tests)
foreach(folder IN LISTS unit_folders)
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_support)
  target_precompile_headers(test_${name} REUSE_FROM test_support)
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 LABELS unit)
  add_dependencies(unit_tests test_${name})
endforeach()
target_link_libraries(test_rewrite PRIVATE ascsim_rewrite)

add_executable(own_memory systemc/own_memory.cpp)
target_link_libraries(own_memory PRIVATE ascsim_whole PkgConfig::SystemC)
add_test(NAME SystemC.ACoreRunsOnAProgramsOwnTlmMemory COMMAND own_memory)

# Each file under programs/ is one pytest run. The first python3 on the path may lack the modules.
function(ascsim_has_test_modules result candidate)
  execute_process(COMMAND ${candidate} -c "import numpy, pytest" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(ASCSIM_PYTHON python3 VALIDATOR ascsim_has_test_modules REQUIRED)

file(GLOB program_tests CONFIGURE_DEPENDS programs/test_*.py)
foreach(file IN LISTS program_tests)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME programs.${name} COMMAND ${ASCSIM_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(programs.${name} PROPERTIES ENVIRONMENT ASCSIM_BUILD_DIR=${PROJECT_BINARY_DIR} COST 100)
endforeach()

# Those under python/ use the package, where `ascsim env` would show it.
file(GLOB package_tests CONFIGURE_DEPENDS python/test_*.py)
foreach(file IN LISTS package_tests)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME python.${name} COMMAND ${ASCSIM_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(python.${name} PROPERTIES COST 100 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/lib/ascsim/python/site-packages;ASCSIM_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
endforeach()

add_subdirectory(benchmark)
