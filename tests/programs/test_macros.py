"""A program's macros may have any name that is not the API's."""

import pytest

MACROS = {"H": 16, "M": 4, "N": 3, "T": "float", "X": 1, "K": 5, "TILE": 64, "SIZE": 128, "S": 2, "V": 6, "count": 7}

HEADERS = """
#include "acl/acl.h"
#include "c_api/asc_simd.h"
#include "kernel_operator.h"
#include "tiling/tiling_api.h"
"""

PROGRAM = """
__global__ __vector__ void kernel() {
  AscendC::LocalTensor<T> x(AscendC::TPosition::VECCALC, 0, SIZE);
  AscendC::Duplicate(x, T(H + M + N), TILE);
  AscendC::Muls(x, x, T(X + K + S + V + count), TILE);
  AscendC::printf("<%d>", int(x.GetValue(TILE - 1)));
}
int main() {
  aclrtSetDevice(0);
  kernel<<<1, 0, nullptr>>>();
  return aclrtSynchronizeDevice();
}
"""
PRODUCT = f"<{(16 + 4 + 3) * (1 + 5 + 2 + 6 + 7)}>"

OPTIONS = [f"-D{name}={value}" for name, value in MACROS.items()]
LINES = "".join(f"#define {name} {value}\n" for name, value in MACROS.items())


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_short_names_on_the_command_line_leave_the_headers_alone(ascsim, compiler):
    ascsim.write("k.asc", HEADERS + PROGRAM)
    assert PRODUCT in ascsim("run", "k.asc", "--compiler", compiler, *OPTIONS).stdout


def test_short_names_defined_before_the_includes_leave_the_headers_alone(ascsim):
    ascsim.write("k.asc", LINES + HEADERS + PROGRAM)
    assert PRODUCT in ascsim("run", "k.asc").stdout


def test_host_files_may_have_them_too(ascsim):
    headers = ["acl/acl.h", "aclnn/acl_meta.h", "register/op_def_registry.h", "tiling/tiling_api.h", "log/log.h"]
    includes = "".join(f'#include "{header}"\n' for header in headers)
    ascsim.write("main.cpp", "#define P 2\n" + includes + 'int main() { printf("<%d>", int(T(H * P))); }\n')
    assert "<32>" in ascsim("run", "main.cpp", "-DT=float", "-DH=16", "-DN=3").stdout


def test_the_command_line_keeps_its_usual_meaning(ascsim):
    ascsim.write(
        "main.cpp",
        '#include <cstdio>\n#ifndef GONE\nint main() { printf("<%d %d %d>", LAST, BARE, TWICE(4)); }\n#endif\n',
    )
    ascsim("cc", "main.cpp", "-o", "p", "-DLAST=1", "-DLAST=2", "-DBARE", "-DTWICE(x)=2*x", "-DGONE", "-UGONE")
    assert ascsim.execute("./p").stdout == "<2 1 8>"


@pytest.mark.parametrize(
    ("macro", "statement"),
    [("MAX", "auto type = AscendC::ReduceType::MAX;"), ("AIV", "if ASCEND_IS_AIV {}")],
    ids=["written", "inside_a_macro_of_the_api"],
)
def test_a_macro_that_replaces_a_name_of_the_api_is_named(ascsim, macro, statement):
    ascsim.write("k.asc", f"__aicore__ void f() {{ {statement} }}\n")
    assert f"the program's macro {macro} replaces" in ascsim("cc", "-c", "k.asc", f"-D{macro}=4", status=2).stderr


def test_another_syntax_error_blames_no_macro(ascsim):
    ascsim.write("k.asc", "__aicore__ int f() { return N N; }\n")
    assert "macro" not in ascsim("cc", "-c", "k.asc", "-DN=4", status=2).stderr


def test_an_assertion_finds_the_names_of_the_api_and_is_still_checked(ascsim):
    kernel = """
__global__ __vector__ void kernel() {
  ASSERT(GetBlockNum() != 0 && "no blocks");
  ASSERT(GetBlockNum() == 2);
}
int main() { kernel<<<1, 0, nullptr>>>(); }
"""
    ascsim.write("k.asc", kernel)
    result = ascsim("run", "k.asc")
    (finding,) = result.findings
    assert "GetBlockNum() == 2" in finding["message"]
    assert result.lines(finding)[0] == ascsim.line_of("k.asc", "== 2")
