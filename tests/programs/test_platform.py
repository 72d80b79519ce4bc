"""Where a program can tell the real platform from another: padding, sizes, chips and the compiler's options."""

import pytest

PADDING = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void copy(GM_ADDR in, GM_ADDR out, int loaded, int stored) {
  GlobalTensor<float> x, y;
  x.SetGlobalBuffer((__gm__ float*)in);
  y.SetGlobalBuffer((__gm__ float*)out);
  LocalTensor<float> t(TPosition::VECCALC, 0, 64);
  DataCopy(t, x, loaded);
  PipeBarrier<PIPE_ALL>();
  DataCopyPad(y, t, DataCopyExtParams{1, stored * 4U, 0, 0, 0});
}
int main(int, char** argv) {
  aclInit(nullptr);
  aclrtSetDevice(0);
  uint8_t *in, *out;
  (argv[4][0] == '1' ? aclrtMallocAlign32 : aclrtMalloc)((void**)&in, 52, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&out, atoi(argv[3]) * 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(in, 52, 0, 52);
  copy<<<1, 0, nullptr>>>(in, out, atoi(argv[1]), atoi(argv[2]));
  aclrtSynchronizeDevice();
}
"""


@pytest.mark.parametrize(
    ("arch", "loaded", "stored", "room", "align32", "expected"),
    [
        ("dav-3510", 16, 13, 13, 0, []),
        ("dav-3510", 24, 13, 13, 0, ["out-of-bounds error"]),
        ("dav-2201", 24, 13, 13, 0, []),
        ("dav-2201", 32, 13, 13, 0, ["out-of-bounds error"]),
        ("dav-2201", 24, 13, 13, 1, ["out-of-bounds error"]),
        ("dav-2201", 16, 16, 13, 0, ["out-of-bounds warning"]),
        ("dav-2201", 16, 16, 16, 0, ["uninitialized warning"]),
        ("dav-2201", 16, 16, 14, 0, ["out-of-bounds warning", "uninitialized warning"]),
    ],
)
def test_padding_after_13_floats_may_be_read_unless_its_value_escapes(
    ascsim, arch, loaded, stored, room, align32, expected
):
    ascsim.write("k.asc", PADDING)
    result = ascsim("run", "k.asc", "--arch", arch, "--", loaded, stored, room, align32, status=None)
    assert [f"{finding['kind']} {finding['severity']}" for finding in result.findings] == expected
    assert ("which lie past its end" in result.stderr) == ("uninitialized warning" in expected)


def test_a_kernel_that_takes_all_the_ub_it_is_offered_runs_on_the_chip_it_was_built_for(ascsim):
    ascsim.write(
        "k.asc",
        """
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"
using namespace AscendC;
using Unary = void(const LocalTensor<float>&, const LocalTensor<float>&, uint32_t);
template <Unary* call> __aicore__ void apply(LocalTensor<float> t) { call(t[64], t, 64); }
__global__ __vector__ void kernel(uint32_t offered) {
  TPipe pipe;
  TBuf<> all;
  pipe.InitBuffer(all, offered);
  Duplicate(all.Get<float>(), 0.0f, 64);
  apply<Sigmoid<float, false>>(all.Get<float>());
  printf("%d %f\\n", offered, all.Get<float>().GetValue(127));
}
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  uint64_t bytes = 0;
  platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  kernel<<<1, 0, nullptr>>>(bytes);
  aclrtSynchronizeDevice();
}
""",
    )
    ccec = ascsim.build / "lib" / "ascsim" / "bin" / "ccec"
    ascsim.execute(ccec, "k.asc", "--cce-aicore-arch=dav-c220-vec", "--npu-soc=ascend910_9372", "-lmsprofiler")
    result = ascsim.execute("./a.out")
    assert "196352 0.5" in result.stdout
    assert (result.report["soc"], result.findings) == ("Ascend910_9372", [])
    assert ascsim.execute("./a.out", env={"ASCSIM_OPTIONS": "--soc 910b3"}).report["soc"] == "Ascend910B3"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--cce-aicore-arch=dav-c220-cube", "not 'dav-c220-cube'"),
        ("--cce-aicore-arch=dav-m200", "not 'dav-m200'"),
        ("--cce-soc-version=Ascend310P1", "unknown SoC Ascend310P1"),
        ("--cce-soc-core-type=CubeCore", "not 'CubeCore'"),
        ("--run-mode=gpu", "not 'gpu'"),
    ],
)
def test_a_target_that_is_not_modelled_is_refused(ascsim, options, cause):
    ascsim.write("k.asc", "")
    assert cause in ascsim("cc", "k.asc", *options.split(), status=2).stderr


def test_the_later_of_two_architectures_counts_and_the_earlier_is_named(ascsim):
    ascsim.write("k.asc", "static_assert(__NPU_ARCH__ == 3510);")
    result = ascsim("cc", "-c", "k.asc", "--cce-aicore-arch=dav-c220-vec", "--npu-arch=dav-3510")
    assert "an earlier option asks for dav-2201" in result.stderr


def test_a_trait_may_be_a_static_member_of_a_class_template(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
#include "lib/math/kernel_operator_erf_intf.h"
template <class T>
struct Rounder {
  static constexpr Reg::CastTrait kDown = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                           RoundMode::CAST_FLOOR};
  __aicore__ void run(__ubuf__ int32_t* out) {
    __VEC_SCOPE__ {
      Reg::RegTensor<float> real;
      Reg::RegTensor<int32_t> whole;
      vector_bool all = pset_b32(PAT_ALL);
      Reg::Duplicate(real, -2.25f);
      Reg::Cast<int32_t, float, kDown>(whole, real, all);
      Reg::StoreAlign(out, whole, all);
    }
  }
};
__global__ __vector__ void kernel(GM_ADDR) {
  LocalTensor<int32_t> out(TPosition::VECCALC, 0, 64);
  Rounder<half>().run((__ubuf__ int32_t*)out.GetPhyAddr());
  PipeBarrier<PIPE_ALL>();
  printf("floor %d\\n", out.GetValue(63));
}
""",
    )
    result = ascsim("run", "k.asc", "--compiler", "g++")
    assert "floor -3" in result.stdout


def test_programs_for_dav_2201_may_take_the_names_that_only_dav_3510_has(ascsim):
    ascsim.write("k.asc", "using complex64 = long; int vector_bool, VST_VLD; static_assert(complex64{1} % 2 == 1);")
    ascsim("cc", "-fsyntax-only", "k.asc", "--npu-arch=dav-2201")
    ascsim("cc", "-fsyntax-only", "k.asc", "--npu-arch=dav-3510", status=2)
