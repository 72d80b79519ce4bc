"""One launch of a kernel of a source file."""

from __future__ import annotations

import functools
import json
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import _history
from ._arguments import Blob
from ._findings import Finding, Json, KernelError
from ._image import Image
from ._run import Outcome, Run, deliver, history_of
from ._worker import Worker, Workers


@dataclass
class _Launch:
    """All that a replay needs. It must not hold the caller's arrays, which would then never be freed."""

    workers: Workers
    request: Json
    options: list[str]
    image: Image

    def run(self, worker: Worker, folder: Path, options: Sequence[str]) -> tuple[Json, Outcome]:
        words = [*self.workers.options, *self.options, *options, f"--out={folder}"]
        if folder == worker.folder:
            (folder / "report.json").unlink(missing_ok=True)
        reply = worker.ask(self.request | {"options": words, "page": folder != worker.folder}, self.image)
        out, err = worker.printed()
        if "refused" in reply:
            raise ValueError(reply["refused"])
        if not (folder / "report.json").exists():
            cause = f"was killed by {signal.Signals(reply['signal']).name}" if reply.get("signal") else "ended"
            finding = Finding("failure", "error", f"the simulator {cause} before it could report", ())
            raise KernelError(f"{err}{finding}", [finding])
        return reply, Outcome(json.loads((folder / "report.json").read_bytes()), out, err)

    def replay(self, folder: Path, options: Sequence[str]) -> Outcome:
        with self.workers.borrow() as worker:
            return self.run(worker, folder, options)[1]


def launch(workers: Workers, request: Json, options: list[str], arguments: Sequence[Blob]) -> Run:
    __tracebackhide__ = True
    image = Image()
    placed = image.fill(arguments)
    job = _Launch(workers, request, options, image)
    with workers.borrow() as worker:
        reply, outcome = job.run(worker, worker.folder, ["--trace=none"])
        # A launch that did not finish leaves the arrays as they were.
        changed = [each for each in placed if "changed" in reply and reply["changed"][each.buffer]]
        results = [image.result(each, worker.read) for each in changed]
    for each, (contents, marks) in zip(changed, results, strict=True):
        _history.store(each.array, contents, marks)
        _history.note_write(each.array, functools.partial(history_of, job.replay, each.array.label))
    return deliver(Run(outcome, job.replay))
