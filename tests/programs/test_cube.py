"""Cube and mixed kernels as users build and run them."""

import re
import shutil

import numpy as np
import pytest

TYPES = {"half": (np.float16, "float"), "float": (np.float32, "float"), "int8_t": (np.int8, "int32_t")}


@pytest.mark.parametrize(
    "variant",
    [
        "dav-2201 half 0 0 CFG_NORM cube",
        "dav-2201 int8_t 1 0 CFG_MDL served",
        "dav-2201 float 1 1 CFG_MDL cube",
        "dav-3510 half 1 1 CFG_MDL served",
        "dav-3510 int8_t 0 1 CFG_NORM cube",
        "dav-3510 float 0 0 CFG_NORM served",
    ],
)
def test_the_matmul_object_agrees_with_numpy_on_random_shapes(ascsim, variant):
    arch, element, turn_a, turn_b, config, mode = variant.split()
    dtype, sum_name = TYPES[element]
    sum_type = np.float32 if sum_name == "float" else np.int32
    macros = [f"INPUT={element}", f"SUM={sum_name}", f"TURN_A={turn_a}", f"TURN_B={turn_b}", f"CONFIG={config}"]
    macros += ["ASCENDC_CUBE_ONLY"] * (mode == "cube")
    source = ascsim.root / "tests/programs/sources/matmul_object.asc"
    ascsim("cc", source, "--arch", arch, *(f"-D{macro}" for macro in macros), "-o", "program")
    random = np.random.default_rng(19)
    for _ in range(8):
        (m, n, k), cores = random.integers(1, 600, 3), random.integers(1, 5)
        a, b, bias = (random.integers(-7, 8, shape) for shape in ((m, k), (k, n), n))
        (a.T if turn_a == "1" else a).astype(dtype).tofile(ascsim.folder / "a.bin")
        (b.T if turn_b == "1" else b).astype(dtype).tofile(ascsim.folder / "b.bin")
        bias.astype(sum_type).tofile(ascsim.folder / "bias.bin")
        assert ascsim.execute("./program", m, n, k, cores, env={"ASCSIM_OPTIONS": "--trace none"}).findings == []
        result = np.fromfile(ascsim.folder / "c.bin", sum_type).reshape(m, n)
        np.testing.assert_array_equal(result, a.astype(float) @ b + bias, f"{m} by {n} by {k} on {cores}")
    history = ascsim.execute("./program", m, n, k, cores, env={"ASCSIM_OPTIONS": "--trace none --why c:0"}).stderr
    assert re.search(r"\ba\[\d+\] = ", history)


def test_the_bundled_mixed_kernel_is_right_and_clean_whatever_the_latencies(ascsim, arch):
    for jitter in ([], ["--jitter", "1"]):
        result = ascsim("demo", "matmul-relu", "--arch", arch, "--strict", *jitter)
        assert "all 524288 values match" in result.stdout
        assert result.findings == []
    assert result.launches[0]["slowdowns"][0]["cause"].endswith("-bound")
    assert "of its peak" in result.launches[0]["slowdowns"][0]["message"]


def test_timing_only_keeps_the_cycles_and_says_that_results_are_not_computed(ascsim):
    computed = ascsim("demo", "matmul-relu")
    timed = ascsim("demo", "matmul-relu", "--timing-only", status=1)
    assert timed.cycles == computed.cycles
    assert timed.report["results_computed"] is False
    files = [(ascsim.folder / "ascsim-out" / name).read_text() for name in ("report.html", "trace.json")]
    for text in (timed.stderr, *files):
        assert "results are not computed" in text


def test_advice_removes_a_barrier_that_a_cube_core_does_not_need(ascsim):
    shutil.copytree(ascsim.root / "kernels", ascsim.folder, dirs_exist_ok=True)
    text = (ascsim.folder / "matmul/matmul_relu.h").read_text()
    ascsim.write("matmul/matmul_relu.h", text.replace("      Mmad(", "      PipeBarrier<PIPE_M>();\n      Mmad("))
    result = ascsim("advise", "matmul/matmul_relu.asc", "--patch", "less.patch", "--", "--m", "384", "--cores", "1")
    assert result.kinds == ["redundant-sync"]
    assert result.lines(result.findings[0])[0] == ascsim.line_of("matmul/matmul_relu.h", "PipeBarrier<PIPE_M>")
    assert "-      PipeBarrier<PIPE_M>();" in (ascsim.folder / "less.patch").read_text()


def test_why_follows_a_value_back_through_the_cube_core(ascsim):
    result = ascsim("demo", "matmul-relu", "--why", "y:0", "--", "--m", "128", "--n", "256", "--k", "64")
    steps = " ".join(step["text"] for step in result.report["histories"][0]["steps"])
    for call in ("LeakyRelu", "Fixpipe", "Mmad", "LoadData"):
        assert call in steps
    # y[0] comes from the first row of x and that of w, which is transposed.
    (left,), (right,) = (re.findall(rf"{name}\[(\d+)\]", steps) for name in "xw")
    assert int(left) < 64
    assert int(right) < 64


BUILT_INS = """
    __global__ __mix__(1, 2) void kernel(GM_ADDR gm) {
      if ASCEND_IS_AIC {
        LocalTensor<half> l1(TPosition::A1, 0, 512), a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
        LocalTensor<float> c(TPosition::CO1, 0, 256);
        create_cbuf_matrix((__cbuf__ half*)l1.GetPhyAddr(), 16 << 16 | 1, half(LEFT));
        create_cbuf_matrix((__cbuf__ half*)l1.GetPhyAddr() + 256, 16 << 16 | 1, half(300));
        PipeBarrier<PIPE_ALL>();
        LoadData(a, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        LoadData(b, l1[256], LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        PipeBarrier<PIPE_ALL>();
        auto* sums = (__cc__ float*)c.GetPhyAddr();
        mad(sums, (__ca__ half*)a.GetPhyAddr(), (__cb__ half*)b.GetPhyAddr(), 16, 16, 16, 0, false, false, true);
        PipeBarrier<PIPE_ALL>();
        set_nd_para(1);
        copy_matrix_cc_to_gm((__gm__ half*)gm, sums, 0, 16, 16, 16, 16, 0, F322F16, 0, false, true);
        ffts_cross_core_sync(PIPE_FIX, 1 | 2 << 4 | 5 << 8);
      } else {
        wait_flag_dev(5);
        printf("<%f>", (float)((__gm__ half*)gm)[255]);
      }
    }"""


def test_the_compilers_built_ins_multiply_and_signal(ascsim):
    ascsim.write_kernel("k.asc", BUILT_INS)
    result = ascsim("run", "k.asc", "--arch", "dav-2201", "-DLEFT=2")
    assert (result.findings, result.stdout.count(f"<{16 * 2 * 300:f}>")) == ([], 2)


def test_a_sum_that_overflows_on_its_way_out_of_the_cube_core_is_reported(ascsim):
    ascsim.write_kernel("k.asc", BUILT_INS.replace("auto* sums", "set_ctrl(get_ctrl() | 1ULL << 48); auto* sums"))
    (finding,) = ascsim("run", "k.asc", "--arch", "dav-2201", "-DLEFT=20").findings
    assert finding["kind"] == "non-finite"
    assert f"makes inf from src = {16 * 20 * 300}" in finding["message"]


def test_each_kind_of_core_has_its_own_macros_and_functions(ascsim, arch):
    ascsim.write_kernel(
        "k.asc",
        """
        #ifdef __DAV_CUBE__
        __aicore__ char Kind() { return 'c'; }
        #else
        __aicore__ char Kind() { return 'v'; }
        #endif
        __global__ __aicore__ void kernel(GM_ADDR) {
          KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
          printf("<%c%d>\\n", Kind(), (int)GetBlockIdx());
        }""",
        blocks=2,
    )
    printed = ascsim("run", "k.asc", "--arch", arch).stdout
    assert sorted(line[-4:] for line in printed.splitlines() if "<" in line) == ["<c0>", "<c1>", "<v0>", "<v1>"]


def test_a_kernel_that_is_a_template_starts_the_cores_that_its_argument_needs(ascsim):
    ascsim.write(
        "k.asc",
        """
        #include "acl/acl.h"
        #include "kernel_operator.h"
        template <class Work> __global__ __aicore__ void adapter() { Work()(); }
        struct Products {
          __aicore__ void operator()() {
            AscendC::printf("<%d>", g_coreType == AscendC::AIC);
            AscendC::LocalTensor<float> none;
            if (AscendC::GetBlockNum() == 0) AscendC::Mmad(none, none, none, {});
          }
        };
        int main() {
          aclInit(nullptr);
          aclrtSetDevice(0);
          adapter<Products><<<1, 0, nullptr>>>();
          aclrtSynchronizeDevice();
        }
        """,
    )
    assert "<1>" in ascsim("run", "k.asc").stdout


def test_a_template_with_work_of_its_own_runs_the_cube_branch_of_its_argument(ascsim):
    ascsim.write(
        "k.asc",
        """
        #include "acl/acl.h"
        #include "kernel_operator.h"
        using namespace AscendC;
        struct Products {
          __aicore__ void Run() {
            LocalTensor<float> none;
            if ASCEND_IS_AIC {
              printf("<cube>");
              if (GetBlockNum() == 0) Mmad(none, none, none, {});
            }
          }
        };
        template <class Work> __global__ __aicore__ void fused() { GlobalTensor<float> x; Work().Run(); }
        template <class T> __global__ __aicore__ void plain() { GlobalTensor<T> x; printf("<plain>"); }
        template <class Work> void launch() { fused<Work><<<1, 0, nullptr>>>(); }
        int main() {
          aclInit(nullptr);
          aclrtSetDevice(0);
          using Chosen = Products;
          launch<Chosen>();
          plain<float><<<1, 0, nullptr>>>();
          aclrtSynchronizeDevice();
        }
        """,
    )
    printed = ascsim("run", "k.asc").stdout
    assert (printed.count("<cube>"), printed.count("<plain>")) == (1, 1)


def test_a_kernel_with_no_type_runs_a_cube_branch_that_only_copies(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
        __global__ __aicore__ void kernel(GM_ADDR gm) {
          GlobalTensor<half> x;
          x.SetGlobalBuffer((__gm__ half*)gm);
          if ASCEND_IS_AIC {
            LocalTensor<half> staged(TPosition::A1, 0, 256);
            DataCopy(staged, x, 256);
            DataCopy(x[256], staged, 256);
          }
        }""",
    )
    assert ascsim("run", "k.asc", "--arch", "dav-2201", status=3).kinds == ["race"]


def test_a_program_without_the_matmul_header_may_use_its_names(ascsim):
    ascsim.write_kernel("k.asc", "enum class CubeFormat { ND };\n__global__ __cube__ void kernel(GM_ADDR) {}")
    assert ascsim("run", "k.asc").findings == []


def test_a_template_library_with_its_own_operators_compiles_and_runs(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
        #define BOTH __forceinline__[host, aicore]
        template <int n> struct Int { static constexpr int value = n; };
        template <int a, int b> BOTH constexpr Int<a & b> operator&(Int<a>, Int<b>) { return {}; }
        template <int a, int b> BOTH constexpr Int<a * b> operator*(Int<a>, Int<b>) { return {}; }
        template <class T, std::enable_if_t<sizeof(T) == 4>* = nullptr>
        BOTH constexpr auto twice(T const& t) { return 2 * t; }
        template <int a> BOTH constexpr Int<-a> operator-(Int<a>) { return {}; }
        struct Pair {
          int each[2];
          BOTH Pair(int const (&values)[2]) : each{values[0], values[1]} {}
          BOTH Pair(Int<0> zero = {}) : each{} {}
          BOTH ~Pair() {}
          BOTH int operator+(Int<1>) const { return each[1] + 1; }
          BOTH int next(Int<1> const& one) const { return Pair::operator+(one); }
        };
        __global__ __cube__ void kernel(GM_ADDR) {
          const int values[2] = {SizeOfBits<int4b_t>::value, (Int<2>() * Int<3>()).value};
          const auto& same = values;
          if (*&same[1] != (int)-(-6)) return;
          printf("<%d %d>", twice(Pair(same).each[0]), Pair(same).next({}));
        }""",
    )
    assert "<8 7>" in ascsim("run", "k.asc", "--compiler", "g++").stdout
