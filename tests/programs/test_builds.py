"""Building without `ascsim run`: the driver, CMake projects, the debugger and an installed prefix."""

import json

import pytest

KERNEL = """
#include "kernel_operator.h"
#include "tiling.h"
extern "C" __global__ __aicore__ void fill(GM_ADDR out, Tiling tiling) {
  int32_t value = tiling.value * SCALE + (TILING_KEY_IS(7) ? 1000 : 0) + __NPU_ARCH__ * 10000;
  ((__gm__ int32_t*)out)[tiling.index] = value;  // store
}
#ifndef ASCENDC_CPU_DEBUG
void fill_do(void* stream, uint8_t* out, Tiling tiling) { fill<<<1, nullptr, stream>>>(out, tiling); }
#endif
"""
TILING = "#pragma once\nstruct Tiling { int value, index; };\n"
HOST = """
#include <cstdint>
#include <cstdio>
#include "acl/acl.h"
#ifdef STUB
#include "aclrtlaunch_fill.h"
#endif
#include "tiling.h"
struct half {};  // host code does not get the API's names
int block_num = 5;
void fill_do(void* stream, uint8_t* out, Tiling tiling);
int main(int argc, char**) {
  aclrtSetDevice(0);
  void* out;
  aclrtMalloc(&out, 512, ACL_MEM_MALLOC_HUGE_FIRST);
  Tiling tiling{21, argc > 1 ? 136 : 0};
#ifdef STUB
  ACLRT_LAUNCH_KERNEL(fill)(1, nullptr, out, &tiling);
#else
  fill_do(nullptr, (uint8_t*)out, tiling);
#endif
  aclrtSynchronizeDevice();
  int value = 0;
  aclrtMemcpy(&value, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d", value);
  return block_num;
}
"""
GTEST_HOST = """
#include <gtest/gtest.h>
#include "tikicpulib.h"
#include "tiling.h"
extern "C" __global__ __aicore__ void fill(GM_ADDR out, Tiling tiling);
TEST(Fill, UsesItsTilingKey) {
  auto* out = (uint8_t*)AscendC::GmAlloc(4);
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_SET_TILING_KEY(7);
  ICPU_RUN_KF(fill, 1, out, Tiling{21, 0});
  EXPECT_EQ(*(int32_t*)out, 22011042);
  AscendC::GmFree(out);
}
"""
ASC_PROJECT = """
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "")
find_package(ASC REQUIRED)
project(example LANGUAGES ASC CXX)
add_compile_definitions(SCALE=2)
include_directories($ENV{ASCEND_HOME_PATH}/include)
add_library(host OBJECT main.cpp)
add_executable(whole kernel.asc)
target_compile_options(whole PRIVATE "$<$<COMPILE_LANGUAGE:ASC>:-dc --cce-simd-vf-fusion=false>" --sanitizer)
target_link_libraries(whole host tiling_api register platform graph_base unified_dlog m dl)
foreach(kind STATIC SHARED)
  add_library(kernel_${kind} ${kind} kernel.asc)
  add_executable(${kind})
  target_link_libraries(${kind} host kernel_${kind} ascendcl)
endforeach()
"""
OLDER_PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(example CXX)
set(SOC_VERSION Ascend910B1)
include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels SHARED kernel.cpp)
ascendc_compile_definitions(kernels PRIVATE SCALE=2)
add_executable(stub main.cpp)
target_compile_definitions(stub PRIVATE STUB)
target_link_libraries(stub PRIVATE host_intf_pub kernels)
add_subdirectory(cpu)
"""
CPU_PROJECT = """
find_package(GTest REQUIRED)
find_package(tikicpulib REQUIRED)
add_executable(unit_test test.cpp ../kernel_copy.cpp)
target_compile_definitions(unit_test PRIVATE SCALE=2)
target_include_directories(unit_test PRIVATE ..)
target_link_libraries(unit_test tikicpulib::${SOC_VERSION} GTest::gtest_main)
"""


@pytest.fixture
def project(ascsim):
    for name, text in {"kernel.asc": KERNEL, "tiling.h": TILING, "main.cpp": HOST}.items():
        ascsim.write(name, text)
    return ascsim


def shell(ascsim, script, **options):
    return ascsim.execute("sh", "-ec", 'eval "$("$0" env)"; ' + script, ascsim.program, **options)


def test_a_built_program_keeps_its_status_unless_there_is_an_error(project):
    shell(
        project,
        "bisheng -lib kernel.asc -o libkernel.a --npu-arch=dav-2201 -DSCALE=2; bisheng -c main.cpp;"
        "bisheng main.o -L. -lkernel -lascendcl -o program",
    )
    assert project.execute("./program", status=5).stdout == "22010042"
    project.execute("./program", "overrun", status=3, env={"ASCSIM_OPTIONS": "--out 'other folder'"})
    (finding,) = json.loads((project.folder / "other folder/report.json").read_text())["findings"]
    assert finding["locations"] == [{"file": "kernel.asc", "line": project.line_of("kernel.asc", "// store")}]


def test_run_takes_several_sources(project):
    assert project("run", "kernel.asc", "main.cpp", "-DSCALE=3", status=1).stdout == "35100063"


def test_a_cmake_project_builds_programs_and_libraries_and_follows_headers(project):
    project.write("CMakeLists.txt", ASC_PROJECT)
    shell(project, "cmake -S . -B build; cmake --build build")
    for program in ["whole", "STATIC", "SHARED"]:
        assert project.execute(f"build/{program}", status=5).stdout == "22010042"
    project.write("tiling.h", TILING + "#undef SCALE\n#define SCALE 4\n")
    project.execute("cmake", "--build", "build", "--target", "whole")
    assert project.execute("build/whole", status=5).stdout == "22010084"


def test_each_test_of_ctest_keeps_its_own_report(project):
    tests = 'enable_testing()\nadd_test(NAME one COMMAND whole)\nadd_test(NAME a/b COMMAND sh -c "./whole; true" "")\n'
    project.write("CMakeLists.txt", ASC_PROJECT + tests)
    said = shell(project, "cmake -S . -B build; cmake --build build --target whole; ctest --test-dir build || true")
    assert "1 tests failed out of 2" in said.stdout  # the program's status is 5
    folders = sorted(path.parent.name for path in project.folder.glob("build/ascsim-out/*/report.json"))
    assert [name.partition("-")[0] for name in folders] == ["a_b", "one"]


def test_an_older_project_gets_launch_headers_and_cpu_debugging(project):
    files = {"CMakeLists.txt": OLDER_PROJECT, "cpu/CMakeLists.txt": CPU_PROJECT, "cpu/test.cpp": GTEST_HOST}
    for name, text in (files | {"kernel.cpp": KERNEL, "kernel_copy.cpp": KERNEL}).items():
        project.write(name, text)
    shell(project, "cmake -S . -B 'the build' -G Ninja; cmake --build 'the build' -j 1")
    assert project.execute("the build/stub", status=5).stdout == "22010042"
    result = project.execute("the build/cpu/unit_test")
    assert "[  PASSED  ] 1 test" in result.stdout
    assert [launch["kernel"] for launch in result.launches] == ["fill"]


def test_gdb_stops_on_a_kernel_line(project):
    project("cc", "-g", "-O0", "-DSCALE=2", "kernel.asc", "main.cpp", "-o", "program")
    line = project.line_of("kernel.asc", "// store")
    commands = [f"break kernel.asc:{line}", "run", "print value", "print tiling.value"]
    output = project.execute("gdb", "-batch", "-nx", *(f"-ex={command}" for command in commands), "program").stdout
    assert "$1 = 35100042" in output
    assert "$2 = 21" in output


def test_an_installed_prefix_can_move_and_is_found_only_on_request(project):
    project.execute("cmake", "--install", project.build, "--prefix", "installed")
    prefix = (project.folder / "installed").rename(project.folder / "moved prefix")
    project.program = prefix / "bin/ascsim"
    project.env["ASCSIM_CACHE_DIR"] = "cache"
    result = project("run", "kernel.asc", "main.cpp", "-DSCALE=2", "--verbose", status=1)
    assert result.stdout == "35100042"
    assert f"{project.build}/lib" not in result.stderr
    assert str(prefix / "bin/../lib/libascsim_runtime.so") in project.execute("ldd", project.program).stdout

    project.write("CMakeLists.txt", ASC_PROJECT)
    project.execute("cmake", "-S", ".", "-B", "unasked", f"-DCMAKE_PREFIX_PATH={prefix}", status=1)
    shell(project, "cmake -S . -B build")


def test_a_project_may_name_the_vendors_compiler_for_every_language(project):
    project.write("plain.c", "int twice(int new) { return 2 * new; }")
    project.write(
        "CMakeLists.txt",
        """
cmake_minimum_required(VERSION 3.16)
set(CMAKE_C_COMPILER $ENV{ASCEND_HOME_PATH}/compiler/ccec_compiler/bin/bisheng)
set(CMAKE_CXX_COMPILER ${CMAKE_C_COMPILER})
find_package(ASC)
project(example LANGUAGES C CXX ASC)
add_executable(demo kernel.asc main.cpp plain.c)
target_compile_definitions(demo PRIVATE SCALE=2)
""",
    )
    script = "bash -c '. $ASCEND_HOME_PATH/bin/setenv.bash && . $ASCEND_HOME_PATH/set_env.sh'; "
    shell(project, script + "cmake -G Ninja -B build -DCMAKE_ASC_ARCHITECTURES=dav-2201; ninja -C build")
    assert project.execute("build/demo", status=5).stdout == "22010042"
