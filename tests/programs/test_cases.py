"""Each program in tests/cases is right as it stands, and has one fault under -DFAULT."""

import re
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.asc"))
ADVICE = ("redundant-sync", "too-strong-sync")


def header(case, key):
    found = re.search(rf"^// {key}: (.*)$", case.read_text(), re.MULTILINE)
    return found.group(1) if found else ""


def options(case):
    return ["--arch", header(case, "arch"), *header(case, "flags").split()]


def marked_lines(case):
    return {number for number, line in enumerate(case.read_text().splitlines(), 1) if line.endswith("// HERE")}


FAULTY = [case for case in CASES if header(case, "fault") != "none"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_the_correct_form_passes_with_no_finding(ascsim, case):
    result = ascsim("run", case, *options(case), "--strict")
    assert result.stdout == "PASS\n"
    assert result.findings == []


@pytest.mark.parametrize("case", FAULTY, ids=lambda case: case.stem)
def test_the_fault_gives_one_finding_of_its_kind_at_every_marked_line(ascsim, case):
    kind = header(case, "fault")
    result = ascsim("advise" if kind in ADVICE else "run", case, *options(case), "-DFAULT", status=None)
    assert result.kinds == [kind]
    assert marked_lines(case) <= set(result.lines(result.findings[0]))
    assert (result.status == 3) == (result.findings[0]["severity"] == "error")
