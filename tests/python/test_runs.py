"""Findings, failures, reports and comparisons."""

import html
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import ascsim
import numpy as np
import pytest
from ascsim.testing import assert_close

X = np.arange(1024, dtype=np.float32)


def doubled(kernels, fault="none"):
    z = ascsim.empty(1024)
    return kernels.faulty[4](X, X, z, 1024, fault), z


def test_a_race_raises_with_the_usual_diagnostic(kernels, source, line_of):
    with pytest.raises(ascsim.KernelError, match=rf"kernels.asc:{line_of('add')}: error: V reads") as caught:
        doubled(kernels, "race")
    first = caught.value.findings[0]
    assert (first.kind, first.severity, first.locations[0]) == (
        "race",
        "error",
        ascsim.Location(str(source), line_of("add")),
    )
    assert "fix:" in str(caught.value)


@pytest.mark.parametrize(("fault", "kind"), [("deadlock", "deadlock"), ("crash", "crash"), ("exit", "crash")])
def test_the_launch_after_a_failed_one_is_like_any_other(kernels, fault, kind):
    before, _ = doubled(kernels)
    with pytest.raises(ascsim.KernelError) as caught:
        doubled(kernels, fault)
    assert caught.value.findings[0].kind == kind
    after, z = doubled(kernels)
    assert after.report == before.report
    assert_close(z, 2 * X)


def test_ctrl_c_ends_the_launch_and_nothing_else(kernels):
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        doubled(kernels, "endless")
    signal.signal(signal.SIGINT, previous)
    assert_close(doubled(kernels)[1], 2 * X)


def test_a_launch_does_not_outlive_a_killed_python(source):
    script = f"""import ascsim, numpy, os, threading
kernels, x = ascsim.load({str(source)!r}), numpy.zeros(8, "f4")
threading.Timer(0.3, os._exit, (0,)).start()
print(kernels._built["--kernel=faulty"][0]._idle[0]._process.pid, flush=True)
kernels.faulty[1](x, x, x, 8, "endless")"""
    group = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.strip()
    waiting = f"while pgrep --pgroup {group} --runstates R,S,D; do sleep 0.1; done"
    assert subprocess.run(waiting, shell=True, timeout=60, capture_output=True).returncode == 0


def test_a_warning_is_a_python_warning_at_the_kernels_line_or_an_error_if_strict(kernels, source, line_of):
    with pytest.warns(ascsim.KernelWarning, match="nothing wrote") as caught:
        run = kernels.leak[1](X.copy())
    assert (caught[0].filename, caught[0].lineno, run.findings[0].severity) == (str(source), line_of("leak"), "warning")
    with pytest.raises(ascsim.KernelError, match="nothing wrote"):
        ascsim.load(source, strict=True).leak[1](X.copy())


def test_a_compile_error_has_the_users_line(tmp_path):
    path = tmp_path / "my kernels" / "bad.asc"
    path.parent.mkdir()
    path.write_bytes(b'\xef\xbb\xbf#include "kernel_operator.h"\r\n__global__ __aicore__ void k() { absent(); }\r\n')
    with pytest.raises(ascsim.CompileError, match="absent") as caught:
        ascsim.load(path)
    assert caught.value.findings[0].locations == (ascsim.Location(str(path), 2),)


def test_bad_options_are_named(source):
    with pytest.raises(ValueError, match="not 'dav-9999'"):
        ascsim.load(source, arch="dav-9999")
    with pytest.raises(FileNotFoundError, match="absent.asc"):
        ascsim.load("absent.asc")


def test_chips_and_architectures_work_side_by_side_in_threads(kernels, source):
    older = ascsim.load(source, soc="Ascend910B3", defines={"TILE": 64})

    def work(number):
        out = np.zeros(3, np.int32)
        run = (kernels, older)[number % 2].from_gm.tiling_key(number // 2 % 2 * 7)[1](out, bytes([number] + [0] * 7), X)
        return run.report["soc"][:9], int(out[0]), int(out[2])

    chips = ["Ascend950", "Ascend910"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(40))) == [(chips[n % 2], n, [3510, 2201, 256, 64][n % 4]) for n in range(40)]


def test_a_forked_python_gets_workers_of_its_own(kernels):
    child = multiprocessing.get_context("fork").Process(target=lambda: assert_close(doubled(kernels)[1], 2 * X))
    child.start()
    assert_close(doubled(kernels)[1], 2 * X)
    child.join()
    assert child.exitcode == 0
    assert_close(doubled(kernels)[1], 2 * X)


def test_the_saved_reports_are_those_of_the_launch_whatever_became_of_its_arrays(kernels, tmp_path):
    x = X.copy()
    run = kernels.add[4](x, x, x, 1024)
    x[:] = 0
    folder = run.save(tmp_path / "my out", "--csv")
    assert {"report.html", "trace.json", "OpBasicInfo.csv"} <= {path.name for path in folder.iterdir()}
    assert json.loads((folder / "report.json").read_text())["launches"] == run.report["launches"]
    assert run.task_duration_us > run.cycles / run.report["clock_mhz"] > 0
    assert "<title>" in html.unescape(run._repr_html_()) and "<title>" not in run._repr_html_()


def test_saving_replaces_no_file_of_the_users(kernels, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(ValueError, match="will not replace"):
        doubled(kernels)[0].save(tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_advise_judges_each_barrier(kernels, line_of):
    verdicts = {each.locations[0].line: each.verdict for each in doubled(kernels)[0].advise()}
    assert verdicts[line_of("needed")] == "too strong"
    assert verdicts.keys() == {line_of("needed"), line_of("add") + 1, line_of("store") + 1}


def test_a_mismatch_names_the_core_and_line_that_wrote_the_worst_element(kernels, line_of):
    _, z = doubled(kernels)
    wanted = 2 * X
    wanted[[5, 600]] += [1, 50]
    with pytest.raises(
        AssertionError, match=rf"2 of 1024 .*\n  \[600\] .* by core 2 at .*kernels.asc:{line_of('store')}\n"
    ):
        assert_close(z, wanted)
    with pytest.raises(AssertionError, match=r"\[12, 9\] is 1200.0, and 1250.0 was expected; written by core 2"):
        assert_close(z.reshape(-1, 4 * 16).T[::2], wanted.reshape(-1, 4 * 16).T[::2])


def test_an_element_that_nobody_wrote_is_said_to_be_so(kernels):
    with pytest.raises(AssertionError, match=r"256 of 1024 .*\n  \[768\] is nan.*never written"):
        assert_close(doubled(kernels, "skip_last_block")[1], 2 * X)


@pytest.mark.parametrize(
    ("actual", "expected", "agree"),
    [
        (np.float16([100.1]), [100.0], True),
        (np.float32([100.1]), [100.0], False),
        (np.float32([np.nan, np.inf]), [np.nan, np.inf], True),
        (np.float32([np.inf]), [-np.inf], False),
        (np.float32([1e30]), [np.inf], False),
        (np.float32([np.nan]), [0.0], False),
        (np.int64([2**62]), np.int64([2**62 + 1]), False),
        (np.uint8([0]), np.uint8([255]), False),
        (np.zeros((2, 1)), np.zeros(2), False),
        (np.zeros((2, 3)), 0, True),
        (np.array([True]), [True], True),
        (ascsim.empty(1), [np.nan], False),
    ],
)
def test_tolerances_follow_the_type(actual, expected, agree):
    if agree:
        assert_close(actual, expected)
    else:
        with pytest.raises(AssertionError):
            assert_close(actual, expected)
