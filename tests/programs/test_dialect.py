"""The language extensions, under both compilers."""

import pytest

PROGRAM = r"""
#include "acl/acl.h"
#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"
#include "basic_api/kernel_operator_list_tensor_intf.h"
#include "lib/matmul_intf.h"
#include <cassert>
using namespace AscendC;

struct Tiling { int32_t base; int32_t step; };
__BLOCK_LOCAL__ __inline__ int32_t calls = 10;
__ubuf__ int32_t shared_row[8];
extern __ubuf__ int32_t heap[];

__host_aicore__ inline int32_t Twice(int32_t x) { return 2 * x; }

extern "C" __global__ __aicore__ void by_value(__gm__ int32_t* __restrict out, Tiling t, int64_t wide, GM_ADDR none) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  if ASCEND_IS_AIC { return; }
  t.base += t.step * block_idx;
  assert(none == nullptr, "block %d", 1);
  if (likely(g_coreType == AIV)) out[block_idx * 128] = t.base + wide;
}

namespace ops {
template <class T, int N>
__schedmode__(1) __global__ __mix__(0, 1) void deduced(__gm__ T* out, const std::integral_constant<int, N>) {
  out[block_idx * 128] = Twice(N) + max(sizeof(T), 1) + min(int(sqrt(16.0f)), 9) + abs(-0.5f) * 2 + strlen(__func__);
}
}

__aicore__ inline void Remember(int32_t value) { shared_row[1] = value; ++calls; }

__mix__(0, 1) __global__ void per_block(__gm__ int32_t* out) {
  __ubuf__ int32_t a[8], b[2][8];
  a[0] = 100;
  b[1][7] = 1000;
  heap[15] = 10000;
  Remember(block_idx);
  SyncAll();
  Remember(shared_row[1] + 1);
  out[block_idx * 128] = a[0] + b[1][7] + heap[15] + shared_row[1] + calls + sizeof b;
}

#define LAUNCH(kernel, ...) kernel<<<2, nullptr, stream>>>(__VA_ARGS__)

int main() {
  aclrtSetDevice(0);
  aclrtStream stream;
  aclrtCreateStream(&stream);
  int32_t* out;
  aclrtMalloc((void**)&out, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  const auto show = [&] {
    int32_t host[256];
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(host, 1024, out, 1024, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d %d\n", host[0], host[128]);
  };
  int evaluated = 0;
  void* l2ctrl = nullptr;
  by_value<<<2,
             l2ctrl,
             stream>>>(out, {5, 3}, ++evaluated, 0);
  show();
  if (evaluated == 1) LAUNCH(ops::deduced, out, std::integral_constant<int, 50>{}); else return 1;
  show();
  const auto pointer = per_block;
  for (int i = 0; i < 2; ++i) pointer<<<2, 64, stream>>>(out), show();
  std::puts("k<<<1>>>()");
}
"""

VECTOR_LOOPS = """
#define BODY { Reg::LoadAlign(r, p + 64 * i); Reg::Adds(r, r, 1.0f, all); Reg::StoreAlign(p + 64 * i, r, all); }
#define LOOP Reg::RegTensor<float> r; auto all = Reg::CreateMask<float>(); for (uint16_t i = 0; i < 4; ++i) BODY
__simd_vf__ inline void Direct(__ubuf__ float* p) { LOOP }
__aicore__ inline void Plain(__local_mem__ float* p) { LOOP }

__global__ __vector__ void kernel(GM_ADDR gm) {
  LocalTensor<float> a(TPosition::VECCALC, 0, 256);
  Duplicate(a, 0.0f, 256);
  PipeBarrier<PIPE_ALL>();
  auto p = (__ubuf__ float*)a.GetPhyAddr();
  if (FORM == 0) Direct(p);
  if (FORM == 1) asc_vf_call<Direct>(p);
  if (FORM == 2) VF_CALL<Plain>(p);
  if (FORM == 3) __VEC_SCOPE__ { LOOP } else if (FORM == 4) __VEC_SCOPE__ { Plain(p); }
  PipeBarrier<PIPE_ALL>();
  printf("%d", (int)(a.GetValue(0) + a.GetValue(255)));
}
"""


@pytest.fixture(params=["g++", "clang++"])
def compiler(request):
    return request.param


def test_keywords_launches_and_per_block_variables(ascsim, compiler):
    ascsim.write("k.asc", PROGRAM)
    result = ascsim("run", "k.asc", "--compiler", compiler)
    deduced = 100 + 4 + 4 + 1 + len("deduced")
    per_block = 11100 + 1 + 12 + 64
    assert result.stdout.splitlines() == [
        "6 9",
        f"{deduced} {deduced}",
        f"{per_block} {per_block + 1}",
        f"{per_block} {per_block + 1}",
        "k<<<1>>>()",
    ]
    assert [launch["kernel"] for launch in result.launches] == ["by_value", "deduced", "per_block", "per_block"]
    assert "warning" not in result.stderr


def test_every_way_into_a_vector_function_records_the_same(ascsim):
    ascsim.write_kernel("k.asc", '#define FORM atoi(getenv("FORM"))\n' + VECTOR_LOOPS)
    results = [ascsim("run", "k.asc", env={"FORM": str(form)}) for form in range(5)]
    assert all(result.stdout.endswith("2") for result in results)
    vector_work = {(r.launches[0]["vf_instructions"], r.launches[0]["pipes"]["V"]["busy_cycles"]) for r in results}
    assert len(vector_work) == 1


def test_raw_accesses_are_seen_on_the_users_lines_only(ascsim, compiler):
    ascsim.write_kernel(
        "k.asc",
        """
template <class T> __aicore__ inline float Read(__gm__ T* p) {
  return p[(1 << 20) / sizeof(T)];  // past
}
__global__ __vector__ void kernel(GM_ADDR gm) {
  auto lambda = [&](int) mutable { return gm[(1 << 20) + 8]; };  // lambda
  char copy[48];
  const int which = atoi(getenv("WHICH"));
  if (which == 0) gm[0] = Read((__gm__ half*)gm);  // half
  if (which == 1) gm[1] = lambda(0);  // call
  if (which == 2) memcpy(copy, gm + (1 << 20) - 8, sizeof copy), gm[2] = copy[which];  // copy
}
""",
    )
    for which, marks in enumerate([["// past", "// half"], ["// lambda", "// call"], ["// copy"]]):
        result = ascsim("run", "k.asc", "--compiler", compiler, env={"WHICH": str(which)}, status=3)
        assert result.kinds[0] == "out-of-bounds"
        assert result.lines(result.findings[0]) == [ascsim.line_of("k.asc", mark) for mark in marks]


def test_only_device_code_is_instrumented(ascsim):
    ascsim.write("host.asc", "void f(std::vector<half>& v) { for (half& x : v) x = x * x; v.resize(9); }")
    ascsim.write("device.asc", "__aicore__ void f(__gm__ int* p) { ++*p; }")
    ascsim("cc", "-c", "host.asc", "device.asc")
    assert "__tsan_read" not in ascsim.execute("nm", "host.o").stdout
    assert "__tsan_read" in ascsim.execute("nm", "device.o").stdout


def test_code_that_only_clang_accepts_runs_anyway(ascsim):
    ascsim.write(
        "k.asc",
        "struct S { template <int> int f() { return 1; } template <> int f<0>() { return 0; } };\n"
        "int main() { return S().f<0>(); }",
    )
    ascsim("run", "k.asc")
    assert "clang" in ascsim("run", "k.asc", "--compiler", "g++", status=2).stderr


def test_a_programs_own_min_is_kept(ascsim):
    ascsim.write_kernel(
        "k.asc",
        "__aicore__ inline int min(int, int) { return 42; }\n"
        '__global__ __vector__ void kernel(GM_ADDR) { printf("<%d %d>", min(1, 2u), max(1, 2)); }',
    )
    assert "<42 2>" in ascsim("run", "k.asc").stdout


def test_a_member_named_min_hides_the_built_in_only_in_its_classes(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
        struct Base { __aicore__ int min(int, int) { return 42; } };
        struct Derived : Base { __aicore__ int Get(); };
        __aicore__ int Derived::Get() { return min(1, 2); }
        __global__ __vector__ void kernel(GM_ADDR) { printf("<%d %d>", Derived().Get(), min(3, 4)); }""",
    )
    assert "<42 3>" in ascsim("run", "k.asc").stdout


def test_a_tensor_takes_over_anothers_address(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
        __global__ __vector__ void kernel(GM_ADDR) {
          LocalTensor<float> floats(TPosition::VECCALC, 64, 16);
          LocalTensor<int> bits;
          bits.SetAddr(floats[8].address_);
          floats.SetValue(9, 1.0F);
          printf("<%x>", bits.GetValue(1));
        }""",
    )
    assert "<3f800000>" in ascsim("run", "k.asc").stdout


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("SetFlag<HardEvent::S_V>(0x1001); WaitFlag<HardEvent::S_V>(0x1001);", "flag-misuse"),
        ("TPipe pipe; TBuf<> ub; pipe.InitBuffer(ub, 250 << 10); ub.Get<int>().SetValue(63999, 1);", "out-of-bounds"),
    ],
)
def test_a_fault_that_a_chip_survives_is_an_error_and_the_run_goes_on(ascsim, fault, kind):
    ascsim.write_kernel("k.asc", f'__global__ __vector__ void kernel(GM_ADDR) {{ {fault} printf("<end>"); }}')
    result = ascsim("run", "k.asc", "--arch", "dav-3510", status=3)
    assert (set(result.kinds), "<end>" in result.stdout) == ({kind}, True)


def test_a_nan_that_a_library_call_only_passes_on_is_no_finding(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
        __global__ __vector__ void kernel(GM_ADDR gm) {
          LocalTensor<float> ones(TPosition::VECCALC, 0, 64), nans(TPosition::VECCALC, 256, 64);
          LocalTensor<float> sums(TPosition::VECCALC, 512, 64);
          GlobalTensor<float> out;
          out.SetGlobalBuffer((__gm__ float*)gm);
          Duplicate(ones, 1.0F, 64);
          Duplicate(nans, __builtin_nanf(""), 64);
          Fma(sums, ones, ones, nans, LocalTensor<uint8_t>(TPosition::VECCALC, 1024, 1024), 64);
          PipeBarrier<PIPE_ALL>();
          DataCopy(out, sums, 64);
        }""",
    )
    assert ascsim("run", "k.asc", "--arch", "dav-3510").findings == []


def test_calling_a_kernel_without_launching_it_is_an_error(ascsim):
    ascsim.write("k.asc", "__global__ __vector__ void kernel() {}\nint main() { kernel(); }")
    assert "called like a host function" in ascsim("run", "k.asc", status=3).stderr


def test_a_conditional_may_mix_a_narrow_number_with_a_wider_one(ascsim, compiler):
    ascsim.write_kernel(
        "k.asc",
        """
template <class T> __aicore__ inline float Pick(bool first, T x, float y) { return first ? x : y; }
__global__ __vector__ void kernel(GM_ADDR) {
  half h = 1.5f;
  int calls = 0;
  const half nested = h < 0 ? (++calls, h) : h > 1 ? h * 2 : 0;
  printf("<%f %f %f %d>", Pick(false, h, 70000.0f), Pick(true, bfloat16_t(2.5f), 0), (float)nested, calls);
}
""",
    )
    assert "<70000.000000 2.500000 3.000000 0>" in ascsim("run", "k.asc", "--compiler", compiler).stdout


def test_a_template_call_is_found_through_its_arguments(ascsim):
    ascsim.write(
        "k.asc",
        "__aicore__ void f(AscendC::LocalTensor<float> x) { ReduceSum<float>(x, x, x, 8); }\n"
        '#include "adv_api/reduce/reduce.h"\n#include "lib/matmul_intf.h"\n'
        "using namespace matmul;\nTPipe* pipe_in_use;",
    )
    ascsim("cc", "-c", "k.asc")
    assert "reduce_tensor" in ascsim.execute("nm", "k.o").stdout


@pytest.mark.parametrize(
    ("defines", "expected"),
    [([], "<0 0 16>"), (["-DHAVE_WORKSPACE"], "<0 16 16>"), (["-DHAVE_WORKSPACE", "-DHAVE_TILING"], "<16 0 16>")],
)
def test_have_workspace_moves_the_workspace_parameter_once(ascsim, defines, expected):
    ascsim.write(
        "k.asc",
        """
#include "acl/acl.h"
__global__ __vector__ void kernel(GM_ADDR base, GM_ADDR first, GM_ADDR last) {
  const auto megabytes = [&](GM_ADDR p) { return int((p - base) >> 20); };
  printf("<%d %d %d>", megabytes(first), megabytes(last), megabytes(AscendC::GetUserWorkspace(first)));
}
int main() {
  uint8_t* gm;
  aclrtSetDevice(0);
  aclrtMalloc((void**)&gm, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  kernel<<<1, 0, nullptr>>>(gm, gm, gm);
  return aclrtSynchronizeDevice();
}
""",
    )
    assert expected in ascsim("run", "k.asc", *defines).stdout


def test_syntax_only_reports_errors_and_writes_nothing(ascsim):
    ascsim.write("good.asc", "__aicore__ void f() {}")
    ascsim.write("bad.asc", "__aicore__ void f() { vlds(); }")
    ascsim("cc", "-fsyntax-only", "-c", "good.asc")
    ascsim("cc", "-fsyntax-only", "good.asc")
    assert ascsim.execute("sh", "-c", "echo *.o *.out").stdout.strip() == "*.o *.out"
    assert "lacks the compiler's built-in vlds" in ascsim("cc", "-fsyntax-only", "bad.asc", status=2).stderr


def test_parameter_structs_deduce_their_element_type(ascsim):
    ascsim.write(
        "k.asc",
        "AscendC::DataCopyPadExtParams pad{false, 0, 0, half(0)};\n"
        "static_assert(std::is_same_v<decltype(pad), AscendC::DataCopyPadExtParams<half>>);\n"
        '#include "acl/acl_prof.h"\n'
        "static_assert(sizeof(aclprofTensor) == 48 && sizeof(aclprofEventAttributes) == 16);",
    )
    ascsim("cc", "-fsyntax-only", "k.asc")


def test_host_and_device_may_each_define_a_function(ascsim):
    ascsim.write(
        "k.asc",
        """
#include "acl/acl.h"
#undef __aicore__
#define __aicore__ [aicore]
inline __aicore__ int Side(int) { return 1; }
int Side(int) { return 2; }
[host, aicore] inline int Both(int x) { return x; }
__global__ __aicore__ void kernel() { printf("<%d>", Both(Side(0))); }
int main() {
  aclrtSetDevice(0);
  kernel<<<1, 0, nullptr>>>();
  aclrtSynchronizeDevice();
  const int aicore = 0, sides[] = {Side(0)};
  return sides[aicore] - 2;
}
""",
    )
    assert "<1>" in ascsim("run", "k.asc").stdout
    ascsim.write("twice.asc", "__aicore__ int f() { return 1; }\n__aicore__ int f() { return 2; }")
    assert "redefinition of 'int f()'" in ascsim("cc", "-c", "twice.asc", status=2).stderr
