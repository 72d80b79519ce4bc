"""The arguments and arrays of one launch, laid out as the worker reads them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from . import _dtypes, _history
from ._arguments import Blob
from ._arrays import Array, Bytes
from ._findings import Json

_ALIGNMENT = 64
# From a place in the image and a size to the bytes that the worker left there.
Reader = Callable[[int, int], Bytes]


@dataclass
class Placed:
    array: Array
    buffer: int
    offset: int


def _overlapping(arrays: Sequence[Array]) -> list[list[Array]]:
    """Arrays that share memory share an allocation, as they would on a chip."""
    groups: list[list[Array]] = []
    end = 0
    for array in sorted((each for each in arrays if each.contiguous), key=lambda each: each.address):
        if array.address < end:
            groups[-1].append(array)
        else:
            groups.append([array])
        end = max(end, array.address + array.raw.nbytes)
    for array in (each for each in arrays if not each.contiguous):
        layout = array.raw.__array_interface__
        same = next((group for group in groups if group[0].raw.__array_interface__ == layout), None)
        if same is not None:
            same.append(array)
            continue
        for other in (each for group in groups for each in group):
            if np.may_share_memory(array.raw, other.raw) and np.shares_memory(array.raw, other.raw):
                raise ValueError(f"{array.name} is not contiguous and overlaps {other.name}; pass a copy of one")
        groups.append([array])
    return groups


class Image:
    """It holds copies, so a launch can be repeated whatever becomes of the arrays."""

    def __init__(self) -> None:
        self.parts: list[tuple[int, bytes]] = []
        self.size = _ALIGNMENT
        self.layout: Json = {"buffers": [], "pointers": [], "arguments": []}

    def fill(self, arguments: Sequence[Blob]) -> list[Placed]:
        self.layout["arguments"] = [self._add(bytes(blob.bytes)) for blob in arguments]
        pending = list(zip(self.layout["arguments"], arguments, strict=True))
        uses: dict[Array, int] = {}
        for base, blob in pending:
            for at, target in blob.pointers:
                if isinstance(target, Array):
                    uses[target] = base + at
                    continue
                buffer = self._add_buffer(bytes(target.bytes), None)
                self._add_pointer(base + at, buffer, 0, target.name.rpartition(": ")[2], "")
                pending.append((self.layout["buffers"][buffer]["at"], target))
        placed = [each for group in _overlapping(list(uses)) for each in self._add_group(group)]
        for each in placed:
            self._add_pointer(uses[each.array], each.buffer, each.offset, each.array.label, each.array.dtype)
        return placed

    def result(self, placed: Placed, read: Reader) -> tuple[Bytes, _history.Marks | None]:
        """What the launch left of an array, and which of those bytes are unwritten."""
        buffer = self.layout["buffers"][placed.buffer]
        size = placed.array.raw.nbytes
        marks = None if buffer["unwritten"] is None else read(buffer["unwritten"] + placed.offset, size).view(np.bool_)
        return read(buffer["at"] + placed.offset, size), marks

    def _add(self, contents: bytes) -> int:
        at = self.size
        self.parts.append((at, contents))
        self.size += -(-len(contents) // _ALIGNMENT) * _ALIGNMENT
        return at

    def _add_pointer(self, at: int, buffer: int, offset: int, name: str, dtype: str) -> None:
        type_name = (
            "complex64" if dtype == "complex64" else _dtypes.TYPES[dtype].cpp_name if dtype in _dtypes.TYPES else ""
        )
        self.layout["pointers"].append({"at": at, "buffer": buffer, "offset": offset, "name": name, "type": type_name})

    def _add_buffer(self, contents: bytes, marks: _history.Marks | None) -> int:
        unwritten = None if marks is None else self._add(marks.tobytes())
        self.layout["buffers"].append({"at": self._add(contents), "bytes": len(contents), "unwritten": unwritten})
        return len(self.layout["buffers"]) - 1

    def _add_group(self, group: Sequence[Array]) -> list[Placed]:
        offsets = [array.address - group[0].address for array in group]
        contents = np.empty(max(at + array.raw.nbytes for at, array in zip(offsets, group, strict=True)), np.uint8)
        marks = None
        for at, array in zip(offsets, group, strict=True):
            contents[at : at + array.raw.nbytes] = array.contents()
            if (own := _history.unwritten(array)) is not None:
                marks = np.zeros(len(contents), np.bool_) if marks is None else marks
                marks[at : at + len(own)] = own
        buffer = self._add_buffer(contents.tobytes(), marks)
        return [Placed(array, buffer, at) for at, array in zip(offsets, group, strict=True)]
