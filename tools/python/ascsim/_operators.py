"""Framework operators. Each call writes a description and runs `ascsim op` on it."""

from __future__ import annotations

import functools
import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from . import _arrays, _command, _dtypes, _history
from ._arrays import Array
from ._command import PathLike
from ._findings import Json, OperatorError
from ._run import Outcome, Run, deliver, history_of


def operator(
    path: PathLike,
    *,
    arch: str | None = None,
    soc: str | None = None,
    chip: PathLike | None = None,
    defines: Mapping[str, object] | None = None,
    include: Iterable[PathLike] | PathLike = (),
    auto_sync: bool | None = None,
    strict: bool | None = None,
    options: Iterable[str] = (),
) -> Operator:
    """An operator's folder, or its description. `options` are others of `ascsim op`."""
    place = Path(os.path.abspath(path))
    if place.is_file() and place.suffix != ".toml":
        raise ValueError(f"{place} is no folder or description; ascsim.load takes a source file")
    return Operator(place, _command.option_words(arch, soc, chip, defines or {}, include, auto_sync, options), strict)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, np.generic):
        return _toml(value.item())
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@dataclass
class _Call:
    """All that a replay needs. It must not hold the caller's arrays, which would then never be freed."""

    description: Json
    words: list[str]
    files: dict[str, bytes] = field(default_factory=dict)

    def replay(self, folder: Path, options: Sequence[str]) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="ascsim-") as scratch:
            for name, contents in self.files.items():
                Path(scratch, name).write_bytes(contents)
            # With this ending, messages point at the kernel and not at the description.
            path = Path(scratch, "call.found.toml")
            path.write_text("".join(f"{key} = {_toml(value)}\n" for key, value in self.description.items()), "utf-8")
            done = _command.execute("op", path, *self.words, *options, f"--out={folder}")
        if not (folder / "report.json").exists():
            raise OperatorError(done.stderr.strip())
        return Outcome(json.loads((folder / "report.json").read_bytes()), done.stdout, done.stderr)


class Operator:
    """`operator(x=x, factor=0.5)` takes inputs and attributes by name. The result's `outputs` has the outputs."""

    def __init__(self, path: Path, words: list[str], strict: bool | None) -> None:
        self._words = words
        self._strict = strict
        self._description = description = _command.describe(path, words)
        folder = path if path.is_dir() else path.parent
        for table in (description, description.get("tiling", {}), *description.get("inputs", [])):
            for key in table.keys() & {"kernel", "host", "include", "opbase", "file"}:
                given = table[key]
                table[key] = [str(folder / each) for each in given] if isinstance(given, list) else str(folder / given)

    def __call__(self, **values: Any) -> Run:
        __tracebackhide__ = True
        strict = ["--strict"] if self._strict or _command.defaults.strict else []
        call = _Call(dict(self._description), [*self._words, *strict])
        tensors = {name: members for name, value in values.items() if (members := _members(name, value))}
        inputs, outputs = self._describe_tensors(call, tensors, values.keys())
        self._describe_numbers(call, {name: value for name, value in values.items() if name not in tensors})

        with tempfile.TemporaryDirectory(prefix="ascsim-") as scratch:
            run = Run(call.replay(Path(scratch), ["--trace=none"]), call.replay)
            if not run.report["launches"]:
                raise OperatorError(run.summary, run.findings)
            as_tensors = any(_arrays.is_tensor(array.owner) for members in tensors.values() for array in members)
            for entry in run.report.get("outputs", []):
                name, _, member = entry["name"].partition(".")
                value = _arrays.in_kind(np.load(entry["file"]), entry["dtype"], as_tensors)
                if given := outputs.get(name) or inputs.get(name):
                    _store(given[int(member or 0)], value)
                    _history.note_write(
                        given[int(member or 0)], functools.partial(history_of, call.replay, entry["name"])
                    )
                _history.note_write(Array.of(value, name), functools.partial(history_of, call.replay, entry["name"]))
                run.outputs[name] = [*run.outputs.get(name, []), value] if member else value
            for file in Path(scratch).glob("inputs/*.changed.npy"):
                name, _, member = file.name.removesuffix(".changed.npy").partition(".")
                if name in inputs:
                    array = inputs[name][int(member or 0)]
                    _store(array, _arrays.in_kind(np.load(file), array.dtype, _arrays.is_tensor(array.owner)))
        return deliver(run)

    def _describe_tensors(
        self, call: _Call, tensors: Mapping[str, list[Array]], named: Iterable[str]
    ) -> tuple[dict[str, list[Array]], dict[str, list[Array]]]:
        """Returns the arrays that are inputs, and those that only take an output."""
        described = self._description.get("inputs", [])
        input_names = [entry["name"] for entry in described]
        output_names = [entry["name"] for entry in self._description.get("outputs", [])]
        outputs = {name: each for name, each in tensors.items() if name in output_names and name not in input_names}
        inputs = {name: each for name, each in tensors.items() if name not in outputs}
        if misplaced := [name for name in set(named) - tensors.keys() if name in output_names]:
            raise TypeError(f"{misplaced[0]} is an output, and takes an array or a tensor")

        def entries(name: str, side: str, members: Sequence[Array]) -> Iterable[Json]:
            known: Json = next((each for each in self._description.get(side, []) if each["name"] == name), {})
            kept = {key: known[key] for key in known.keys() & {"format", "list", "partial"}}
            for array in members:
                entry: Json = {"name": name, "shape": array.raw.shape, "dtype": array.dtype, **kept}
                if side == "inputs":
                    entry["file"] = f"{len(call.files)}.bin"
                    call.files[entry["file"]] = array.contents().tobytes()
                yield entry

        call.description["inputs"] = []
        for name in dict.fromkeys([*input_names, *inputs]):
            if name in inputs:
                call.description["inputs"] += entries(name, "inputs", inputs[name])
            elif "host" not in self._description:
                # With no definition to ask, the description's tensors are the kernel's parameters.
                call.description["inputs"] += [entry for entry in described if entry["name"] == name]
        call.description["outputs"] = []
        for name in dict.fromkeys(output_names):
            own = [entry for entry in self._description["outputs"] if entry["name"] == name]
            call.description["outputs"] += (
                entries(name, "outputs", outputs[name])
                if name in outputs
                else [{key: entry[key] for key in entry.keys() - {"file", "expect", "rtol", "atol"}} for entry in own]
            )
        return inputs, outputs

    def _describe_numbers(self, call: _Call, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if value is None:
                continue
            try:
                _toml(value)
            except TypeError:
                raise TypeError(f"{name} is a {type(value).__name__}, which is no tensor or attribute") from None
            table = "scalars" if name in self._description.get("scalars", {}) else "attrs"
            call.description[table] = call.description.get(table, {}) | {name: value}


def _members(name: str, value: Any) -> list[Array]:
    """Empty for what is no tensor, and no list of them."""
    listed = value if isinstance(value, list | tuple) else [value]
    return [Array.of(each, name) for each in listed] if all(map(_arrays.is_array, listed)) else []


def _store(array: Array, value: Any) -> None:
    result = Array.of(value, array.name)
    if result.dtype != array.dtype or result.raw.nbytes != array.raw.nbytes or array.dtype not in _dtypes.TYPES:
        raise ValueError(f"{array.name} cannot take the operator's {result.dtype} of shape {result.raw.shape}")
    _history.store(array, result.contents(), np.zeros(array.raw.nbytes, np.bool_))
