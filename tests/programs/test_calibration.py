"""The timing model stays within its targets on the published figures, with reduced problems."""

import re
import sys
from xml.etree import ElementTree

import pytest
from conftest import BUILD, ROOT

sys.path.insert(0, str(ROOT / "tools"))
from calibration import fit, report, scenarios  # noqa: E402
from calibration.loops import Loops  # noqa: E402
from calibration.simulator import Row, Simulator  # noqa: E402


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    return Simulator(BUILD / "bin" / "ascsim", tmp_path_factory.mktemp("calibration"))


@pytest.fixture(scope="module")
def rows(simulator):
    found = Loops(simulator).predict({})
    for case in scenarios.read_scenarios():
        found += scenarios.rows_of(case, scenarios.predict(simulator, case, {}, reduced=True))
    return scenarios.with_common_factor(found)


def test_every_measure_meets_its_target(rows):
    assert {row.measure for row in rows} >= set(report.TARGETS)
    assert report.misses_target(rows) == [], report.error_table(rows)


def test_variants_come_out_in_the_published_order(rows):
    # Reducing the first moves it by more than the chip sets it apart from others. The second ties with long bursts.
    kept = [row for row in rows if row.case not in ("data_copy/2201/6", "data_copy/3510/2")]
    # The model lacks what narrow rows cost a cube core of dav-3510.
    kept = [row for row in kept if row.case not in ("gm_to_l1/3510/1", "gm_to_l1/3510/6")]
    assert len(report.clear_pairs(kept)) > 400
    assert report.out_of_order(kept) == []


def test_a_slower_chip_misses_the_targets(simulator):
    assert "VF loops, not unrolled" in report.misses_target(Loops(simulator).predict({"vf.window": 16}))


@pytest.mark.parametrize(
    "name",
    [
        "add/2201/4",
        "gelu_eltwise/3510/3",
        "bank_conflict_nd2nz/2201/2",
        "bank_conflict_nd2nz/3510/2",
        "small_add/2201/4",
        "softmax/3510/3",
    ],
)
def test_the_kernels_have_no_races(simulator, name, monkeypatch):
    monkeypatch.setattr(simulator, "check", True)
    (case,) = [case for case in scenarios.read_scenarios() if case.name == name]
    assert scenarios.predict(simulator, case, {}, reduced=True)["task_duration"] > 0


def test_the_plot_has_a_point_for_each_scored_row(rows):
    titles = ElementTree.fromstring(report.scatter_plot(rows)).findall(".//{*}circle/{*}title")
    assert len(titles) == sum(row.measure not in (scenarios.UNSCORED, scenarios.RATIOS) for row in rows)


def test_a_fit_does_not_see_the_family_that_it_leaves_out():
    class TwoFamilies:
        cases = ({"family": "a"}, {"family": "b"})

        def predict(self, values):
            return [Row("a", "a", "", "", 61, values["vf.window"]), Row("b", "b", "", "", 9, values["vf.in_flight"])]

    loop_fit = fit.LoopFit(TwoFamilies())
    assert loop_fit.fit(None) == fit.LOOP_START | {"vf.window": 61, "vf.in_flight": 9}
    assert loop_fit.fit("b") == fit.LOOP_START | {"vf.window": 61}


def test_every_value_of_a_chip_file_says_where_it_came_from():
    for file in (ROOT / "models" / "chips").glob("*.toml"):
        for line in file.read_text().splitlines():
            if re.match(r"(?!base )\w+ = ", line):
                assert re.search(r"# (doc|model|derived|fitted|assumed)\b", line), f"{file.name}: {line}"
