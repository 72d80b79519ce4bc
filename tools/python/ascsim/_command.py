"""Finds the `ascsim` program, and runs it."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ._findings import CompileError, Finding, Json, Location, OperatorError

PathLike = str | os.PathLike[str]


@dataclass
class Defaults:
    """What the pytest plugin sets for a whole test session."""

    arch: str | None = None
    strict: bool = False


defaults = Defaults()


def _unpacked(archive: Path) -> Path:
    """A wheel can hold no links, so it carries the installation as one file, named after its contents."""
    shelf = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "ascsim"
    prefix = shelf / archive.stem
    if not prefix.exists():
        shelf.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=shelf) as scratch, tarfile.open(archive) as files:
            files.extractall(f"{scratch}/prefix")
            try:
                os.rename(f"{scratch}/prefix", prefix)
            except OSError:
                if not prefix.exists():  # else another process was quicker
                    raise
    return prefix


@functools.cache
def program() -> Path:
    package = Path(__file__).parent
    for archive in package.glob("simulator-*.tar"):
        return _unpacked(archive) / "bin/ascsim"
    beside = package.parent / "bin/ascsim"
    if not beside.exists():
        raise ImportError(f'{package} is not part of an installation; run eval "$(ascsim env)", or pip install ascsim')
    return beside.resolve()


def main() -> None:
    os.execv(program(), [str(program()), *sys.argv[1:]])


def option_words(
    arch: str | None,
    soc: str | None,
    chip: PathLike | None,
    defines: Mapping[str, object],
    include: Iterable[PathLike] | PathLike,
    auto_sync: bool | None,
    options: Iterable[str],
) -> list[str]:
    if isinstance(options, str):
        raise TypeError(f"options is a list of words, such as [{options!r}]")
    if arch is None and soc is None and chip is None:
        arch = defaults.arch
    given = {"arch": arch, "soc": soc, "chip": chip and os.path.abspath(chip)}
    given["cce-auto-sync"] = None if auto_sync is None else "on" if auto_sync else "off"
    words = [f"--{name}={value}" for name, value in given.items() if value is not None]
    for name, value in defines.items():
        words.append(f"-D{name}" if value is None else f"-D{name}={int(value) if isinstance(value, bool) else value}")
    for folder in [include] if isinstance(include, str | os.PathLike) else include:
        words.append(f"-I{os.path.abspath(folder)}")
    return [*words, *options]


def execute(*words: PathLike) -> subprocess.CompletedProcess[str]:
    """Raises for a command that could not build, or was refused."""
    done = subprocess.run(
        [program(), *words, "--json-errors"], capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if done.returncode != 2:
        return done
    last = done.stdout.rstrip("\n").rpartition("\n")[2]
    if not last.startswith('{"errors":'):
        raise ValueError(done.stderr.removeprefix("ascsim: ").strip())
    failure = json.loads(last)
    findings = [
        Finding("failure", "error", each["message"], (Location(each["file"], each["line"]),))
        for each in failure["errors"]
    ]
    raise CompileError(failure["text"].rstrip(), findings)


def describe(path: Path, words: Iterable[str]) -> Json:
    if not path.exists():
        raise FileNotFoundError(f"{path}: no such file or folder")
    done = execute("load", path, *words)
    if done.returncode != 0:
        raise (OperatorError if path.is_dir() else OSError)(done.stderr.strip())
    sys.stderr.write(done.stderr)
    facts: Json = json.loads(done.stdout)
    return facts
