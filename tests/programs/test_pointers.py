"""A pointer is held to the buffer that it came from, even where it lands exactly on another."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "sources/pointers.asc"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_pointer_that_moves_onto_a_neighbour_is_told_from_the_neighbours_own(ascsim, compiler):
    result = ascsim("run", SOURCE, "--compiler", compiler, "--", "wrong", status=3)
    lines = SOURCE.read_text().splitlines()
    assert set(result.kinds) == {"out-of-bounds"}
    named = {line for each in result.findings if each["severity"] == "error" for line in result.lines(each)}
    assert [text for at, text in enumerate(lines, 1) if text.endswith("// error") and at not in named] == []

    result = ascsim("run", SOURCE, "--compiler", compiler, "--", "right")
    assert result.findings == []
    assert result.stdout == "128 1 1\n"  # two buffers of 64 floats lie between the first and the third


MEMBER = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
struct Table {
  __ubuf__ int *entries, *next;
};
__global__ __vector__ void kernel(__gm__ int* indices) {
  LocalTensor<int> first(TPosition::VECCALC, 0, 64), second(TPosition::VECCALC, 256, 64);
  const Table table{(__ubuf__ int*)first.GetPhyAddr(), (__ubuf__ int*)second.GetPhyAddr()};
  if (MEET) SyncAll();
  __gm__ int& index = indices[16 * GetBlockIdx()];
  const bool touches = table.entries + 64 == table.next;
  table.entries[COMPARE && touches ? 1 : index] = 1;  // access
  index = 0;
  printf("ran\\n");
}
int main() {
  aclrtSetDevice(0);
  int* device;
  aclrtMalloc((void**)&device, 512, ACL_MEM_MALLOC_HUGE_FIRST);
  for (int index : {63, LAST}) {
    int host[128] = {};
    host[16 * 5] = index;
    aclrtMemcpy(device, 512, host, 512, ACL_MEMCPY_HOST_TO_DEVICE);
    kernel<<<8, 0, nullptr>>>(device);
    aclrtSynchronizeDevice();
  }
}
"""


@pytest.mark.parametrize("meet", [0, 1])
def test_one_block_of_a_later_launch_is_followed_though_it_overwrites_its_index(ascsim, meet):
    ascsim.write("k.asc", MEMBER)
    result = ascsim("run", "k.asc", f"-DMEET={meet}", "-DCOMPARE=0", "-DLAST=64", status=3)
    [error] = [each for each in result.findings if each["kind"] in ("out-of-bounds", "limit")]
    assert "writes UB [0x100, 0x104), past the end" in error["message"]
    assert result.lines(error)[0] == ascsim.line_of("k.asc", "// access")
    assert result.stdout.count("ran") == 16


def test_a_pointer_that_cannot_be_followed_is_named(ascsim):
    ascsim.write("k.asc", MEMBER)
    result = ascsim("run", "k.asc", "-DMEET=0", "-DCOMPARE=1", "-DLAST=64")
    assert result.kinds == ["limit"]
    assert result.lines(result.findings[0])[0] == ascsim.line_of("k.asc", "// access")


def test_rules_that_only_the_source_shows_are_checked(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
__simd_vf__ inline void Inner(__ubuf__ float* to, uint32_t& count) { count = 0; }
__simd_callee__ inline void Callee(uint32_t& count) { count = 0; }
__simd_vf__ inline void Outer(__ubuf__ float* to, uint32_t count) { Inner(to, count); }
__simd_vf__ inline void Allowed(__ubuf__ float* to, uint32_t count) { Callee(count); }
__global__ __vector__ void kernel(GM_ADDR gm) {
  __ubuf__ float values[64];
  asc_vf_call<Allowed>(values, X);
  asc_vf_call<Outer>(values, X);
  SyncAll();
}
""",
    )
    result = ascsim("run", "k.asc", "-DX=1")
    assert result.kinds == ["non-portable"] * 3
    found = {result.lines(each)[0]: each["message"] for each in result.findings}
    assert "parameter 2 of this vector function is a reference" in found[ascsim.line_of("k.asc", "void Inner")]
    assert "calls Inner" in found[ascsim.line_of("k.asc", "void Outer")]
    assert "vector-only kernel" in found[ascsim.line_of("k.asc", "SyncAll")]
