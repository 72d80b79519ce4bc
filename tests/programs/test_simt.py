"""SIMT kernels: their results, each fault with its lines, the verdicts on barriers, and what slows them."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "simt" / "threads.asc"
FAULTS = [
    ("reverse", "race", {"fill", "swap"}),
    ("one_variable", "race", {"sets", "gets"}),
    ("skips", "non-portable", {"skipped"}),
    ("counts", "race", {"plain_add"}),
    ("same_value", "race", {"same"}),
    ("hands_over", "race", {"data", "takes"}),
    ("stale", "race", {"old_line"}),
    ("waits", "deadlock", {"spins"}),
    ("overruns", "out-of-bounds", {"past_array"}),
    ("strays", "out-of-bounds", {"past_gm"}),
    ("misaligned", "misaligned", {"odd_pair"}),
    ("unwritten", "uninitialized", {"garbage"}),
    ("bounded", "bad-argument", {"bound"}),
    ("after_copy", "race", {"call"}),
    ("before_copy", "race", {"call", "reload"}),
    ("crowds_cache", "non-portable", {"call"}),
    ("two_rounds", "race", {"rotate"}),
    ("scalar_first", "race", {"second_call"}),
    ("halves", "race", {"returned", "passed"}),
    ("passes_local", "out-of-bounds", {"local"}),
]
KERNELS = [kernel for kernel, _, _ in FAULTS] + ["indices", "warps", "columns", "plain_flag"]


@pytest.fixture(scope="module")
def threads(module_ascsim):
    module_ascsim.write("k.asc", SOURCE.read_text())
    return module_ascsim


def line_of(threads, mark):
    return threads.line_of("k.asc", f"[{mark}]")


@pytest.mark.parametrize("options", [[], ["--jitter", "5"], ["--compiler", "clang++"]], ids=str)
def test_right_kernels_give_the_hosts_results_and_no_findings(threads, options):
    for kernel in KERNELS:
        assert threads("run", "k.asc", *options, "--", kernel).findings == [], kernel


@pytest.mark.parametrize(("kernel", "kind", "marks"), FAULTS)
def test_a_fault_of_any_number_of_threads_is_one_finding_with_its_lines(threads, kernel, kind, marks):
    result = threads("run", "k.asc", "--", kernel, "fault", status=None)
    assert result.kinds == [kind], result.stderr
    assert {line_of(threads, mark) for mark in marks} <= set(result.lines(result.findings[0]))


def test_a_plain_store_is_a_flag_only_after_a_fence(threads):
    assert threads("run", "k.asc", "--", "plain_flag", "fault", status=3).kinds == ["race", "race"]


def test_a_race_names_both_threads(threads):
    (finding,) = threads("run", "k.asc", "--", "same_value", "fault", status=3).findings
    assert "thread 1 of block 0 writes GM bytes that thread 0 of block 0 writes" in finding["message"]


def test_advise_keeps_the_barrier_that_orders_and_removes_the_other(ascsim):
    ascsim.write("k.asc", SOURCE.read_text())
    result = ascsim("advise", "k.asc", "--patch", "fix.diff", "--", "reverse")
    verdicts = {result.lines(site)[0]: site["verdict"] for site in result.report["sync_sites"]}
    assert verdicts == {line_of(ascsim, "needed"): "needed", line_of(ascsim, "spare"): "redundant"}
    ascsim.execute("patch", "-p1", "-i", "fix.diff")
    assert ascsim("advise", "k.asc", "--", "reverse").findings == []


def test_advise_names_a_fence_that_hands_data_over(threads):
    (site,) = threads("advise", "k.asc", "--", "hands_over").report["sync_sites"]
    assert (site["locations"][0]["line"], site["verdict"]) == (line_of(threads, "fence"), "needed")


def test_advise_removes_a_fence_only_if_no_thread_signals(ascsim):
    ascsim.write_kernel(
        "k.asc",
        """
        __simt_vf__ inline void fill(__gm__ int* words) {
          words[threadIdx.x + 1] = 1;
          asc_threadfence_block();
          if (SIGNALS) asc_atomic_exch(words, 1);
        }
        __global__ __vector__ void kernel(GM_ADDR gm) {
          asc_vf_call<fill>(dim3(32), (__gm__ int*)gm);
          PipeBarrier<PIPE_ALL>();
        }""",
    )
    assert ascsim("advise", "k.asc", "-DSIGNALS=1").findings == []
    assert ascsim("advise", "k.asc", "-DSIGNALS=0", "--patch", "fix.diff").kinds == ["redundant-sync"]
    assert re.search(r"^- *asc_threadfence_block", (ascsim.folder / "fix.diff").read_text(), re.MULTILINE)


@pytest.mark.parametrize(
    ("kernel", "cause", "mark"), [("columns", "uncoalesced", "column"), ("branches", "divergence", "diverges")]
)
def test_a_slowdown_is_named_with_its_line_and_its_cure_is_quicker(threads, kernel, cause, mark):
    slow, quick = (threads("run", "k.asc", "--caches", "warm", "--", kernel, *words) for words in (["fault"], []))
    first = slow.launches[0]["slowdowns"][0]
    assert (first["cause"], first["locations"][0]["line"]) == (cause, line_of(threads, mark))
    assert quick.cycles < 0.6 * slow.cycles


def test_why_follows_a_value_through_a_thread(threads):
    history = threads("run", "k.asc", "--why", "y:5", "--", "reverse").stderr
    assert f"k.asc:{line_of(threads, 'swap')}" in history
    assert "x[250]" in history


def test_thread_names_outside_a_thread_stop_the_run(ascsim):
    ascsim.write_kernel("k.asc", "__global__ __vector__ void kernel(GM_ADDR gm) { gm[threadIdx.x] = 1; }")
    assert "threadIdx is used outside a SIMT thread" in ascsim("run", "k.asc", status=3).stderr
