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
