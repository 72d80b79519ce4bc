#include "tools/rewrite/rewrite.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "tools/rewrite/source.h"

namespace ascsim::rewrite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

std::string rewritten(std::string_view text) { return rewrite(text, {}).text; }

std::string squeezed(std::string_view source) {
  std::string text = rewritten(source);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

std::size_t loops_marked(std::string_view source) {
  const std::string text = rewritten(source);
  std::size_t count = 0;
  for (auto at = text.find(".trip()"); at != std::string::npos; at = text.find(".trip()", at + 1)) ++count;
  return count;
}

auto fails_with(const std::string& text) { return ThrowsMessage<SourceError>(HasSubstr(text)); }

TEST(Launch, KeepsTheWholeKernelExpression) {
  for (const std::string kernel : {"k", "::k", "a::b::k<int,(1>2)>", "k<A<B<C>>>", "(*table[i])",
                                   "self->table[2]", "pick<int>(1)", "A<T>::k"}) {
    EXPECT_EQ(squeezed("if(c)" + kernel + "<<<1,0,s>>>(x);"),
              "if(c)((void)::ascsim::api::LaunchConfig(1,0,s)," + kernel + "(x));");
  }
}

TEST(Launch, ConfigMayHoldShiftsAndNestedTemplates) {
  EXPECT_THAT(squeezed("k<<<n >> 1, 0, cast<A<B<C>>>(s)>>>(x);"),
              HasSubstr("Config(n>>1,0,cast<A<B<C>>>(s)),k(x)"));
}

TEST(Launch, ArgumentsStayOnTheirLines) {
  EXPECT_EQ(rewritten("k\n<<<1,\n2>>>(a,\nb);"), "((void)::ascsim::api::LaunchConfig(1, 2), k\n\n(a,\nb));");
}

TEST(Launch, LookalikesAreLeftAlone) {
  for (const char* text :
       {"s = \"k<<<1>>>(x) \\\" __ubuf__\";", "s = R\"x(k<<<1>>>(\")\n#define A\n)x\";", "V<V<V<int>>>(x);",
        "friend S& operator<<<T>(S&, T);", "n = 1'000; c = '\"'; d = '<';"}) {
    EXPECT_EQ(rewritten(text), text);
  }
}

TEST(Launch, AnUnfinishedOneNamesItsFileAndLine) {
  EXPECT_THAT([] { rewritten("# 7 \"my \\\"k\\\".asc\"\n\nk<<<1>>(x);"); },
              fails_with("my \"k\".asc:8: error: a launch"));
}

TEST(Loops, AreMarkedOnlyWhereVectorFunctionsRun) {
  const std::string body = "{ for (;;) while (a) do b(); while (c); }";
  EXPECT_EQ(loops_marked("__simd_vf__ void f() " + body), 3);
  EXPECT_EQ(loops_marked("__simd_callee__ int f() " + body), 3);
  EXPECT_EQ(loops_marked("__aicore__ void f(RegTensor<T>& r) " + body), 3);
  EXPECT_EQ(loops_marked("__aicore__ void f() { for (;;) { __VEC_SCOPE__ " + body + " for (;;) {} } }"), 3);
  EXPECT_EQ(loops_marked("__aicore__ void f() " + body), 0);
  EXPECT_EQ(loops_marked("__simd_vf__ void f(); void host() " + body), 0);
  EXPECT_EQ(loops_marked("constexpr __simd_callee__ int f() " + body), 0);
  EXPECT_EQ(loops_marked("__simd_vf__ void f() { do { a(); } while (0); }"), 0);
}

TEST(Loops, TakeTheirUnrollFactorFromThePragma) {
  const auto with = [](const std::string& pragma) {
    return squeezed("#define TWICE (2 * N)\n#define N 4\n__simd_vf__ void f() {\n" + pragma +
                    "\nfor (;;) {} }");
  };
  EXPECT_THAT(with(""), HasSubstr("((1));"));
  EXPECT_THAT(with("#pragma unroll 3"), HasSubstr("((3));"));
  EXPECT_THAT(with("#pragma unroll TWICE"), HasSubstr("(((2*4)));"));
  EXPECT_THAT(with("#pragma unroll"), HasSubstr("kUnrollFully"));
}

TEST(UbArrays, PointersParametersAndCastsStayAsTheyAre) {
  for (const std::string text :
       {"__ubuf__ float* rows[2];", "__ubuf__ float* p = q[1];", "auto p = (__ubuf__ float*)q[1];",
        "f<__ubuf__ float>(a[1]);", "typedef __ubuf__ float Row[8];", "void g(__ubuf__ float a[8]);"}) {
    EXPECT_THAT(rewritten("__aicore__ void f() {" + text + "}"), Not(HasSubstr("ub_array"))) << text;
  }
}

TEST(UbArrays, AnInitialiserIsRefused) {
  EXPECT_THAT([] { rewritten("__aicore__ void f() { __ubuf__ int a[2] = {1, 2}; }"); },
              fails_with("initialiser"));
}

TEST(OtherCores, AreRefusedByName) {
  EXPECT_THAT([] { rewritten("__aicpu__ void f() {}"); }, fails_with("AI CPU"));
  EXPECT_THAT(rewritten("__global__ __mix__(0, 1) void k() {}"), Not(HasSubstr("__mix__")));
}

TEST(Kernels, OnlyThoseThatAnotherFileCanCallAreListed) {
  const Result result = rewrite(
      "struct Tiling {}; extern \"C\" __global__ void a(char* x, Tiling t) {} __global__ void declared();"
      "template <int N> __global__ void b() {} namespace n { __global__ void c() {} }",
      {});
  ASSERT_EQ(result.kernels.size(), 1);
  EXPECT_EQ(result.kernels[0].name, "a");
  EXPECT_TRUE(result.kernels[0].extern_c);
  EXPECT_EQ(result.kernels[0].parameters, "char* x, Tiling t");
  EXPECT_THAT(result.kernels[0].classes, ElementsAre("Tiling"));
}

/// The host's copy of a helper comes after a line marker.
std::ptrdiff_t last_line(const std::string& text) {
  std::ptrdiff_t number = 0;
  std::istringstream lines(text + '\n');
  for (std::string line; std::getline(lines, line); ++number) {
    const bool is_marker = line.starts_with("# ") && line.size() > 2 && std::isdigit(line[2]) != 0;
    if (is_marker) number = std::atol(&line[2]) - 2;
  }
  return number;
}

/// Either the line count is kept or the source is refused; anything else, a crash or a hang fails.
bool keeps_lines(const std::string& text) {
  try {
    const std::string result = rewrite(text, {.device_attribute = {"DEVICE"}}).text;
    if (result.find("on_device") == std::string::npos) {
      EXPECT_EQ(std::ranges::count(result, '\n'), std::ranges::count(text, '\n')) << text;
    } else {
      EXPECT_EQ(last_line(result), last_line(text)) << text;
    }
    return true;
  } catch (const SourceError&) {
    return false;
  }
}

TEST(Fuzz, MutatedProgramsKeepTheirLines) {
  const std::string program = R"(# 1 "k.asc"
#define N 4
__BLOCK_LOCAL__ inline int count = 0; extern __ubuf__ char heap[];
__simd_vf__ void f(__ubuf__ float* p) {
#pragma unroll N
  for (int i = 0; i < 4; ++i) do { g(R"x(
)x", 'a', min(1'0, i)); } while (i);
}
struct K { __aicore__ K() : a{1}, b(2) { auto l = [&](int) { memcpy(heap, q, 4); }; } };
extern "C" __global__ __mix__(0, 1) void k(K t, char* s = "a") { __ubuf__ int a[8], b[2][2]; __VEC_SCOPE__ { while (a[0]) {} } }
int main() { n::k<V<int>><<<1, 0,
  s>>>(a, b); })";
  const std::vector<std::string> pieces = {"<<<",
                                           ">>>",
                                           "(",
                                           ")",
                                           "{",
                                           "}",
                                           "[",
                                           "]",
                                           "\"",
                                           "'",
                                           "\\",
                                           "\n#",
                                           "\n",
                                           "R\"",
                                           "::",
                                           ";",
                                           ",",
                                           "\r\n",
                                           "\xb5",
                                           {'\0'},
                                           " for ",
                                           " do ",
                                           " __global__ ",
                                           " __ubuf__ ",
                                           " __VEC_SCOPE__ ",
                                           " __BLOCK_LOCAL__ ",
                                           "\n#define N N N\n"};
  std::mt19937 random(1);
  int accepted = 0;
  constexpr int kRounds = 10'000;
  for (int round = 0; round < kRounds; ++round) {
    std::string text = program;
    for (unsigned edits = 1 + random() % 6; edits > 0; --edits) {
      const std::size_t at = random() % (text.size() + 1);
      switch (random() % 8) {
        case 0: text.resize(at); break;
        case 1:
        case 2: text.erase(at, random() % 12); break;
        case 3: text.insert(at, program.substr(random() % program.size(), random() % 40)); break;
        default: text.insert(at, pieces[random() % pieces.size()]);
      }
    }
    accepted += keeps_lines(text);
  }
  EXPECT_GT(accepted, kRounds / 2);
}

TEST(Fuzz, DeepNestingNeedsNoStack) {
  constexpr std::size_t kDepth = 200'000;
  EXPECT_TRUE(keeps_lines("__simd_vf__ void f() " + std::string(kDepth, '{') + std::string(kDepth, '}')));
}

}  // namespace
}  // namespace ascsim::rewrite
