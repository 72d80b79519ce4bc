"""Operator projects: their CMake functions, their installer, and the aclnn calls of a test host."""

import re
import shutil

import numpy as np
import pytest

BUILD_HOST = "g++ -std=c++11 -Wall -Werror -I$ASCEND_HOME_PATH/include -L$ASCEND_HOME_PATH/lib64 "
X = np.arange(32)


def in_toolkit(ascsim, script, **options):
    return ascsim.execute("bash", "-ec", 'eval "$("$0" env)"\n' + script, ascsim.program, **options)


@pytest.fixture(scope="module")
def workshop(module_ascsim):
    """Runs a scene of packages/host.cpp against the installed package, whose build folder is gone."""
    ascsim = module_ascsim
    shutil.copytree(ascsim.root / "tests/programs/packages", ascsim.folder / "my project")
    in_toolkit(
        ascsim,
        f"""cmake -S 'my project' -B build && cmake --build build --target binary package
        build/custom_opp_*.run --install-path="$PWD/it's here" && rm -r build
        api="$PWD/it's here/vendors/workshop/op_api"
        {BUILD_HOST} -I"$api/include" -L"$api/lib" 'my project/host.cpp' -lcust_opapi -lnnopbase -lascendcl -o host""",
    )

    def run(scene, **options):
        script = f""". "it's here/vendors/workshop/bin/set_env.bash"; ./host {scene}"""
        result = in_toolkit(ascsim, script, **options)
        lines = [line.split() for line in result.stdout.splitlines()]
        result.rows = [[float(word) for word in words[1:]] for words in lines]
        result.printed = {words[0]: row for words, row in zip(lines, result.rows, strict=True)}
        return result

    return run


def test_each_call_gets_the_kernel_of_its_types_key_and_options(workshop):
    result = workshop("variants")
    assert result.printed == {
        "workspace": [1024],
        "defaults": list(X * 3 + 0.5 + 1000 + 100),
        "everything": list(-(X * 2 + 4 + 5 + 6 + (X + 10) + 100 + 20000)),
    }
    assert [launch["blocks"] for launch in result.launches] == [2, 2]
    assert result.findings == []


def test_a_strided_input_is_made_contiguous(workshop):
    forms = [((8, 4), (1, 8)), ((4, 8), (16, 1)), ((2, 4, 4), (0, 2, 9)), ((32,), (0,)), ((32,), (1,))]
    storage = np.arange(80, dtype=np.int8)[8:]
    views = [np.lib.stride_tricks.as_strided(storage, shape, strides) for shape, strides in forms]
    assert workshop("views").rows == [list(view.ravel() * 3.0 + 1100.5) for view in views]


def test_a_repeatable_executor_follows_its_tensors_and_a_graph_outlives_it(workshop):
    result = workshop("repeats")
    assert result.printed["moved"] == result.printed["captured"] == list((X + 7) * 3 + 1100.5)


def test_lists_values_tensors_changed_in_place_and_shapes_from_the_kernel(workshop):
    picked = [value for value in [*range(8), *range(4, 12)] if value > 5]
    assert workshop("pick").printed == {"picked": picked, "seen": [30 + len(picked)], "total": [80 + len(picked)]}


def test_a_kernel_built_without_automatic_synchronisation_shows_its_race(workshop, module_ascsim):
    result = workshop("racy", status=3)
    assert result.kinds == ["race"]
    assert result.lines(result.findings[0])[0] == module_ascsim.line_of("my project/op_kernel/pick.cpp", "Adds(")


def test_the_launch_is_a_task_of_the_hosts_stream(workshop):
    assert "aclrtMemcpy" in workshop("unsynchronised", status=3).findings[0]["message"]


@pytest.mark.parametrize(
    ("scene", "status", "answers"),
    [
        (
            "refusals",
            0,
            {
                "null": (161001, "x is null"),
                "stale": (161002, "x was never created, or has been destroyed"),
                "type": (161002, "'x' cannot be int16; Affine takes: float32, int32"),
                "mixed": (161002, "'y' cannot be int32; with 'x' as float32"),
                "strided": (161002, "out is not contiguous"),
                "tiling": (561002, "the tiling function of Affine failed"),
                "key": (561003, "Affine has no kernel for these types and the tiling key 7"),
                "empty": (0, ""),
                "nothing": (0, ""),
            },
        ),
        (
            "misuse",
            3,
            {
                "small": (161002, "workspaceSize is 512, but the operator asked for 1024"),
                "missing": (161001, "workspace is null"),
                "other": (161002, "the executor was made for Affine"),
                "right": (0, ""),
                "again": (161002, "executor was never created, or has been destroyed"),
            },
        ),
    ],
)
def test_a_bad_call_returns_its_status_and_names_the_cause(workshop, scene, status, answers):
    result = workshop(scene, status=status)
    assert result.printed == {label: [code] for label, (code, _) in answers.items()}
    for code, cause in answers.values():
        assert code == 0 or f"error {code}: {cause}" in result.stderr


def test_a_chip_that_the_package_was_not_built_for_is_refused(workshop):
    result = workshop("pick", status=3, env={"ASCSIM_OPTIONS": "--soc Ascend950PR_9599"})
    assert "the package has no kernel of PickAbove for dav-3510" in result.stderr


def test_findings_name_the_projects_file_until_it_differs_from_the_package(workshop, module_ascsim):
    kernel = module_ascsim.folder / "my project/op_kernel/affine.cpp"
    line, text = module_ascsim.line_of(kernel, "// store"), kernel.read_text()
    first = workshop("overrun", status=3).findings[0]["locations"][0]
    assert (first["file"], first["line"]) == (str(kernel), line)
    kernel.write_text("#error edited\n" + text)
    result = workshop("overrun", status=3)
    kernel.write_text(text)
    assert "affine.cpp has changed since the package was built" in result.stderr
    assert result.lines(result.findings[0])[0] == line


def test_the_pages_first_project_runs_as_written(ascsim):
    page = (ascsim.root / "docs/packages.md").read_text()
    section = page.split("## A first project")[1].split("\n## ")[0]
    script = ""
    for name, language, text in re.findall(r"(?:`([\w/.]+)`:\n\n)?```(\w+)\n(.*?)```", section, flags=re.DOTALL):
        script += text if language == "sh" else f"cat >{name} <<'END'\n{text}END\n"
    path = f"{ascsim.program.parent}:{ascsim.env['PATH']}"
    result = ascsim.execute("bash", "-ec", script, env={"PATH": path})
    assert result.stdout.splitlines()[-1] == "0 2.5 5 7.5"
    assert result.findings == []


@pytest.mark.parametrize(
    ("prototype", "cause"),
    [
        ('[\n{"op": "Ab",\n}]', "p.json: line 3"),
        ('[{"op": "A b"}]', "'A b' cannot be a name"),
        ('{"op": "Ab", "input_desc": [{"name": "x", "type": ["real"]}]}', "'real' is not a type of tensor"),
        ('{"op": "Ab", "attr": [{"name": "n"}]}', 'has no "type"'),
        ('\ufeff{"op": "Mine"}', "mine.cpp exists, and msopgen replaces nothing"),
    ],
)
def test_msopgen_names_the_fault_and_writes_nothing(ascsim, prototype, cause):
    ascsim.write("p.json", prototype)
    ascsim.write("out/op_kernel/mine.cpp", "// my work")
    result = ascsim("msopgen", "gen", "-i", "p.json", "-c", "ai_core-Ascend910B3", "-out", "out", status=2)
    assert cause in result.stderr
    assert [path.read_text() for path in (ascsim.folder / "out").rglob("*.*")] == ["// my work"]


EARLIER = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(opp CXX)
include(cmake/func.cmake)
add_subdirectory(framework)
add_subdirectory(op_host)
add_subdirectory(op_kernel)
""",
    "cmake/func.cmake": "".join(
        f"function({name})\n  message(FATAL_ERROR vendor)\nendfunction()\n"
        for name in ("opbuild", "add_ops_compile_options", "add_kernels_compile")
    ),
    "op_host/CMakeLists.txt": """opbuild(OPS_SRC ${CMAKE_CURRENT_SOURCE_DIR}/nap.cpp OUT_DIR ${ASCEND_AUTOGEN_PATH})
add_library(cust_op_proto SHARED nap.cpp ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
add_library(cust_optiling SHARED nap.cpp)
add_library(cust_opapi SHARED ${ASCEND_AUTOGEN_PATH}/aclnn_nap.cpp)
""",
    "op_host/nap.cpp": """struct Nap : ops::OpDef {
  explicit Nap(const char* name) : OpDef(name) { AICore().AddConfig("ascend310b"); }
};
OP_ADD(Nap);
""",
    "op_kernel/CMakeLists.txt": "add_kernels_compile()\nadd_ops_compile_options(Nap OPTIONS -DLENGTH=slip)\n",
    "op_kernel/nap.cpp": "__global__ __aicore__ void nap(GM_ADDR, GM_ADDR) {\n  int length = LENGTH;\n}\n",
}


def test_a_project_of_an_earlier_toolkit_builds_its_kernel_with_its_options(ascsim):
    for name, text in EARLIER.items():
        ascsim.write(name, text)
    result = in_toolkit(ascsim, "cmake -B out -DASCEND_COMPUTE_UNIT=ascend310b; make -C out binary", status=2)
    assert "runs on dav-2201" in " ".join(result.stderr.split())
    assert re.search(r"op_kernel/nap.cpp:2: error: 'slip' was not declared", result.stderr)
