"""Runs the commands of docs/tutorial.md and docs/hunts.md, and checks what their text promises."""

import csv
import json
import re
import textwrap

import pytest


class Tutorial:
    def __init__(self, ascsim, name="tutorial"):
        self.folder = ascsim.folder
        self.source = next((ascsim.root / "docs" / name).glob("*.asc")).read_text()
        page = (ascsim.root / f"docs/{name}.md").read_text()
        blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        (_, self.excerpt), (_, setup), *steps = blocks

        # The setup runs in a stand-in for the checkout.
        (ascsim.folder / "build").mkdir()
        (ascsim.folder / "build/bin").symlink_to(ascsim.program.parent)
        (ascsim.folder / "docs").symlink_to(ascsim.root / "docs")
        self.folder, path = ascsim.execute("bash", "-ec", setup + 'pwd; echo "$PATH"').stdout.splitlines()
        self.folder = ascsim.folder = ascsim.folder / self.folder

        self.outputs = {}
        self.quoted = []  # each block of output, with what the commands before it printed
        for language, block in steps:
            if language == "text":
                self.quoted.append((block, list(self.outputs.values())[-1]))
                continue
            for command in block.splitlines():
                status = re.search(r"# exits with (\d)", command)
                result = ascsim.execute(
                    "bash", "-c", f"exec 2>&1; {command}", status=int(status[1]) if status else 0, env={"PATH": path}
                )
                self.outputs[command] = result.stdout

    def check_quotes(self):
        assert any(textwrap.indent(self.excerpt, " " * depth) in self.source for depth in (2, 4))
        assert self.quoted
        for block, printed in self.quoted:
            pieces = [re.escape(piece.strip()) for piece in re.split(r"\.\.\.|\n", block) if piece.strip()]
            assert re.search(".*?".join(pieces), printed, re.DOTALL), f"{block}\nis not in\n{printed}"

    def report(self, run):
        return json.loads((self.folder / run / "report.json").read_text())

    def launch(self, run):
        return self.report(run)["launches"][0]


@pytest.fixture(scope="module")
def tutorial(module_ascsim):
    return Tutorial(module_ascsim)


def test_the_quoted_code_and_output_are_real(tutorial):
    tutorial.check_quotes()


def test_both_hunts_go_as_their_page_says(ascsim):
    hunts = Tutorial(ascsim, "hunts")
    hunts.check_quotes()
    right, ahead = hunts.launch("right"), hunts.launch("ahead")
    assert right["cycles"] - ahead["cycles"] == pytest.approx(right["slowdowns"][0]["cycles"], rel=0.25)


def test_the_draft_is_wrong_and_waits_at_barriers(tutorial):
    assert re.search(r"^[1-9]\d* of \d+ results are wrong", next(iter(tutorial.outputs.values())), re.MULTILINE)
    (race,) = tutorial.report("draft")["findings"]
    assert race["kind"] == "race"
    launch = tutorial.launch("draft")
    assert launch["pipes"]["V"]["busy_cycles"] < launch["cycles"] / 4
    assert launch["pipes"]["S"]["stalls"]["barrier"] > launch["cycles"] * 0.8


def test_the_pages_hold_the_race_and_the_verdicts(tutorial):
    assert "MTE3 reads UB bytes" in (tutorial.folder / "draft/report.html").read_text()
    page = (tutorial.folder / "advice/report.html").read_text()
    assert "redundant" in page
    assert "the event MTE2_V will do" in page


def test_each_step_is_clean_and_faster(tutorial):
    assert tutorial.report("patched")["findings"] == tutorial.report("tuned")["findings"] == []
    draft, patched, tuned = (tutorial.launch(run)["cycles"] for run in ("draft", "patched", "tuned"))
    assert draft > patched > tuned
    assert tuned < draft / 5


def test_the_tuned_run_is_the_sweeps_winner(tutorial):
    rows = list(csv.DictReader((tutorial.folder / "ascsim-sweep/sweep.csv").read_text().splitlines()))
    assert int(rows[0]["cycles"]) == tutorial.launch("tuned")["cycles"]
    assert {row["TILE"] for row in rows if row["status"] != "ok"} == {"32768"}
    assert (tutorial.folder / "ascsim-sweep/sweep.svg").exists()


def test_diff_ends_with_the_race_that_was_lost(tutorial):
    assert re.search(r"lost.*race", tutorial.outputs["ascsim diff draft tuned"], re.DOTALL)
