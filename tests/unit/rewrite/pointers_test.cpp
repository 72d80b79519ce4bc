// Which expressions are taken for accesses through a `__ubuf__` pointer.
#include <gmock/gmock.h>

#include <regex>

#include "tools/rewrite/rewrite.h"

namespace ascsim::rewrite {
namespace {

/// The statements as they are rewritten, with each wrapper cut down to its name, no charges and no spaces.
std::string traced(const std::string& statements) {
  const std::string text =
      rewrite("# 1 \"k.asc\"\n__aicore__ void f(__ubuf__ int* p) { BEGIN; " + statements + " END; }", {})
          .text;
  const std::size_t begin = text.find("BEGIN;") + 6;
  return std::regex_replace(
      text.substr(begin, text.find("END;") - begin),
      std::regex(
          R"(::ascsim::runtime::scalar_code\(\w+\);|::ascsim::origins::|ascsim_origin_\d+(, )?|\d+U, | )"),
      "");
}

TEST(Pointers, AnAccessIsWrappedWithItsCastsAndOffsets) {
  EXPECT_EQ(traced("p[i] = *p++;"), "element(of(p)[i])=element(*moving(p)++);");
  EXPECT_EQ(traced("x = *((__ubuf__ char*)p + 3);"), "x=element(*((char*)of(p)+3));");
  EXPECT_EQ(traced("Reg::LoadAlign(r, p + Size<T, U>(i));"),
            "Reg::LoadAlign(r,operand(of(p)+Size<T,U>(i)));");
  EXPECT_EQ(traced("p[i] += 1;"), "element(element(of(p)[i]))+=1;");
  EXPECT_EQ(traced("g(1, &p[n]);"), "g(1,passed(&of(p)[n]));");
  EXPECT_EQ(traced("p += n; p = h();"), "moving(p)+=n;replaced(p)=h();");
}

TEST(Pointers, AProductIsNoDeclaration) {
  EXPECT_EQ(traced("x = a * p[0]; g(a * p[1]); return a * *p;"),
            "x=a*element(of(p)[0]);g(a*element(of(p)[1]));returna*element(*of(p));");
  EXPECT_EQ(traced("for (; a * p[0]; ++i) { v = {a * p[1], 2}; }"),
            "for(;a*element(of(p)[0]);++i){v={a*element(of(p)[1]),2};}");
}

TEST(Pointers, OtherUsesAndOtherVariablesOfTheNameAreLeftAlone) {
  for (std::string code : {"if (p == q || p + 1 < q) { x = sizeof(p); }", "{ Tensor<T> p; p[1]; }",
                           "{ int* p; *p; }", "s.p[1];", "decltype(p) q;"}) {
    const std::string found = traced(code);
    std::erase(code, ' ');
    EXPECT_EQ(found, code);
  }
}

}  // namespace
}  // namespace ascsim::rewrite
