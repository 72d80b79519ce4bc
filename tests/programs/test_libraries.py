"""`ascsim op FOLDER` and `op --all`, on the small library beside this file."""

import csv
import json
import re
import shlex
import shutil

import numpy as np
import pytest
from conftest import Ascsim

TWICE = "my lib/math/twice"
PICK = "my lib/index/pick"


@pytest.fixture
def ascsim(tmp_path_factory):
    """Every test has a fresh copy at one path, so that what it leaves unchanged is compiled once."""
    folder = tmp_path_factory.getbasetemp() / "checkout"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Ascsim.root / "tests/programs/library", folder / "my lib")
    return Ascsim(folder)


def saved(ascsim, name):
    return np.load(ascsim.folder / "ascsim-out" / f"{name}.npy")


def files_of(ascsim):
    return {path: path.read_bytes() for path in (ascsim.folder / "my lib").rglob("*") if path.is_file()}


def append(ascsim, name, text):
    ascsim.write(name, (ascsim.folder / name).read_text() + text)


def assert_picked(ascsim, factor):
    expected = saved(ascsim, "inputs/table")[saved(ascsim, "inputs/indices")] * np.float32(factor)
    np.testing.assert_array_equal(saved(ascsim, "y"), expected)


def test_a_folder_runs_with_the_librarys_headers_sources_and_siblings_and_is_left_as_it_was(ascsim):
    before = files_of(ascsim)
    result = ascsim("op", TWICE)
    assert result.report["arch"] == "dav-2201"
    assert result.report["operator"]["blocks"] == 4  # the macro in the library's CMake file
    assert saved(ascsim, "inputs/x").ndim == 3
    np.testing.assert_array_equal(saved(ascsim, "y"), saved(ascsim, "inputs/x") * 2)
    assert "a guess" in result.stderr
    assert "infers no shape" in result.stderr
    assert files_of(ascsim) == before


def test_a_guess_outlives_a_crashing_tiling_function_and_keeps_indices_valid(ascsim):
    assert ascsim("op", PICK).findings == []
    assert_picked(ascsim, 1)


def test_a_class_that_a_dependency_registers_for_the_operator_is_linked(ascsim):
    cmake = f"{PICK}/CMakeLists.txt"
    ascsim.write(cmake, (ascsim.folder / cmake).read_text().replace("OPTYPE", "DEPENDENCIES row_utils OPTYPE"))
    for name in ("Pick", "Other"):
        ascsim.write(
            f"my lib/math/row_utils/op_host/{name}_template.cpp",
            '#include <cstdio>\n#define REGISTER_TEMPLATE(op) static int done = fputs("for " #op "\\n", stderr)\n'
            f"REGISTER_TEMPLATE({name});\n",
        )
    said = ascsim("op", PICK).stderr
    assert "for Pick\n" in said
    assert "for Other\n" not in said


TABLE = """\ufefftestcase_name,op_name,input_shapes,input_dtypes,output_shapes,attributes,input_data_ranges\r
refused,pick,"((9,),(3,))","('float32','int32')","((3, 1),)",{},"((0, 1), (0, 8))"\r
fine,pick,"((9, 24), (3,))","('float32','int32')","((3, 24),)",{'scale_factor': -1.5},"((0, 1), (7, 8))"\r
"""
WHOLE_CONTEXT = """TEST(Pick, tiles) {
  std::vector<int32_t> rows = {8, 7, 8};
  gert::TilingContextPara context("Pick",
      {{{{9, 24}, {9, 24}}, ge::DT_FLOAT, ge::FORMAT_ND}, {{{3}, {3}}, ge::DT_INT32, ge::FORMAT_ND, true, rows.data()}},
      {{{{3, 24}, {3, 24}}, ge::DT_FLOAT, ge::FORMAT_ND}},
      {gert::TilingContextPara::OpAttr("factor", AnyValue::CreateFrom<float>(-1.5f))}, &info);
}"""
CHAINED_CONTEXT = """static void Check(std::initializer_list<int64_t> shape, float factor = -1.5) {
  gert::StorageShape table = {shape, shape}, indices = {{3}, {3}};  // {1, 1} would be refused
  gert::StorageShape y = {{3, 3 * 8}, {3, 3 * 8}};
  int32_t rows[3] = {8, 7, 8};
  SetConstInput(1, DT_INT32, rows, 3, constants);
  auto holder = gert::TilingContextFaker().InputShapes({&table, &indices}).OutputShapes({&y})
      .NodeInputTd(0, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND)
      .NodeInputTd(1, ge::DT_INT32, ge::FORMAT_ND, ge::FORMAT_ND)
      .NodeAttrs({{"scale_factor", AnyValue::CreateFrom<float>(factor)}}).Build();
}
TEST_F(Pick, tiles) { Check({9, 24}); }"""
PARAMETERISED = """struct Case { std::string name; std::initializer_list<int64_t> table; float factor{-1.5}; };
TEST_P(Pick, tiles) {
  Case given = GetParam();
  std::vector<int32_t> rows;
  rows.push_back(8); rows.push_back(7); rows.push_back(8);
  gert::InfershapeContextPara context("Pick",
      {{{given.table, given.table}, DT_FLOAT, FORMAT_ND}, {{{3}, {3}}, DT_INT32, FORMAT_ND, true, rows.data()}},
      {{{{}, {}}, DT_FLOAT, FORMAT_ND}}, {{"scale_factor", AnyValue::CreateFrom<float>(given.factor)}});
}
static Case cases[] = {{"refused", {9}, 2}, {"fine", {9, 24}}};"""
EXAMPLE = """int main() {
  std::vector<int64_t> selfShape = {9, 24};
  std::vector<int64_t> indexShape{3};
  std::vector<float> selfData(216, 1);
  std::vector<int64_t> indexData = {8, 7, 8};
  aclTensor *self = nullptr, *index = nullptr, *out = nullptr;
  ret = CreateAclTensor(selfData, selfShape, &selfAddress, aclDataType::ACL_FLOAT, &self);
  ret = CreateAclTensor(indexData, indexShape, &indexAddress, aclDataType::ACL_INT64, &index);
  ret = CreateAclTensor(selfData, {3, 24}, &outAddress, aclDataType::ACL_FLOAT, &out);
  double alpha = -1.5;
  ret = aclnnPickGetWorkspaceSize(self, index, alpha, out, &size, &executor);
}"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tests/st/cases.csv", TABLE),
        ("tests/ut/op_host/test_tiling.cpp", WHOLE_CONTEXT),
        ("tests/ut/op_host/test_faker.cpp", CHAINED_CONTEXT),
        ("tests/ut/op_host/test_table.cpp", PARAMETERISED),
        ("examples/test_aclnn_pick.cpp", EXAMPLE),
        ("docs/aclnnPick.md", f"Pick's rows (see below:\n```cpp\n{EXAMPLE}\n```\n"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_shapes_attributes_and_indices_come_from_the_operators_own_files(ascsim, name, text):
    ascsim.write(f"{PICK}/{name}", text)
    assert f"the inputs are from {name}:" in ascsim("op", PICK).stderr
    assert saved(ascsim, "y").shape == (3, 24)
    assert set(saved(ascsim, "inputs/indices")) <= {7, 8}
    assert_picked(ascsim, -1.5)


FUSSY_TILING = """#include "index/pick/op_kernel/pick_tiling.h"
#include "register/op_impl_registry.h"
#include <cstring>
static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& table = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& indices = context->GetInputShape(1)->GetStorageShape();
  if (std::strcmp(context->GetAttrs()->GetStr(1), "rows") != 0) return ge::GRAPH_FAILED;
  if (table.GetDimNum() != 2 || table[1] != 32) return ge::GRAPH_FAILED;
  if (indices.GetDimNum() != 1 || indices[0] != 3) return ge::GRAPH_FAILED;
  *context->GetTilingData<PickTiling>() = {3, 32, *context->GetAttrs()->GetFloat(0)};
  return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Pick).Tiling(Tile);"""


def test_shapes_and_strings_that_no_common_guess_has_are_found_check_by_check(ascsim):
    definition = f"{PICK}/op_host/pick_def.cpp"
    text = (ascsim.folder / definition).read_text()
    ascsim.write(definition, text.replace("SetInferShape(", 'Attr("mode").String();\nSetInferShape('))
    ascsim.write(f"{PICK}/op_host/arch35/pick_tiling.cpp", FUSSY_TILING)
    assert "a guess" in ascsim("op", PICK).stderr
    assert saved(ascsim, "y").shape == (3, 32)
    assert_picked(ascsim, 1)


def test_an_example_may_pass_outputs_that_the_definition_lacks(ascsim):
    example = EXAMPLE.replace("alpha, out,", "alpha, y, nullptr,").replace("*out =", "*y =").replace("&out)", "&y)")
    ascsim.write(f"{PICK}/examples/test_aclnn_pick.cpp", example)
    definition = f"{PICK}/op_host/pick_def.cpp"
    ascsim.write(definition, (ascsim.folder / definition).read_text().replace("SetInferShape(Infer);", ""))
    ascsim("op", PICK)
    assert saved(ascsim, "y").shape == (3, 24)


def test_a_case_too_large_to_run_is_scaled_down(ascsim):
    ascsim.write(f"{TWICE}/tests/st/a.csv", 'input_shapes,output_shapes\n"((4096,4096,64),)","((4096,4096,64),)"\n')
    assert "a.csv:2, scaled down" in ascsim("op", TWICE, "--trace", "none").stderr
    assert saved(ascsim, "y").shape == (64, 64, 64)


def test_no_text_of_a_test_can_break_the_search(ascsim):
    random = np.random.default_rng(5)
    for number in range(300):
        source = [TABLE, WHOLE_CONTEXT, CHAINED_CONTEXT, EXAMPLE][number % 4]
        words = re.findall(r"\w+|\W", source)
        for at in random.integers(0, len(words), 6):
            words[at] = random.choice(["", "{", ")", '"', "-1", "1e99", "/*", "<", *words[:40]])
        ascsim.write(f"{PICK}/tests/{number}.{'csv' if source is TABLE else 'cpp'}", "".join(words))
    ascsim.write(f"{PICK}/tests/deep.cpp", "int x = " + "(" * 100000)
    assert ascsim("op", PICK, status=None).launches


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (f"{TWICE}/op_kernel/CMakeLists.txt", "add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false)"),
        (
            f"{TWICE}/op_host/CMakeLists.txt",
            '\ufeffif("${UNIT}" STREQUAL "ascend950")\r\n'
            "  add_ops_compile_options(OP_NAME Twice OPTIONS -DFACTOR=0)\r\n"
            "else() # (the rest\r\n  ADD_OPS_COMPILE_OPTIONS(OP_NAME Twice\r\n OPTIONS --cce-auto-sync=off)\r\nendif()",
        ),
        (
            "my lib/scripts/kernel/binary_config/ascendc_config.json",
            '[{"name": "Twice", "compute_units": ["ascend910b"],'
            ' "auto_sync": {"ascend950": true, "ascend910b": false}}]',
        ),
    ],
    ids=["kernel sources", "compile options", "json"],
)
def test_the_operators_own_build_turns_automatic_synchronisation_off(ascsim, name, text):
    ascsim.write(name, text)
    result = ascsim("op", TWICE, status=3)
    assert f"built with --cce-auto-sync=off, from {name}" in result.stderr
    assert "FACTOR" not in result.stderr
    assert result.kinds == ["race"]
    # The header is included through the layout of an installed library, and named by its own path.
    assert result.findings[0]["locations"][0]["file"] == "my lib/math/row_utils/op_kernel/scale_row.h"
    ascsim("op", TWICE, "--set", "auto_sync=true")
    ascsim("op", TWICE, "--cce-auto-sync=on")


def test_the_builds_macros_apply_unless_the_description_has_its_own(ascsim):
    append(ascsim, f"{TWICE}/CMakeLists.txt", 'add_kernel_sources(OPTIONS "-DFACTOR=3 -Werror")')
    assert "built with -DFACTOR=3" in ascsim("op", TWICE).stderr
    np.testing.assert_array_equal(saved(ascsim, "y"), saved(ascsim, "inputs/x") * 3)
    ascsim("op", TWICE, "--set", "defines=FACTOR=5")
    np.testing.assert_array_equal(saved(ascsim, "y"), saved(ascsim, "inputs/x") * 5)


def test_set_overrides_any_entry_and_a_sweep_varies_a_shape(ascsim):
    ascsim("op", PICK, "--set", "table.shape=[5, 40]", "--set", "indices.range=[4, 5]", "--set", "scale_factor=3")
    assert saved(ascsim, "y").shape[1] == 40
    assert set(saved(ascsim, "inputs/indices")) == {4}
    assert_picked(ascsim, 3)
    ascsim("sweep", "--vary", "s=2x2x8,4x4x64", "op", TWICE, "--set", "x.shape={s}")
    assert [np.load(ascsim.folder / f"ascsim-sweep/variant-{n}/y.npy").shape for n in (1, 2)] == [(2, 2, 8), (4, 4, 64)]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("x", "it takes KEY=VALUE"),
        ("z.shape=8", "has no such tensor"),
        ("x.shap=8", "--set: 'shap' is not a key of an input"),
        ("x.dtype=int8", "--set: 'x' cannot be int8"),
        ("axis=1", "--set: Twice has no attribute 'axis'"),
    ],
)
def test_a_wrong_setting_is_named(ascsim, setting, message):
    assert message in ascsim("op", TWICE, "--set", setting, status=2).stderr


def test_init_keeps_its_options_and_writes_only_what_runs(ascsim):
    ascsim.write("more headers/factor.h", "#define FACTOR HALF\n")
    kernel = ascsim.folder / TWICE / "op_kernel/twice.cpp"
    kernel.write_text('#include "factor.h"\n' + kernel.read_text())
    ascsim("op", "--init", TWICE, "-I", "more headers", "-DHALF=0.5")
    ascsim("op", f"{TWICE}/twice.toml")
    np.testing.assert_array_equal(saved(ascsim, "y"), saved(ascsim, "inputs/x") / 2)

    tiling = ascsim.folder / PICK / "op_host/arch35/pick_tiling.cpp"
    tiling.write_text(
        tiling.read_text().replace("table.GetDimNum() != 2", "table[0] != 77").replace("std::abort()", "return 1")
    )
    result = ascsim("op", "--init", PICK, status=1)
    assert 'name = "table"' in result.stderr
    assert not list((ascsim.folder / PICK).glob("*.toml"))
    ascsim("op", PICK, "--set", "table.shape=77x8")
    assert_picked(ascsim, 1)


def test_templates_come_from_the_users_opbase_or_the_message_says_what_to_clone(ascsim):
    tiling = ascsim.folder / PICK / "op_host/arch35/pick_tiling.cpp"
    tiling.write_text('#include "atvoss/elewise/share.h"\n' + tiling.read_text().replace("small::BlocksFor", "Share"))
    assert re.search("Clone .*opbase", ascsim("op", PICK, status=2).stderr)
    ascsim.write("far/away/base/pkg_inc/op_common/atvoss/elewise/share.h", "unsigned Share(long rows);\n")
    ascsim.write("far/away/base/src/op_common/atvoss/elewise/share.cpp", "unsigned Share(long) { return 3; }\n")
    assert ascsim("op", PICK, "--opbase", "far/away/base").report["operator"]["blocks"] == 3
    assert "no checkout of opbase" in ascsim("op", PICK, "--opbase", "far", status=2).stderr
    (ascsim.folder / "far/away/base").rename(ascsim.folder / "opbase")
    assert ascsim("op", PICK).report["operator"]["blocks"] == 3


def test_an_absent_input_loses_its_macros_if_the_key_needs_that_and_a_missing_key_is_named(ascsim):
    ascsim.write(
        "k.cpp",
        """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void k(GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
#ifdef ORIG_DTYPE_BIAS
  if (TILING_KEY_IS(20)) *y = *bias;
#else
  if (TILING_KEY_IS(10)) *y = 0b101;
#endif
}""",
    )
    tensors = 'inputs=[{name="bias", absent=true}]\noutputs=[{name="y", dtype="uint1", shape=[4]}]'
    ascsim.write("k.toml", f'operator="K"\nkernel="k.cpp"\ntiling.key=10\n{tensors}')
    assert "TILING_KEY_IS" not in ascsim("op", "k.toml").stderr
    assert saved(ascsim, "y").tolist() == [1, 0, 1, 0]
    assert "has TILING_KEY_IS only for 20" in ascsim("op", "k.toml", "--set", "tiling.key=11", status=3).stderr


def rows_of(ascsim, name="operators.csv"):
    with open(ascsim.folder / "ascsim-out" / name, newline="") as file:
        return {row["report"]: (row["stage"], int(row["errors"])) for row in csv.DictReader(file)}


def test_all_runs_every_operator_past_failures_and_a_baseline_leaves_only_what_is_new(ascsim):
    shutil.copytree(ascsim.folder / PICK, ascsim.folder / "my lib/new/pick")
    append(ascsim, "my lib/new/pick/op_host/pick_def.cpp", "broken")
    append(ascsim, f"{TWICE}/CMakeLists.txt", "add_kernel_sources(AUTO_SYNC false)")
    result = ascsim("op", "--all", "my lib", status=3)
    assert rows_of(ascsim) == {"Pick": ("launched", 0), "Twice": ("launched", 1), "Pick-2": ("host", 0)}
    assert re.search(r"Twice +dav-2201 +launched +1 +0 +race at .*scale_row.h:\d+", result.stdout)
    results = json.loads((ascsim.folder / "ascsim-out/operators.sarif").read_text())["runs"][0]["results"]
    assert [(each["ruleId"], each["properties"]["stage"]) for each in results] == [
        ("race", "launched"),
        ("failure", "host"),
    ]

    ascsim("op", "--all", "my lib", "--write-baseline", "known.toml")
    header = ascsim.folder / "my lib/math/row_utils/op_kernel/scale_row.h"
    header.write_text("\n\n" + header.read_text())
    ascsim("op", "--all", "my lib", "--baseline", "known.toml")
    append(ascsim, f"{PICK}/op_kernel/pick_rows.cpp", "broken")
    ascsim("op", "--all", "my lib", "--baseline", "known.toml", status=1)
    assert rows_of(ascsim)["Pick"] == ("kernel", 0)


def test_shards_divide_a_library_and_an_architecture_narrows_it(ascsim):
    for shard in (1, 2):
        ascsim("op", "--all", "my lib", "--shard", f"{shard}/2")
    assert [list(rows_of(ascsim, f"operators-{shard}-of-2.csv")) for shard in (1, 2)] == [["Pick"], ["Twice"]]
    ascsim("op", "--all", "my lib", "--arch", "dav-2201")
    assert list(rows_of(ascsim)) == ["Twice"]
    ascsim.write("ascsim-out/operators.csv", "mine")
    ascsim("op", "--all", "my lib", status=2)
    assert (ascsim.folder / "ascsim-out/operators.csv").read_text() == "mine"


def test_the_commands_of_the_manual_run(ascsim):
    page = (ascsim.root / "docs/operators.md").read_text()
    commands = [line for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL) for line in block.splitlines()]
    (ascsim.folder / "my lib").rename(ascsim.folder / "my-library")
    shutil.copytree(ascsim.root / "kernels/scale", ascsim.folder / "kernels/scale")
    assert commands[0].startswith("ascsim op my-library/")
    for command in commands:
        ascsim(*shlex.split(command, comments=True)[1:])


NIBBLES = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void shift(uint32_t bytes, __gm__ uint8_t* x, float scale, GM_ADDR y,
                                            __gm__ float* z) {
  for (uint32_t i = 0; i < bytes; ++i) y[i] = (x[i] >> 4) | (x[i] << 4);
  *z = scale * x[0];
}
"""
NIBBLES_DESCRIPTION = """operator = "Shift"
kernel = "shift.cpp"
[tiling]
[scalars]
scale = 0.5
bytes = 3
[[inputs]]
name = "x"
dtype = "{0}"
value = {1}
[[outputs]]
name = "y"
dtype = "{0}"
like = "x"
[[outputs]]
name = "z"
dtype = "float32"
shape = []
"""


@pytest.mark.parametrize(
    ("dtype", "values", "first_byte"),
    [("int4", [1, -2, 7, -8, 0, 3], 0xE1), ("float4_e2m1", [0.5, -6.0, 3.0, 1.5, 0.0, 4.0], 0xF1)],
)
def test_four_bit_tensors_lie_two_to_a_byte_and_scalars_go_by_name(ascsim, dtype, values, first_byte):
    ascsim.write("shift.cpp", NIBBLES)
    ascsim.write("shift.toml", NIBBLES_DESCRIPTION.format(dtype, values))
    ascsim("op", "shift.toml")
    np.testing.assert_array_equal(saved(ascsim, "y"), np.reshape(values, (3, 2))[:, ::-1].ravel())
    assert saved(ascsim, "z") == first_byte / 2
    assert "has no parameter 'count'" in ascsim("op", "shift.toml", "--set", "scalars.count=1", status=2).stderr
