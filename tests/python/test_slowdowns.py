"""Each kernel of slow.asc has one planted cause. Its fixed form is the oracle for the cycles that are promised."""

import functools
import re
from pathlib import Path

import ascsim
import numpy as np
import pytest

SOURCE = Path(__file__).with_name("slow.asc")
ARCHS = ["dav-2201", "dav-3510"]
# The kernel, its blocks, its cause, and the mark of the line to blame.
EVERYWHERE = [
    ("reads_a_result", 1, "late-issue", "reads_a_result"),
    ("one_buffer", 1, "single-buffer", "allocate"),
    ("copies_by_row", 1, "small-copies", "load"),
    ("odd_rows", 1, "misaligned-copies", "odd_rows"),
    ("strided", 1, "bank-conflicts", "strided"),
    ("first_block_works", 4, "idle-cores", None),
    ("last_block_takes_the_rest", 4, "imbalance", None),
    ("scalar_loop", 1, "scalar-bound", "scalar_loop"),
    ("full_barriers", 1, "barrier", "full_barriers"),
]
PLANTED = [(arch, *row) for arch in ARCHS for row in EVERYWHERE] + [
    ("dav-3510", "one_accumulator", 1, "vf-dependency", "one_accumulator"),
    ("dav-3510", "sum_in_memory", 1, "vf-dependency", None),
    ("dav-3510", "reloaded_constants", 1, "vf-port", None),
]


@functools.cache
def load(arch):
    return ascsim.load(SOURCE, arch=arch)


def launch(arch, kernel, blocks, argument, tiles=40):
    x = np.zeros(tiles * 8192, np.float32)
    return getattr(load(arch), kernel)[blocks](x, x.copy(), argument)


@pytest.mark.parametrize(("arch", "kernel", "blocks", "cause", "mark"), PLANTED)
def test_the_planted_cause_comes_first_and_its_fix_saves_what_was_said(arch, kernel, blocks, cause, mark):
    slow, fixed = (launch(arch, kernel, blocks, follows) for follows in (False, True))
    first = slow.slowdowns[0]
    assert first.cause == cause
    assert slow.cycles - fixed.cycles == pytest.approx(first.cycles, rel=0.25)
    assert first.message in slow.summary
    lines = SOURCE.read_text().splitlines()
    assert mark is None or any(f"[{mark}]" in lines[place.line - 1] for place in first.locations)


@pytest.mark.parametrize("arch", ARCHS)
def test_tiles_of_the_advised_size_save_what_was_said(arch):
    slow = launch(arch, "small_tiles", 1, 256)
    first = slow.slowdowns[0]
    advised = int(re.search(r"([\d,]+) bytes each", first.fix)[1].replace(",", ""))
    assert slow.cycles - launch(arch, "small_tiles", 1, advised // 4).cycles == pytest.approx(first.cycles, rel=0.25)


@pytest.mark.parametrize("arch", ARCHS)
def test_a_kernel_near_the_bound_is_told_so_and_gets_no_advice(arch):
    run = launch(arch, "at_the_bound", 48, False, tiles=48 * 16)
    assert run.slowdowns == []
    assert "near the chip's bound" in run.summary
