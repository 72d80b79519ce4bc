"""`ascsim op`: framework operators, run from a description."""

import shutil

import numpy as np
import pytest

SCALE = """operator = "Scale"
kernel = "op_kernel/scale.cpp"
host = ["op_host/scale.cpp"]
[attrs]
factor = 0.5
[[inputs]]
name = "x"
file = "x.npy"
[[outputs]]
name = "y"
expect = "y.npy"
"""
X = np.random.default_rng(1).uniform(-4, 4, (9, 1001)).astype(np.float32)


@pytest.fixture
def scale(ascsim):
    """The bundled operator, in a folder below the current one."""
    folder = ascsim.folder / "my op"
    shutil.copytree(ascsim.root / "kernels/scale", folder)
    np.save(folder / "x.npy", X)
    np.save(folder / "y.npy", X * 0.5)

    def run(text=SCALE, *options, command="op", **more):
        ascsim.write("my op/d.toml", text)
        return ascsim(command, "my op/d.toml", *options, **more)

    run.folder = folder
    return run


def saved(ascsim, name):
    return np.load(ascsim.folder / "ascsim-out" / f"{name}.npy")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_example_runs_on_random_inputs_and_saves_them(ascsim, arch):
    result = ascsim("op", ascsim.root / "kernels/scale/scale.toml", "--arch", arch)
    np.testing.assert_array_equal(saved(ascsim, "y"), saved(ascsim, "inputs/x") * 0.5 + saved(ascsim, "inputs/bias"))
    assert saved(ascsim, "inputs/x").std() > 0.5
    assert (result.report["arch"], result.launches[0]["kernel"], result.findings) == (arch, "scale", [])


def test_a_mismatch_names_the_worst_element_and_who_wrote_it(ascsim, scale):
    wrong = X * 0.5
    wrong[0, 3] += 1
    wrong[8, 1000] += 9
    np.save(scale.folder / "y.npy", wrong)
    result = scale(status=1)
    line = ascsim.line_of("my op/op_kernel/scale.cpp", "DataCopyPad(y_[at]")
    assert "2 of 9009 elements differ" in result.stderr
    worst, second = [text for text in result.stderr.splitlines() if text.startswith("  y[")]
    assert worst.startswith("  y[8, 1000]")
    assert worst.endswith(f"core 4 at my op/op_kernel/scale.cpp:{line}")
    assert "core 0" in second
    [history] = result.report["histories"]
    assert (history["element"], history["steps"][0]["locations"][0]["line"]) == ("y[9008]", line)
    assert "x[9008]" in history["steps"][-1]["text"]
    assert history["text"].strip() in result.stderr
    scale(SCALE + "atol = 10")


def test_inputs_in_either_byte_order_and_memory_order_are_read(ascsim, scale):
    np.save(scale.folder / "x.npy", np.asfortranarray(X.astype(">f4")))
    scale("\ufeff" + SCALE.replace("\n", "\r\n") + 'file = "result.npy"')
    np.testing.assert_array_equal(np.load(scale.folder / "result.npy"), X * 0.5)


def test_three_axes_in_fortran_order_are_read_from_a_file_of_version_2(ascsim, scale):
    cube = X.reshape(9, 7, 143)
    with (scale.folder / "x.npy").open("wb") as file:
        np.lib.format.write_array(file, np.asfortranarray(cube), version=(2, 0))
    scale(SCALE.replace('expect = "y.npy"', ""))
    np.testing.assert_array_equal(saved(ascsim, "y"), cube * 0.5)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b"(9, 1001)", b"(9; 1001)", "its header is malformed"),
        (b"(9, 1001)", b"(9, -100)", "its header is malformed"),
        (b"(9, 1001)", b"(9, 1002)", "it ends inside its data"),
        (b"(9, 1001), }     ", b"(99999, 99999), }", "over the limit of 2^28 elements"),
        (b"'fortran_order': False,", b" " * 23, "its header lacks"),
        (b"NUMPY\1", b"NUMPY\4", "format version 4"),
    ],
)
def test_a_damaged_npy_file_is_refused_with_the_reason(scale, old, new, words):
    path = scale.folder / "x.npy"
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    assert words in scale(status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("factor =", "facter =", 5, "no attribute 'facter'; it has: factor"),
        ("0.5", '"half"', 5, "'factor' takes a number"),
        ('name = "x"', 'name = "z"', 7, "no input 'z'; it has: x, bias"),
        ('name = "x"', 'name = "bias"', 1, "needs the input 'x'"),
        ('file = "x.npy"', 'shape = [4]\ndtype = "int8"', 9, "'x' cannot be int8; Scale takes: float32, float16"),
        ('file = "x.npy"', 'shape = [4]\ndtype = "real"', 9, "'real' is not a dtype"),
        ('file = "x.npy"', 'file = "x.npy"\nshape = [4]', 9, "x.npy holds [9, 1001]"),
        ('file = "x.npy"', 'file = "d.toml"', 8, "not a .npy file"),
        ('file = "x.npy"', 'shape = [4]\ndtype = "float32"', 12, "y.npy holds float32 of shape [9, 1001]"),
        ("expect =", "expected =", 11, "'expected' is not a key of an output"),
        ('expect = "y.npy"', "shape = [3]", 11, "Scale infers [9, 1001]"),
        ('expect = "y.npy"', 'dtype = "float16"', 11, "with 'x' as float32"),
        ('expect = "y.npy"', 'file = "x.npy"', 11, "would replace"),
        ('"Scale"', '"Scal"', 1, "no operator 'Scal'; they define: Scale"),
        ("op_kernel/scale", "op_kernel/none", 2, "there is no file"),
        ("[attrs]", 'arch = "dav-1"\n[attrs]', 4, "not 'dav-1'"),
        ("[attrs]", "[attrs", 4, ""),
    ],
)
def test_a_fault_in_the_description_is_named_with_its_line(module_ascsim, old, new, line, words):
    if not (module_ascsim.folder / "op_host").exists():
        shutil.copytree(module_ascsim.root / "kernels/scale", module_ascsim.folder, dirs_exist_ok=True)
        np.save(module_ascsim.folder / "x.npy", X)
        np.save(module_ascsim.folder / "y.npy", X)
    module_ascsim.write("d.toml", SCALE.replace(old, new))
    message = module_ascsim("op", "d.toml", status=2).stderr
    assert f"d.toml:{line}: " in message
    assert words in message


def test_a_tiling_function_that_refuses_is_quoted_with_its_line(ascsim, scale):
    result = scale(SCALE + '[[inputs]]\nname = "bias"\nvalue = [1, 2]\ndtype = "float32"', status=1)
    assert "error: bias must have the shape of x, [9, 1001]" in result.stderr
    assert "op_host/scale.cpp:" in result.stderr
    assert "the tiling function of Scale failed" in result.stderr


def test_init_writes_a_description_that_runs_and_replaces_nothing(ascsim, scale):
    assert "exists" in ascsim("op", "--init", "my op", status=2).stderr
    (scale.folder / "scale.toml").unlink()
    edit(scale.folder / "op_host/scale.cpp", "Float(1.0F)", "Float(1e-5F)")
    assert ascsim("op", "--init", "my op").stdout == "my op/scale.toml\n"
    ascsim("op", "my op/scale.toml")
    np.testing.assert_array_equal(saved(ascsim, "y"), saved(ascsim, "inputs/x") * np.float32(1e-5))


def test_a_race_is_found_at_the_kernels_line_and_advise_repairs_it(ascsim, scale):
    kernel = scale.folder / "op_kernel/scale.cpp"
    edit(kernel, "    y_queue_.EnQue(y);\n    y = y_queue_.template DeQue<T>();\n", "")
    result = scale(SCALE, "--patch", "fix.diff", command="advise", status=3)
    race = next(finding for finding in result.findings if finding["kind"] == "race")
    assert {place["file"] for place in race["locations"]} == {"my op/op_kernel/scale.cpp"}
    ascsim.execute("patch", "-p1", "-i", "fix.diff")
    assert scale().findings == []


def test_sweep_varies_the_chip_of_a_description(ascsim, scale):
    ascsim.write("my op/d.toml", SCALE)
    result = ascsim("sweep", "--vary", "soc=Ascend950PR_9579,Ascend950PR_9599", "my op/d.toml", "--soc", "{soc}")
    assert "2 of 2 variants correct and clean" in result.stderr


def test_lists_constant_inputs_generated_structs_and_outputs_in_place(ascsim):
    shutil.copytree(ascsim.root / "tests/programs/operators", ascsim.folder, dirs_exist_ok=True)
    terms = np.array([[1, 2, 3, 4, 5], [5, 4, 6, 1, 0]])
    text = 'operator = "WeightedSum"\nkernel = "op_kernel/weighted_sum.cpp"\nhost = "op_host/weighted_sum.cpp"\n'
    text += 'soc = "Ascend910B4"\nattrs = {weights = [2, -1]}\n'
    for name, value, dtype in [
        *[("terms", row.tolist(), "int32") for row in terms],
        ("count", 4, "int64"),
        ("launches", 6, "int32"),
    ]:
        text += f'[[inputs]]\nname = "{name}"\nvalue = {value}\ndtype = "{dtype}"\n'
    ascsim.write("d.toml", text)
    result = ascsim("op", "d.toml", env={"ASCSIM_LOG": "info"})
    total = (2 * terms[0] - terms[1])[:4]
    np.testing.assert_array_equal(saved(ascsim, "sum"), total[total != 0])
    np.testing.assert_array_equal(saved(ascsim, "marks"), [*np.where(total != 0, 1, -1), -1])
    assert saved(ascsim, "launches") == 7
    assert "info: 40 cores, no note" in result.stderr

    ascsim.write("d.toml", text.replace("[2, -1]", "[2]"))
    assert "weights has the length 1, and should have 2" in ascsim("op", "d.toml", status=1).stderr


KEYS = """#include "ascendc/host_api/tiling/template_argument.h"
namespace keys {
ASCENDC_TPL_ARGS_DECL(Fill, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_BF16),
                      ASCENDC_TPL_UINT_DECL(N, 3, ASCENDC_TPL_UI_MIX, 1, 10, 12, 40, 50),
                      ASCENDC_TPL_BOOL_DECL(B, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
                                     ASCENDC_TPL_DATATYPE_SEL(T, C_DT_BF16),
                                     ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, 11, 40), ASCENDC_TPL_BOOL_SEL(B, 1)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_BF16),
                                     ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, NEVER_DECLARED),
                                     ASCENDC_TPL_BOOL_SEL(B, 0)),
                ASCENDC_TPL_BOOL_SEL(OUTSIDE_EVERY_SELECTION, 0, 1))
}
"""
TEMPLATE_KERNEL = """#include "kernel_operator.h"
#include "keys.h"
#include "keys.h"
using complex64 = uint64_t;
template <typename T, int N, bool B>
__global__ __aicore__ void fill(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  static_assert(std::is_same_v<T, bfloat16_t> && B);
  ((__gm__ T*)y)[0] = T(float(((__gm__ T*)x)[0]) + N);
}
"""
TEMPLATE_HOST = """#include "register/op_impl_registry.h"
#include "keys.h"
using namespace keys;
static ge::graphStatus Tile(gert::TilingContext* context) {
  ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), *context->GetAttrs()->GetInt(0), true);
  return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Fill).Tiling(Tile).PrivateAttr("_hint", 0);
"""


def test_the_key_chooses_template_arguments_and_bfloat16_travels_as_floats(ascsim):
    for name, text in [("keys.h", KEYS), ("k.cpp", TEMPLATE_KERNEL), ("h.cpp", TEMPLATE_HOST)]:
        ascsim.write(name, text)
    np.save(ascsim.folder / "x.npy", np.array([1.5001], np.float32))
    text = """operator = "Fill"\nkernel = "k.cpp"\nhost = ["h.cpp"]\nattrs = {n = %d}
inputs = [{name = "x", file = "x.npy", dtype = "bfloat16"}]
outputs = [{name = "y", shape = [2], dtype = "bfloat16"}]"""
    ascsim.write("d.toml", text % 40)
    assert "never wrote 1 of the 2 elements" in ascsim("op", "d.toml", status=3).stderr
    assert saved(ascsim, "y")[0] == 41.5
    for n, words in [(12, "no ASCENDC_TPL_ARGS_SEL allows"), (13, "does not declare N = 13")]:
        ascsim.write("d.toml", text % n)
        assert words in ascsim("op", "d.toml", status=1).stderr


def test_the_key_chooses_the_kinds_of_core(ascsim):
    kernel = TEMPLATE_KERNEL.replace("  ((__gm__ T*)y)[0]", "  if ASCEND_IS_AIC ((__gm__ T*)y)[0]")
    keys = KEYS.replace("AIV_ONLY", "MIX_AIC_1_1")
    for name, text in [("keys.h", keys), ("k.cpp", kernel), ("h.cpp", TEMPLATE_HOST)]:
        ascsim.write(name, text)
    ascsim.write(
        "d.toml",
        """operator = "Fill"\nkernel = "k.cpp"\nhost = ["h.cpp"]\nattrs = {n = 40}
inputs = [{name = "x", shape = [1], dtype = "bfloat16", value = 2}]
outputs = [{name = "y", shape = [1], dtype = "bfloat16"}]""",
    )
    assert ascsim("op", "d.toml").launches[0]["mix"] == [1, 1]
    assert saved(ascsim, "y")[0] == 42


def test_threads_may_use_only_the_ub_that_the_tiling_function_declares(ascsim):
    ascsim.write(
        "k.cpp",
        """#include "kernel_operator.h"
__simt_vf__ inline void fill(__ubuf__ int* far, __gm__ int* y) { y[threadIdx.x] = far[threadIdx.x] = 7; }
extern "C" __global__ __aicore__ void fill_all(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  AscendC::LocalTensor<int> far(AscendC::TPosition::VECCALC, 160 << 10, 8);
  asc_vf_call<fill>(dim3({8U, 1U}), (__ubuf__ int*)far.GetPhyAddr(), (__gm__ int*)y);
}""",
    )
    ascsim.write(
        "h.cpp",
        """#include "register/op_impl_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
  context->SetLocalMemorySize(*context->GetAttrs()->GetInt(0) << 10);
  return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(FillAll).Tiling(Tile);""",
    )
    ascsim.write(
        "d.toml",
        """operator = "FillAll"\nkernel = "k.cpp"\nhost = ["h.cpp"]\nattrs = {kib = 200}
outputs = [{name = "y", shape = [8], dtype = "int32"}]""",
    )
    assert ascsim("op", "d.toml").findings == []
    assert saved(ascsim, "y").tolist() == [7] * 8
    assert "the SIMT data cache begins at" in ascsim("op", "d.toml", "--set", "kib=128", status=3).stderr


def test_without_host_files_the_description_gives_the_tiling(ascsim):
    # The kernel has the name of a function of the C library.
    ascsim.write(
        "k.cpp",
        """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void round(GM_ADDR unused, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GET_TILING_DATA_MEMBER(RoundTilingData, step, step, tiling);
  const int64_t block = AscendC::GetBlockIdx();
  if (TILING_KEY_IS(3) && unused == nullptr) ((__gm__ DTYPE_Y*)y)[block * 64] = data.of[block] * step + EXTRA;
}""",
    )
    text = """operator = "Round"\nkernel = "k.cpp"\ndefines = ["EXTRA=100"]
outputs = [{name = "y", shape = [2, 64], dtype = "int64", partial = true}]
%s
[tiling]
blocks = 2
key = 3
data = [{name = "step", dtype = "uint8", value = 3}, {name = "of", dtype = "int64", value = [5, -7]}]"""
    ascsim.write("d.toml", text % 'inputs = [{name = "unused", absent = true}]')
    assert ascsim("op", "d.toml").launches[0]["blocks"] == 2
    assert saved(ascsim, "y")[:, 0].tolist() == [115, 79]
    ascsim.write("d.toml", text % "")
    assert "round has 4 parameters, but Round passes 3" in ascsim("op", "d.toml", status=2).stderr


def test_a_kernel_finds_its_librarys_headers_and_copies_from_a_constant_table(ascsim):
    ascsim.write(
        "ops/primes/op_kernel/k.cpp",
        """#include "lib/math/sin.h"
#include "../tables/table.h"
#include "shared.h"
using complex64 = uint64_t;
__global__ __aicore__ void primes(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GlobalTensor<int32_t> table, out;
  table.SetGlobalBuffer((__gm__ int32_t*)kTable);
  out.SetGlobalBuffer(*(__gm__ int32_t**)get_para_base());
  LocalTensor<int32_t> local(TPosition::VECCALC, 0, 8);
  DataCopy(local, table[((uint64_t*)get_para_base())[3]], 8);
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, local, 8);
}""",
    )
    ascsim.write("common/inc/shared.h", "using namespace AscendC;")
    ascsim.write(
        "ops/tables/op_kernel/table.h",
        "constexpr __gm__ int32_t kTable[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};",
    )
    text = 'operator = "Primes"\nkernel = "ops/primes/op_kernel/k.cpp"\n'
    text += 'outputs = [{name = "y", shape = [8], dtype = "int32"}]\n'
    text += 'tiling.data = [{name = "first", dtype = "uint64", value = 8}]'
    ascsim.write("d.toml", text)
    ascsim("op", "d.toml")
    assert saved(ascsim, "y").tolist() == [23, 29, 31, 37, 41, 43, 47, 53]


def test_scratch_space_that_set_size_has_shortened_is_only_a_warning(ascsim):
    ascsim.write(
        "k.cpp",
        """#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void sine(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  TPipe pipe;
  TBuf<> data, scratch;
  pipe.InitBuffer(data, 512);
  pipe.InitBuffer(scratch, 16384);
  LocalTensor<float> x = data.Get<float>();
  LocalTensor<uint8_t> room = scratch.Get<uint8_t>();
  room.SetSize(32);
  Duplicate(x, 0.5f, 64);
  Sin(x[64], x, room, 64);
  PipeBarrier<PIPE_ALL>();
  GlobalTensor<float> out;
  out.SetGlobalBuffer((__gm__ float*)y);
  DataCopy(out, x[64], 64);
}""",
    )
    text = 'operator = "Sine"\nkernel = "k.cpp"\noutputs = [{name = "y", shape = [64], dtype = "float32"}]\n[tiling]'
    ascsim.write("d.toml", text)
    assert ascsim("op", "d.toml", "--arch", "dav-2201").kinds == ["non-portable"]
    np.testing.assert_allclose(saved(ascsim, "y"), np.sin(0.5), rtol=1e-5)
