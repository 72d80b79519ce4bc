"""The pytest plugin: options, the reports of a failing test, and a fixture that watches cycles."""

from __future__ import annotations

import hashlib
import re
from collections import deque
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import _command, _run
from ._budgets import CycleBudget

_RUNS_KEPT = 4
# Those of the test that is running. Each holds a copy of its inputs.
_runs: deque[_run.Run] = deque(maxlen=_RUNS_KEPT)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ascsim")
    group.addoption("--ascsim-arch", choices=("dav-2201", "dav-3510"), help="the architecture, where a test names none")
    group.addoption("--ascsim-strict", action="store_true", help="treat the kernels' warnings as errors")
    group.addoption("--ascsim-out", default="ascsim-out", metavar="DIR", help="where failing tests leave their reports")
    group.addoption("--ascsim-update-cycles", action="store_true", help="store the figures of ascsim_cycles anew")


def pytest_configure(config: pytest.Config) -> None:
    _command.defaults.arch = config.getoption("ascsim_arch")
    _command.defaults.strict = config.getoption("ascsim_strict")
    _run.listeners.append(_runs.append)
    config.add_cleanup(lambda: _run.listeners.remove(_runs.append))


def _folder_of(item: pytest.Item) -> Path:
    """Names that differ only in what a folder's name cannot hold get different digests."""
    name = re.sub(r"[^\w.-]+", "_", item.nodeid, flags=re.ASCII).strip("._")[-120:]
    base: Path = item.config.invocation_params.dir / item.config.getoption("ascsim_out")
    return base / f"{name}-{hashlib.sha256(item.nodeid.encode(errors='replace')).hexdigest()[:8]}"


def _keep_reports(item: pytest.Item) -> str:
    parts = []
    for age, run in enumerate(reversed(_runs)):
        try:
            said = f"reports in {run.save(_folder_of(item) / f'earlier-{age}' if age else _folder_of(item))}"
        except Exception as error:  # the test's own failure matters more
            said = f"no reports: {error}"
        parts.append(f"{run.summary}\n{said}")
    return "\n\n".join(reversed(parts))


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed and _runs:
        report.sections.append(("ascsim", _keep_reports(item)))
    if report.failed or report.when == "teardown":
        _runs.clear()


@pytest.fixture
def ascsim_arch() -> str:
    """What --ascsim-arch says, or else the default."""
    return _command.defaults.arch or "dav-3510"


@pytest.fixture
def ascsim_cycles(request: pytest.FixtureRequest) -> CycleBudget:
    """`ascsim_cycles(run)` fails the test if the run takes more cycles than were stored for it."""
    test = request.node.nodeid.partition("::")[2]
    return CycleBudget(request.path.with_suffix(".cycles.json"), test, request.config.getoption("ascsim_update_cycles"))
