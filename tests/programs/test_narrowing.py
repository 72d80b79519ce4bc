"""A count or a stride that the kernel's own code cuts to 8 or 16 bits."""

import pytest

KERNEL = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

struct Own {
  unsigned hash : 8, blockLen : 20;
  uint8_t repeat;
  DataCopyParams copies[2];
  __aicore__ void Run(const LocalTensor<float>& x) { Abs(x, x, 64, this->repeat, {1, 1, 8, 8}); }  // warning
};

__aicore__ void Pass(const LocalTensor<float>& x, const uint8_t rounds) {
  Abs(x, x, 64, rounds, {1, 1, 8, 8});  // warning
}

template <class Params>
__aicore__ void Count(Params* params, int count) {
  params->blockCount = count;  // error
}

// `more` is 0, or a multiple of 65,536 that every narrow type drops.
__global__ __vector__ void kernel(__gm__ float* gm, int more, int data) {
  GlobalTensor<float> global;
  global.SetGlobalBuffer(gm);
  LocalTensor<float> x(TPosition::VECCALC, 0, 256);
  LocalTensor<int16_t> y(TPosition::VECCALC, 1024, 256);
  Duplicate(x, 1.0f, 256);
  const int one = 1 + more;
  Own own{};
  own.copies[1].blockLen = std::max<int>(one, 0);  // error
  Count(&own.copies[1], one);
  DataCopyExtParams wide;
  wide.blockLen = 70000 + more;
  wide.blockCount = (uint16_t)one;  // warning
  UnaryRepeatParams strides;
  strides.dstRepStride = 8 + more, strides.srcBlkStride = 1;  // warning
  DataCopyParams braces{1, static_cast<uint16_t>(one * 8), 0, 0};  // warning
  const DataCopyParams equals = {uint16_t(one), 1, 0, 0};  // warning
  Abs(x, x, 64, static_cast<std::uint8_t>(one), {1, 1, 8, 8});  // warning
  Abs(x, x, (uint16_t)(64 + more));  // warning
  uint8_t repeats = 2 + more;
  Abs(x, x, 64, repeats, strides);  // warning
  repeats = 2;
  Abs(x, x, 64, repeats, strides);
  const auto times = static_cast<uint8_t>(3 + more);
  Abs(x, x, 64, times, strides);  // warning
  own.repeat = one;
  own.Run(x);
  Pass(x, one * 2);
  PipeBarrier<PIPE_ALL>();
  DataCopy(global, x, {1, (uint16_t)one, 0, 0});  // warning

  constexpr uint16_t kLength = 4;
  constexpr DataCopyParams kConstant{1, kLength, static_cast<uint16_t>(kLength - 4), 0};
  own.hash = data;
  own.blockLen = data;
  const int16_t low = data;
  Duplicate(y, low, 128);
  Adds(y, y, (int16_t)data, 128, 1, {1, 1, 8, 8});
  DataCopyPadExtParams<uint16_t> padding{true, 0, 0, static_cast<uint16_t>(-1)};
  printf("%d %d %d %d %d\\n", braces.blockLen, kConstant.blockLen, own.copies[1].blockLen, (uint8_t)data, low);
  PipeBarrier<PIPE_ALL>();
}

int main(int count, char**) {
  aclrtSetDevice(0);
  float* gm;
  aclrtMalloc((void**)&gm, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  kernel<<<1, 0, nullptr>>>(gm, count > 1 ? 65536 : 0, 0x10102);
  aclrtSynchronizeDevice();
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_count_that_loses_bits_is_reported_and_data_that_does_is_not(ascsim, compiler):
    ascsim.write("k.asc", KERNEL)
    result = ascsim("run", "k.asc", "--compiler", compiler)
    assert result.findings == []
    assert result.stdout == "8 4 1 2 258\n"

    result = ascsim("run", "k.asc", "--compiler", compiler, "--", "more", status=3)
    assert result.stdout == "8 4 1 2 258\n"
    assert set(result.kinds) == {"bad-argument"}
    lines = (ascsim.folder / "k.asc").read_text().splitlines()
    assert {(result.lines(each)[0], each["severity"]) for each in result.findings} == {
        (at, text.split()[-1]) for at, text in enumerate(lines, 1) if text.endswith(("// error", "// warning"))
    }
    assert "repeats is 2 here, because it cannot hold 65538" in result.stderr
