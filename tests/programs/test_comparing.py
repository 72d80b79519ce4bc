"""ascsim diff and ascsim sweep."""

import csv
import json
import re
from xml.etree import ElementTree

import pytest


def save(ascsim, folder, cycles=1000, finished=True, findings=(), lines=(), **more):
    pipes = {"V": {"busy_cycles": cycles / 2, "stalls": {"wait_MTE2": cycles / 4}}}
    launch = {
        "kernel": "k",
        "cycles": cycles,
        "task_duration_us": 1,
        "instructions": 5,
        "pipes": pipes,
        "finished": finished,
    }
    report = {"format": 1, "soc": "chip", "launches": [launch], "findings": findings, "lines": lines} | more
    return ascsim.write(f"{folder}/report.json", json.dumps(report))


def finding(kind, line, text):
    return {
        "kind": kind,
        "severity": "error",
        "message": "m",
        "text": text,
        "locations": [{"file": "k.asc", "line": line}],
    }


def line(number, text, cycles):
    return {
        "file": "k.asc",
        "line": number,
        "text": text,
        "busy_cycles": cycles,
        "blocked_cycles": 0,
        "critical_cycles": 0,
    }


@pytest.fixture
def scale(ascsim):
    return ascsim.write("scale.asc", (ascsim.root / "tests/programs/reports/scale.asc").read_text()).name


def ranking(ascsim, folder="ascsim-sweep"):
    return list(csv.DictReader((ascsim.folder / folder / "sweep.csv").read_text().splitlines()))


def test_diff_shows_cycles_pipes_and_stalls(ascsim):
    save(ascsim, "a", 2000)
    save(ascsim, "b", 1000)
    rows = [row.split() for row in ascsim("diff", "a", "b/report.json").stdout.splitlines()]
    assert ["cycles", "2,000", "1,000", "-1,000", "-50.0%"] in rows
    assert ["V", "1,000", "500", "-500", "-50.0%"] in rows
    assert ["V", "wait_MTE2", "500", "250", "-250", "-50.0%"] in rows


def test_diff_has_a_json_form(ascsim):
    save(ascsim, "a", cycles=1000, lines=[line(3, "Add();", 40)])
    save(ascsim, "b", cycles=1200, findings=[finding("race", 5, "Add();")], lines=[line(5, "Add();", 90)])
    found = json.loads(ascsim("diff", "a", "b", "--json", "--fail-over", "50", status=1).stdout)
    assert (found["a"]["cycles"], found["b"]["cycles"], found["lost"]) == (1000, 1200, [])
    assert [each["kind"] for each in found["gained"]] == ["race"]
    assert [(each["a"]["cycles"], each["b"]["cycles"]) for each in found["lines"]] == [(40, 90)]
    assert found["gate"] == "B has an error that A has not"


def test_diff_follows_lines_and_findings_that_moved(ascsim):
    save(
        ascsim,
        "a",
        lines=[line(3, "Add();", 70), line(4, "Exp();", 90)],
        findings=[finding("race", 3, "Add();"), finding("overlap", 4, "Exp();")],
    )
    save(
        ascsim,
        "b",
        lines=[line(8, "  Add();", 70), line(9, "Exp();", 30)],
        findings=[finding("race", 8, "Add();"), finding("misaligned", 9, "Exp();")],
    )
    text = ascsim("diff", "a", "b").stdout
    assert re.search(r"k.asc:9 +90 +30 +-60 +Exp", text) and "Add" not in text
    assert text.endswith("gained\n  k.asc:9: error: m [misaligned]\nfindings lost\n  k.asc:4: error: m [overlap]\n")


@pytest.mark.parametrize(
    ("after", "status"),
    [
        ({"cycles": 1050}, 0),
        ({"cycles": 1051}, 1),
        ({"cycles": 9, "finished": False}, 1),
        ({"launches": []}, 1),
        ({"cycles": 9, "findings": [finding("race", 1, "")]}, 1),
    ],
)
def test_the_gate_stops_a_slower_or_broken_run(ascsim, after, status):
    save(ascsim, "a")
    save(ascsim, "b", **after)
    ascsim("diff", "a", "b")
    ascsim("diff", "a", "b", "--fail-over", 5, status=status)


def test_a_bad_report_gets_a_clear_message(ascsim):
    whole = save(ascsim, "good").read_text()
    ascsim.write("cut/report.json", whole[:40])
    save(ascsim, "newer", format=2)
    save(ascsim, "odd", launches=[{"cycles": "many"}])
    for folder, message in [
        ("cut", "is damaged"),
        ("newer", "newer ascsim"),
        ("odd", '"cycles" is not a number'),
        ("absent", "cannot read"),
    ]:
        complaint = ascsim("diff", "good", folder, status=2).stderr
        assert folder in complaint and message in complaint


def test_diff_reads_real_runs(ascsim, scale):
    one, two = (ascsim("run", scale, f"-DBUFFERS={n}", "--out", n).cycles for n in (1, 2))
    assert re.search(rf"cycles +{one:,} +{two:,}", ascsim("diff", 1, 2, "--fail-over", 0).stdout)
    ascsim("diff", 2, 1, "--fail-over", 0, status=1)


def test_sweep_ranks_clean_variants_and_lists_the_others(ascsim, scale):
    table = ascsim("sweep", "--vary", "BUFFERS=<oops>,1,2,99", "run", scale).stdout
    rows = ranking(ascsim)
    assert [(row["rank"], row["BUFFERS"], row["status"]) for row in rows] == [
        ("1", "2", "ok"),
        ("2", "1", "ok"),
        ("", "<oops>", "rejected"),
        ("", "99", "error"),
    ]
    assert int(rows[0]["cycles"]) == ascsim("run", scale, "-DBUFFERS=2").cycles
    assert "rejected: scale.asc:" in table
    plot = ElementTree.parse(ascsim.folder / "ascsim-sweep/sweep.svg")
    assert "BUFFERS=<oops>" in [shape.text for shape in plot.iter()]


def test_a_variant_whose_own_check_fails_is_not_ranked(ascsim, scale):
    ascsim("sweep", "--vary", "launches=0", scale, "--", 1, 1, "{launches}", status=1)
    assert [(row["status"], row["reason"]) for row in ranking(ascsim)] == [("failed", "wrong result")]


def test_a_variant_that_hangs_is_given_up(ascsim):
    ascsim.write("hang.asc", "#include <unistd.h>\nint main() { pause(); }\n")
    ascsim("sweep", "--timeout", 1, "--vary", "N=1,2", "--jobs", 1, "run", "hang.asc", status=1, timeout=60)
    assert [row["status"] for row in ranking(ascsim)] == ["timed out"] * 2


def test_shards_merge_into_the_whole_sweep(ascsim, scale):
    grid = [
        "--vary",
        "tiles=1,4,2",
        "--vary",
        "soc=Ascend950PR_9589,Ascend950PR_9599",
        scale,
        "--soc",
        "{soc}",
        "--",
        "{tiles}",
    ]
    ascsim("sweep", "--out", "whole", *grid)
    ascsim("sweep", "--shard", "1/2", "--out", "here", *grid)
    assert ascsim("sweep", "--merge", "here", status=1).stdout.count("not run") == 3
    ascsim("sweep", "--shard", "2/2", "--out", "there", *grid)
    ascsim("sweep", "--merge", "here", "there")
    assert ranking(ascsim) == ranking(ascsim, "whole")

    ascsim("sweep", "--shard", "1/2", "--out", "other", "--vary", "tiles=1", scale, "--", "{tiles}")
    assert "different sweeps" in ascsim("sweep", "--merge", "here", "other", status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "at least one --vary"),
        (["--vary", "N"], "NAME=VALUE"),
        (["--vary", "a:b=1:2,3"], "'3' does not have 2 parts"),
        (["--vary", "N=1", "--group", "M"], "no --vary has that name"),
        (["--vary", "N=1", "--shard", "0/4"], "from 1 to N"),
    ],
)
def test_a_bad_grid_is_refused(ascsim, options, message):
    assert message in ascsim("sweep", *options, "run", "k.asc", status=2).stderr


def test_a_sweep_of_the_broadcast_methods_ranks_them_for_each_shape(ascsim):
    methods = ["static", "copy", "dynamic", "nddma"]
    shapes = "a:b=13x1:13x37,4096x1:4096x64,1x500:2048x500,64x1x7:64x100x7"
    grid = ["--vary", shapes, "--vary", "method=" + ",".join(methods), "--group", "a", "--group", "b"]
    ascsim("sweep", *grid, "demo", "broadcast", "--", "--a", "{a}", "--b", "{b}", "--method", "{method}")
    rows = ranking(ascsim)
    for first in range(0, 16, len(methods)):
        group = rows[first : first + len(methods)]
        ranked = [row for row in group if row["rank"]]
        assert len({row["b"] for row in group}) == 1 and ranked[0]["rank"] == "1"
        assert {row["method"] for row in ranked} >= {"copy", "dynamic", "nddma"}  # they take every shape
        assert [int(row["cycles"]) for row in ranked] == sorted(int(row["cycles"]) for row in ranked)
