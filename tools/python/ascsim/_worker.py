"""The processes that launch kernels. tools/worker/worker.cpp is the other end."""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ._arrays import Bytes
from ._findings import Json
from ._image import Image


def _file_in_memory() -> int:
    """conda's builds of Python have no `os.memfd_create`."""
    close_on_exec = 1
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"ascsim", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def _stop(owner: int, process: subprocess.Popen[bytes], descriptors: list[int], folder: Path) -> None:
    if os.getpid() != owner:
        return
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    for descriptor in descriptors:
        os.close(descriptor)
    shutil.rmtree(folder, ignore_errors=True)


class Worker:
    def __init__(self, program: str, options: Sequence[str]) -> None:
        self.owner = os.getpid()
        self.folder = Path(tempfile.mkdtemp(prefix="ascsim-"))
        self._data, self._out, self._err = (_file_in_memory() for _ in range(3))
        for descriptor in (self._out, self._err):
            fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_APPEND)
        their_requests, self._requests = os.pipe()
        self._replies, their_replies = os.pipe()
        their_lifeline, lifeline = os.pipe()
        words = shlex.join([*options, f"--out={self.folder}"])
        # In a session of its own, so that Ctrl-C reaches Python alone. Its children need not each bind the libraries.
        process = subprocess.Popen(
            [program, str(their_replies), str(self._data)],
            stdin=their_requests,
            stdout=self._out,
            stderr=self._err,
            pass_fds=(their_replies, self._data, their_lifeline),
            env=os.environ | {"ASCSIM_OPTIONS": words, "LD_BIND_NOW": "1"},
            start_new_session=True,
        )
        # If Python is killed, this pipe closes, and SIGIO ends a launch that might never.
        fcntl.fcntl(their_lifeline, fcntl.F_SETOWN, -process.pid)
        fcntl.fcntl(their_lifeline, fcntl.F_SETFL, os.O_ASYNC)
        for descriptor in (their_requests, their_replies, their_lifeline):
            os.close(descriptor)
        ours = [self._data, self._out, self._err, self._requests, self._replies, lifeline]
        self.stop = weakref.finalize(self, _stop, self.owner, process, ours, self.folder)
        self._process = process
        self.signatures: list[list[Json]] = json.loads(self._receive())

    @property
    def alive(self) -> bool:
        return self.owner == os.getpid() and self._process.poll() is None

    def ask(self, request: Json, image: Image) -> Json:
        os.ftruncate(self._data, max(image.size, os.fstat(self._data).st_size))
        for at, contents in image.parts:
            done = 0
            while done < len(contents):
                done += os.pwrite(self._data, memoryview(contents)[done:], at + done)
        with open(self._requests, "w", encoding="ascii", closefd=False) as requests:
            requests.write(json.dumps(request | image.layout | {"bytes": image.size}) + "\n")
        reply: Json = json.loads(self._receive())
        return reply

    def read(self, at: int, size: int) -> Bytes:
        contents = np.empty(size, np.uint8)
        done = 0
        while done < size:
            done += os.preadv(self._data, [contents[done:].data], at + done)
        return contents

    def printed(self) -> tuple[str, str]:
        """Its standard output and standard error since the last call."""
        out, err = (os.pread(each, os.fstat(each).st_size, 0) for each in (self._out, self._err))
        os.ftruncate(self._out, 0)
        os.ftruncate(self._err, 0)
        return out.decode(errors="replace"), err.decode(errors="replace")

    def _receive(self) -> bytes:
        line = b""
        while not line.endswith(b"\n"):
            more = os.read(self._replies, 1 << 16)
            if not more:
                raise OSError(f"the simulator's process has ended\n{self.printed()[1]}".rstrip())
            line += more
        return line


class Workers:
    """Those of one program. Threads that launch at the same time each get their own."""

    def __init__(self, program: str, options: Sequence[str]) -> None:
        self.options = list(options)
        self._program = program
        self._idle: list[Worker] = []
        with self.borrow() as worker:
            self.signatures = worker.signatures

    @contextlib.contextmanager
    def borrow(self) -> Iterator[Worker]:
        worker = self._take()
        try:
            yield worker
        except BaseException:
            worker.stop()
            raise
        self._idle.append(worker)

    def _take(self) -> Worker:
        with contextlib.suppress(IndexError):
            while not (worker := self._idle.pop()).alive:
                worker.stop()
            return worker
        return Worker(self._program, self.options)
