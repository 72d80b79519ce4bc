"""Whole programs in the C API. Its functions are checked one by one in tests/unit/c_api."""

import re

import pytest

PROGRAM = """
#include <cstdio>
#include "acl/acl.h"
#include "c_api/asc_simd.h"

#if __NPU_ARCH__ == 3510
__simd_vf__ inline void square(__ubuf__ float* y, __ubuf__ float* x, uint32_t count) {
  vector_float lanes;
  for (uint16_t i = 0; i < 2; ++i) {
    vector_bool mask = asc_update_mask_b32(count);
    asc_loadalign(lanes, x, i * 64);
    asc_mul(lanes, lanes, lanes, mask);
    asc_storealign(y, lanes, i * 64, mask);
  }
}
#else
__aicore__ inline void square(__ubuf__ float* y, __ubuf__ float* x, uint32_t count) { asc_mul(y, x, x, count); }
#endif

__global__ __vector__ void kernel(__gm__ float* gm) {
  asc_init();
  __ubuf__ float x[128];
  __ubuf__ float y[128];
  gm += asc_get_block_idx() * 128;
  asc_copy_gm2ub_sync(x, gm, sizeof x);
  square(y, x, 128);
  asc_sync();
  asc_copy_ub2gm(gm, y, sizeof y);
}

int main() {
  float values[256], *gm = nullptr;
  for (int i = 0; i < 256; ++i) values[i] = i;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc((void**)&gm, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(gm, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  kernel<<<2, 0, nullptr>>>(gm);
  aclrtSynchronizeDevice();
  aclrtMemcpy(values, sizeof values, gm, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  for (float value : values) printf("%.0f\\n", value);
}
"""


def test_a_program_computes_on_ubuf_arrays(ascsim, arch):
    ascsim.write("k.asc", PROGRAM)
    result = ascsim("run", "k.asc", "--arch", arch)
    assert result.findings == []
    assert result.stdout.split() == [str(i * i) for i in range(256)]
    assert "asc_copy_gm2ub_sync" in (ascsim.folder / "ascsim-out/trace.json").read_text()


def test_a_missing_asc_sync_is_a_race_at_the_users_lines(ascsim):
    ascsim.write("k.asc", PROGRAM.replace("asc_sync();", ""))
    result = ascsim("run", "k.asc", "--arch", "dav-2201", status=3)
    race = result.findings[result.kinds.index("race")]
    assert result.lines(race)[:2] == [ascsim.line_of("k.asc", call) for call in ("asc_copy_ub2gm", "asc_mul(y")]
    assert re.search("asc_copy_ub2gm.*asc_mul", " ".join(note["text"] for note in race["notes"]))


@pytest.mark.parametrize(
    ("function", "message"),
    [("asc_dci", "ascsim has no asc_dci"), ("asc_copy_l12ub", "asc_copy_l12ub belongs to the C API of the cube core")],
)
def test_a_function_that_is_missing_is_named(ascsim, function, message):
    ascsim.write("k.asc", PROGRAM.replace("asc_init", function))
    assert message in ascsim("run", "k.asc", status=2).stderr
