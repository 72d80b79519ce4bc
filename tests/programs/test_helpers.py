"""Whatever runs inside a kernel is seen, with either compiler."""

from pathlib import Path

import pytest
from sync_kernels import EPILOGUE, PROLOGUE

SOURCES = Path(__file__).parent / "sources"
FILES = (SOURCES / "helpers_host.cpp", SOURCES / "helpers.cpp", SOURCES / "helpers.asc")
COMPILERS = ("g++", "clang++")


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_access_in_code_with_no_keyword_races(ascsim, compiler):
    result = ascsim("run", *FILES, "--compiler", compiler, "--", "hurry", status=3)
    lines = FILES[-1].read_text().splitlines()
    wanted = {number for number, line in enumerate(lines, 1) if line.endswith("// seen")}
    named = {place["line"] for race in result.findings for place in race["locations"] if place["file"].endswith(".asc")}
    assert set(result.kinds) == {"race"}
    assert [lines[number - 1] for number in sorted(wanted - named)] == []


def test_both_compilers_make_the_same_accesses_and_the_host_keeps_its_results(ascsim):
    first, second = (ascsim("run", *FILES, "--compiler", compiler, "--", "wait") for compiler in COMPILERS)
    assert first.findings == second.findings == []
    assert [launch["cycles"] for launch in first.launches] == [launch["cycles"] for launch in second.launches]
    assert first.stdout == second.stdout == "13 13 13\n"  # 0 + 4 + 8 + 1


def test_a_function_that_is_not_instrumented_is_named_and_no_barrier_is_called_redundant(ascsim):
    ascsim.write("plain.cpp", "float Peek(const float* values) { return values[0] * 0; }")
    ascsim.execute("g++", "-c", "-fPIC", "plain.cpp")
    body = """
  DataCopy(a, x, 64);
  Order<HardEvent::MTE2_S>();
  Duplicate(b, Peek((__ubuf__ float*)a.GetPhyAddr()), 64);
"""
    ascsim.write_kernel("k.asc", "float Peek(const float*);" + PROLOGUE + body + EPILOGUE)
    result = ascsim("advise", "k.asc", "plain.o")
    warning, advice = result.findings
    assert result.kinds == ["limit", "limit"]
    assert "calls Peek" in warning["message"]
    assert ascsim.line_of("k.asc", "Duplicate(b") in result.lines(warning)
    assert ascsim.line_of("k.asc", "Order<HardEvent::MTE2_S>") in result.lines(advice)


PAIRS = """
struct Pair {
  float a, b;
  __aicore__ float minus(Pair other) const { return a - other.a; }
};
struct Box { int id; Pair pair; };
struct Held { float a; __aicore__ Held(Pair pair) : a(pair.a) {} };
struct Adder { __aicore__ float operator()(Pair pair) const { return pair.a + pair.b; } };
__aicore__ float sum(Pair pair) { return pair.a + pair.b; }
template <class T> __aicore__ float first(int, T value) { return value.a; }
template <class... T> __aicore__ float all(T... values) { return (values.a + ...); }
__aicore__ Pair operator+(Pair x, Pair y) { return {x.a + y.a, x.b + y.b}; }
__aicore__ Pair make() { return {1, 2}; }
__aicore__ void clear(Pair& pair) { pair.a = 7; }
__global__ __vector__ void kernel(GM_ADDR gm) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 256);
  LocalTensor<float> local = buffer.Get<float>();
  GlobalTensor<float> global;
  global.SetGlobalBuffer((__gm__ float*)gm);
  __ubuf__ Pair* x = (__ubuf__ Pair*)local.GetPhyAddr();
  __ubuf__ Box* boxes = (__ubuf__ Box*)local.GetPhyAddr();
  __ubuf__ Pair& named = x[3];
  Pair own{3, 4};
  Adder functor;
  auto lambda = [](Pair pair) { return pair.b; };
  struct { unsigned a : 3; } bits[1] = {{5}};
  clear((&own)[0]);
  printf("<%g %g>", own.a, first(bits[0].a, bits[0]));
  float total = 0;
  DataCopy(local, global, 64);
@
  printf("%g", total);
}
"""
OPERANDS = [
    "total += sum(x[0]);",
    "total += sum(*x);",
    "total += sum(named);",
    "total += sum(boxes[1].pair);",
    "total += sum(boxes->pair);",
    "total += first(0, x[1]);",
    "total += all(own, own, x[2]);",
    "total += own.minus(x[4]);",
    "total += functor(x[5]);",
    "total += lambda(x[6]);",
    "Held held(x[7]);",
    "total += Held{x[8]}.a;",
    "own = x[9] + own;",
    "own = own + x[10];",
    "x[11] = own + own;",
    "boxes[9].pair = make();",
    "named = make();",
]


# In two halves, since a finding lists only ten of the lines that its fix covers.
@pytest.mark.parametrize("level", ["-O2", "-O0"])
@pytest.mark.parametrize("operands", [OPERANDS[:9], OPERANDS[9:]], ids=["first", "second"])
def test_a_struct_that_a_call_takes_or_returns_by_value_is_seen(ascsim, level, operands):
    ascsim.write_kernel("k.asc", PAIRS.replace("@", "\n".join(operands)))
    result = ascsim("run", "k.asc", level, status=3)
    assert "<7 5>" in result.stdout
    racing = {line for finding in result.findings if finding["kind"] == "race" for line in result.lines(finding)}
    assert [text for text in operands if ascsim.line_of("k.asc", text) not in racing] == []
