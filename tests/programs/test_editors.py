"""clangd reads Ascend C with the flags that ascsim gives it, and scripts read compile errors as JSON."""

import json
import re

import pytest

KERNEL = """#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
static_assert(__NPU_ARCH__ == ARCH);
__global__ __aicore__ void twice(GM_ADDR x, uint32_t n) {
  GlobalTensor<half> data;
  data.SetGlobalBuffer((__gm__ half*)x + block_idx);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBuffer(queue, 1, 256);
  LocalTensor<half> tile = queue.AllocTensor<half>();
  DataCopy(tile, data, min(n, 128));
  Muls(tile, tile, half(2), 128);
  PipeBarrier<PIPE_V>();
  Mulss(tile);
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(twice LANGUAGES ASC)
add_library(twice OBJECT twice.asc)
target_compile_definitions(twice PRIVATE ARCH=${ARCH} OTHER)
target_compile_options(twice PRIVATE --cce-auto-sync=off)
"""


def lines_with_errors(ascsim):
    said = ascsim.execute("clangd", "--check=twice.asc", "--check-lines=1", status=None).stderr
    return {int(line) for line in re.findall(r"^E\[.*\] Line (\d+):", said, re.MULTILINE)}


@pytest.mark.parametrize("route", ["env", "Ninja", "Unix Makefiles"])
def test_clangd_sees_the_real_error_and_no_other(ascsim, arch, route):
    ascsim.write("twice.asc", KERNEL)
    if route == "env":
        ascsim.write("twice.asc", KERNEL.replace("ARCH)", f"{arch[4:]})"))
        ascsim.write(".clangd", ascsim("env", "--clangd", "--arch", arch).stdout)
    else:
        ascsim.write("CMakeLists.txt", PROJECT)
        configure = f"cmake -B build -G '{route}' -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        configure += f" -DCMAKE_ASC_ARCHITECTURES={arch} -DARCH={arch[4:]}"
        ascsim.execute("bash", "-c", f'eval "$({ascsim.program} env)"; {configure}')
    assert lines_with_errors(ascsim) == {ascsim.line_of("twice.asc", "Mulss")}


@pytest.mark.parametrize("command", ["run", "cc"])
def test_compile_errors_have_a_json_form(ascsim, command):
    ascsim.write("twice.asc", KERNEL)
    (error,) = json.loads(ascsim(command, "twice.asc", "-DARCH=3510", "--json-errors", status=2).stdout)["errors"]
    assert (error["file"], error["line"]) == ("twice.asc", ascsim.line_of("twice.asc", "Mulss"))
    assert "Mulss" in error["message"]
