"""The stored cycle counts that the `ascsim_cycles` fixture holds a test to."""

from __future__ import annotations

import fcntl
import json
import os
from pathlib import Path

import pytest

from ._run import Run


class CycleBudget:
    """Call it with a run. The figures of a test file lie beside it, in NAME.cycles.json."""

    def __init__(self, file: Path, test: str, update: bool) -> None:
        self._file = file
        self._test = test
        self._update = update
        self._calls = 0

    def __call__(self, run: Run, *, percent: float = 0, name: str | None = None) -> None:
        """Fails if the run takes more than `percent` more cycles than were stored."""
        __tracebackhide__ = True
        self._calls += 1
        label = name if name is not None else "" if self._calls == 1 else str(self._calls)
        key = " ".join(filter(None, (self._test, label, run.report["soc"])))
        if self._update:
            self._store(key, run.cycles)
            return
        stored = self._figures().get(key)
        if stored is None:
            pytest.fail(f"{self._file.name} has no figure for {key!r}; --ascsim-update-cycles stores {run.cycles}")
        if run.cycles > stored * (1 + percent / 100):
            pytest.fail(
                f"{key} takes {run.cycles} cycles, {run.cycles - stored} more than the {stored} in {self._file.name}, "
                f"and {percent:g}% is allowed; if that is intended, pass --ascsim-update-cycles"
            )

    def _figures(self) -> dict[str, int]:
        try:
            figures = json.loads(self._file.read_bytes()) if self._file.exists() else {}
        except ValueError as error:
            raise pytest.UsageError(f"{self._file}: {error}") from None
        if not isinstance(figures, dict) or not all(isinstance(each, int | float) for each in figures.values()):
            raise pytest.UsageError(f"{self._file} must hold one object, with a number of cycles for each name")
        return figures

    def _store(self, key: str, cycles: int) -> None:
        # The folder is locked, since xdist's workers share the file and it is replaced whole.
        folder = os.open(self._file.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            part = self._file.with_name(f".{self._file.name}.part")
            part.write_text(json.dumps(self._figures() | {key: cycles}, indent=2, sort_keys=True) + "\n")
            part.replace(self._file)
        finally:
            os.close(folder)
