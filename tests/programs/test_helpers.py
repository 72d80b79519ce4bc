"""Whatever runs inside a kernel is seen, with either compiler."""

from pathlib import Path

import pytest

SOURCES = Path(__file__).parent / "sources"
FILES = (SOURCES / "helpers.cpp", SOURCES / "helpers.asc")
COMPILERS = ("g++", "clang++")


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_access_in_code_with_no_keyword_races(ascsim, compiler):
    result = ascsim("run", *FILES, "--compiler", compiler, "--", "hurry", status=3)
    lines = FILES[1].read_text().splitlines()
    wanted = {number for number, line in enumerate(lines, 1) if line.endswith("// seen")}
    named = {
        place["line"] for race in result.findings for place in race["locations"] if place["file"].endswith(".asc")
    }
    assert set(result.kinds) == {"race"}
    assert [lines[number - 1] for number in sorted(wanted - named)] == []


def test_both_compilers_make_the_same_accesses_and_the_host_keeps_its_results(ascsim):
    first, second = (ascsim("run", *FILES, "--compiler", compiler, "--", "wait") for compiler in COMPILERS)
    assert first.findings == second.findings == []
    assert [launch["cycles"] for launch in first.launches] == [launch["cycles"] for launch in second.launches]
    assert first.stdout == second.stdout == "13 13 13\n"  # 0 + 4 + 8 + 1
