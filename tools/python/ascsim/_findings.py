"""What a run or a build reports, as objects and exceptions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._run import Run

Json = dict[str, Any]


@dataclass(frozen=True)
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def _locations(entry: Json) -> tuple[Location, ...]:
    return tuple(Location(each["file"], each["line"]) for each in entry["locations"])


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    message: str
    locations: tuple[Location, ...]
    fix: str = ""

    @staticmethod
    def of(entry: Json) -> Finding:
        return Finding(entry["kind"], entry["severity"], entry["message"], _locations(entry), entry.get("fix", ""))

    def __str__(self) -> str:
        place = f"{self.locations[0]}: " if self.locations else ""
        return f"{place}{self.severity}: {self.message} [{self.kind}]"


@dataclass(frozen=True)
class Verdict:
    """What `ascsim advise` says of one synchronisation site."""

    call: str
    verdict: str
    cycles: float
    reason: str
    locations: tuple[Location, ...]

    @staticmethod
    def of(entry: Json) -> Verdict:
        return Verdict(entry["call"], entry["verdict"], entry["cycles"], entry["reason"], _locations(entry))


@dataclass(frozen=True)
class Slowdown:
    cause: str
    cycles: int
    message: str
    fix: str
    locations: tuple[Location, ...]

    @staticmethod
    def of(entry: Json) -> Slowdown:
        return Slowdown(entry["cause"], entry["cycles"], entry["message"], entry["fix"], _locations(entry))


@dataclass(frozen=True)
class History:
    written: bool
    summary: str
    text: str


class _Diagnosed(Exception):
    def __init__(self, text: str, findings: list[Finding] | None = None) -> None:
        super().__init__(text)
        self.findings = findings or []


class CompileError(_Diagnosed):
    """The source does not compile or link."""


class OperatorError(_Diagnosed):
    """An operator's own host functions refused the inputs, or crashed."""


class KernelError(_Diagnosed):
    """A launch has an error finding. Its text is what `ascsim run` would print."""

    run: Run | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # A run belongs to its process, and multiprocessing sends exceptions to another.
        return type(self), (str(self), self.findings)


class KernelWarning(UserWarning):
    """A warning finding, placed at the kernel's line."""
