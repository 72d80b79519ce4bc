"""The pytest plugin, as a project's own tests meet it."""

import json

import pytest

HEAD = """import ascsim, numpy as np, pytest
kernels = ascsim.load(%r)
x = np.ones(2048, np.float32)
"""


@pytest.fixture
def project(pytester, source):
    def run(body, *options):
        pytester.makepyfile(test_mine=HEAD % str(source) + body)
        return pytester.runpytest_subprocess(*options)

    return run


def test_each_failing_test_shows_its_findings_and_keeps_its_own_reports(project, pytester):
    result = project("""
@pytest.mark.parametrize("fault", ["none", "race", "deadlock"])
def test_add(fault): kernels.faulty[1](x, x, x.copy(), 8, fault)
def test_numbers():
    kernels.faulty[1](x, x, x.copy(), 8, "none")
    assert 1 == 2
""")
    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines(["*error: V reads UB*[[]race[]]", "reports in *test_add_race-*"])
    reports = {path.parent.name[:-9]: json.loads(path.read_text()) for path in pytester.path.glob("*/*/report.json")}
    assert {name: [each["kind"] for each in report["findings"]][:1] for name, report in reports.items()} == {
        "test_mine.py_test_add_race": ["race"],
        "test_mine.py_test_add_deadlock": ["deadlock"],
        "test_mine.py_test_numbers": [],
    }


def test_the_options_choose_the_architecture_and_make_warnings_errors(project):
    body = """
def test_arch(ascsim_arch): assert kernels.arch == ascsim_arch == "dav-2201"
def test_leak(): kernels.leak[1](x)
"""
    project(body, "--ascsim-arch=dav-2201").assert_outcomes(passed=2, warnings=1)
    project(body, "--ascsim-strict").assert_outcomes(failed=2)


def test_cycles_may_not_grow_past_the_stored_figure(project):
    body = 'def test_add(ascsim_cycles): ascsim_cycles(kernels.faulty[1](x, x, x, %d, "none"), percent=5)'
    project(body % 1024).stdout.fnmatch_lines(["*has no figure for*--ascsim-update-cycles*"])
    project(body % 1024, "--ascsim-update-cycles").assert_outcomes(passed=1)
    project(body % 512).assert_outcomes(passed=1)
    project(body % 2048).stdout.fnmatch_lines(["*more than the * in test_mine.cycles.json, and 5% is allowed*"])
