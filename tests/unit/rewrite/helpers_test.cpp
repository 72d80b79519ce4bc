// What becomes device code without a keyword.
#include <gmock/gmock.h>

#include "tools/rewrite/rewrite.h"

namespace ascsim::rewrite {
namespace {

using testing::HasSubstr;
using testing::Not;

Result rewritten(const std::string& text) {
  return rewrite("# 1 \"k.asc\"\n" + text, {.device_attribute = {"DEVICE"}});
}

TEST(Helpers, HostCodeThatNoKernelNamesIsLeftAlone) {
  const std::string host = "void golden(float* p) { std::sort(p, p + 9); } int main() { golden(0); }";
  const Result result = rewritten("__global__ void k() {} " + host);
  EXPECT_THAT(result.text, HasSubstr(host));
  EXPECT_FALSE(result.calls_library);
}

TEST(Helpers, TheHostKeepsItsOwnCopyOnTheSameLines) {
  const std::string text =
      rewritten("static int f(int* p, int& r) {\nreturn *p + r;\n}\n__aicore__ void g() { f(); }").text;
  EXPECT_THAT(text, HasSubstr("return [&, p]() mutable DEVICE -> int {"));
  EXPECT_THAT(text, HasSubstr(" + r;\n}(); \n# 1\n{\nreturn *p + r;\n} }"));
}

TEST(Helpers, ABodyWithAStaticVariableIsNotCopied) {
  const std::string text =
      rewritten("static int f(int* p) { static int n; return *p + ++n; } __aicore__ void g() { f(); }").text;
  EXPECT_THAT(text, HasSubstr("DEVICE static int f"));
  EXPECT_THAT(text, Not(HasSubstr("on_device")));
}

TEST(Helpers, AnotherFilesFunctionIsDeviceCodeIfItCanBeGivenAnAddress) {
  const auto is_marked = [](const std::string& parameters) {
    return rewritten("int f(" + parameters + ") { std::vector<int> v; return *new int; }")
               .text.find("DEVICE") != std::string::npos;
  };
  for (const char* parameters :
       {"const float* p", "View view", "int n, float& x", "const std::vector<float*>& all"})
    EXPECT_TRUE(is_marked(parameters)) << parameters;
  for (const char* parameters :
       {"", "int n", "const std::vector<float>& all, const std::string& name", "FILE* file"})
    EXPECT_FALSE(is_marked(parameters)) << parameters;
}

TEST(Helpers, OnlyAFunctionThatIsDeclaredAndNotDefinedIsTakenForAnotherFiles) {
  const auto is_foreign = [](const std::string& before, const std::string& call) {
    return rewritten(before + " __aicore__ void g() { " + call + "; }").text.find("calls(") !=
           std::string::npos;
  };
  EXPECT_TRUE(is_foreign("float f(float* p);", "f(p)"));
  EXPECT_FALSE(is_foreign("float f(float* p); float f(float* p) { return 0; }", "f(p)"));
  EXPECT_FALSE(is_foreign("float f(int n);", "f(1)"));
  EXPECT_FALSE(is_foreign("typedef float (*Reader)(float*);", "x = float(1)"));
  EXPECT_FALSE(is_foreign("static_assert(A * B);", "static_assert(C)"));
}

TEST(Helpers, OnlyAlgorithmsNeedTheLibraryAsDeviceCode) {
  const auto calls_library = [](const std::string& before, const std::string& call) {
    return rewritten(before + " __aicore__ void g() { " + call + "; }").calls_library;
  };
  EXPECT_TRUE(calls_library("", "std::accumulate(a, b, 0)"));
  EXPECT_TRUE(calls_library("", "std::move(a, b, c)"));
  EXPECT_TRUE(calls_library("", "std::min({a, b, c})"));
  EXPECT_TRUE(calls_library("using namespace std;", "fill(a, b, 0)"));
  EXPECT_TRUE(calls_library("static void f() { std::sort(a, b); }", "f()"));
  EXPECT_FALSE(calls_library("", "std::move(a); std::min<int>(a, b); std::is_same_v<A, B>; std::sqrt(a)"));
  EXPECT_FALSE(calls_library("using namespace std;", "int count = min(a, b); x.fill(0)"));
}

}  // namespace
}  // namespace ascsim::rewrite
