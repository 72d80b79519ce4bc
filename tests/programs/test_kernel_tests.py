"""`ascsim test`, and what ICPU_RUN_KF takes."""

TESTS = "shelf/math/raise_by/tests/ut/op_kernel/"
LIBRARY = {
    "shelf/CMakeLists.txt": "",
    "shelf/common/inc/op_kernel/step.h": "#define STEP 100\n",
    "shelf/tests/ut/op_kernel/numbers.h": "int number_in(const char* path);\n",
    "shelf/tests/ut/op_kernel/numbers.cpp": """#include <cstdio>
int number_in(const char* path) {
  int number = 0;
  return std::fscanf(std::fopen(path, "r"), "%d", &number) * number;
}
""",
    "shelf/tests/ut/op_kernel/test_op_kernel_main.cpp": "#error this needs the vendor's registry\n",
    "shelf/math/raise_by/op_host/raise_by.cpp": """#include "register/tilingdata_base.h"
BEGIN_TILING_DATA_DEF(RaiseByTiling)
TILING_DATA_FIELD_DEF(uint8_t, unused);
TILING_DATA_FIELD_DEF(int64_t, amount);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(RaiseBy, RaiseByTiling)
struct RaiseBy : ops::OpDef {
  explicit RaiseBy(const char* name) : OpDef(name) {}
};
OP_ADD(RaiseBy);
""",
    "shelf/math/raise_by/op_kernel/raise_by.cpp": """#include "../inc/step.h"
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void raise_by(GM_ADDR x, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  *(__gm__ DTYPE_X*)x += data.amount + STEP * TILING_KEY_VAR;
}
""",
    TESTS + "CMakeLists.txt": 'AddOpTestCase(raise_by "ascend310p;ascend910B1" "-DDTYPE_X=int32_t -DSTART=1")\n',
    TESTS + "amount.txt": "40",
    TESTS + "test_raise_by_apt.cpp": "#error this is for dav-3510\n",
    TESTS + "test_raise_by.cpp": """#include "gtest/gtest.h"
#include "numbers.h"
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void raise_by(GM_ADDR x, GM_ADDR tiling);
static void count(int32_t* counters, int step) {
  counters[block_idx * step] += 1;  // count
  counters[AscendC::GetBlockIdx() * 16 + 1] += 2;
}
int32_t* const x = (int32_t*)AscendC::GmAlloc(512);
TEST(Right, ThroughALambda) {
  auto* tiling = (RaiseByTiling*)AscendC::GmAlloc(sizeof(RaiseByTiling));
  tiling->amount = number_in("../../../../math/raise_by/tests/ut/op_kernel/amount.txt");
  x[100] = START;
  auto call = [&](GM_ADDR first) { raise_by(first, (GM_ADDR)tiling); };
  ICPU_SET_TILING_KEY(3);
  ICPU_RUN_KF(call, 1, (GM_ADDR)(x + 100));
  EXPECT_EQ(x[100], 341);
}
TEST(Right, APlainFunctionRunsOnceInEachBlock) {
  ICPU_RUN_KF(count, 2, x, 16);
  EXPECT_EQ(std::vector<int>({x[0], x[1], x[16], x[17]}), std::vector<int>({1, 2, 1, 2}));
}
TEST(Wrong, Overruns) { ICPU_RUN_KF(count, 2, x, 200); }
""",
}


def test_a_librarys_kernel_tests_build_with_the_generated_header_and_are_checked(ascsim):
    for name, text in LIBRARY.items():
        ascsim.write(name, text)
    before = sorted((ascsim.folder / "shelf").rglob("*"))
    right = ascsim("test", "shelf/math/raise_by", "--", "--gtest_filter=Right.*")
    assert "[  PASSED  ] 2 tests" in right.stdout
    assert [(launch["kernel"], launch["blocks"]) for launch in right.launches] == [("raise_by", 1), ("count", 2)]
    assert right.findings == []

    wrong = ascsim("test", TESTS, "--", "--gtest_filter=Wrong.*", status=3)
    assert wrong.kinds == ["out-of-bounds"]
    assert wrong.lines(wrong.findings[0])[0] == ascsim.line_of(TESTS + "test_raise_by.cpp", "// count")
    assert sorted((ascsim.folder / "shelf").rglob("*")) == before


def test_a_folder_without_tests_is_named(ascsim):
    ascsim.write("lone/op_kernel/lone.cpp", "")
    assert "lone/tests/ut/op_kernel has no test_*.cpp" in ascsim("test", "lone", status=2).stderr
