"""What is known of the caller's memory between launches: which bytes were never written, and which launch wrote."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _dtypes
from ._arrays import Array, Bytes
from ._findings import History

Marks = NDArray[np.bool_]
# Takes the flat index of an element.
Explain = Callable[[int], History]
_LAUNCHES_KEPT = 8


@dataclass
class _Blank:
    """An array from `empty`. An element is unwritten if no kernel wrote it, and it still holds its garbage."""

    address: int
    garbage: Bytes
    marks: Marks  # by byte

    def indices(self, array: Array) -> slice | NDArray[np.int64]:
        if array.contiguous:
            return slice(array.address - self.address, array.address - self.address + array.raw.nbytes)
        return np.ravel((array.addresses() - self.address)[:, None] + np.arange(array.raw.itemsize))

    def garbage_at(self, indices: slice | NDArray[np.int64]) -> Bytes:
        if isinstance(indices, slice):
            size = indices.stop - indices.start
            return np.tile(np.roll(self.garbage, -indices.start), size // len(self.garbage) + 1)[:size]
        return np.asarray(self.garbage[indices % len(self.garbage)])


@dataclass
class _Write:
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    size: int
    explain: Explain

    def index_of(self, address: int) -> int | None:
        steps = np.ix_(*(np.arange(n) * stride for n, stride in zip(self.shape, self.strides, strict=True)))
        starts = np.ravel(sum(steps, np.int64(self.address)))
        (found,) = np.nonzero((starts <= address) & (address < starts + self.size))
        return int(found[0]) if len(found) else None


@dataclass
class _Memory:
    blank: _Blank | None = None
    writes: list[_Write] = field(default_factory=list)


# By the identity of the array or tensor that owns the memory, for as long as that lives.
_known: dict[int, _Memory] = {}


def _memory_of(array: Array) -> _Memory:
    key = id(array.owner)
    if key not in _known:
        weakref.finalize(array.owner, lambda: _known.pop(key, None))
    return _known.setdefault(key, _Memory())


def empty(shape: int | Sequence[int], dtype: Any = np.float32) -> Any:
    """An output that the checker knows to be unwritten: a tensor for a dtype of PyTorch's, and else an array."""
    name = _dtypes.name_of(dtype)
    if name not in _dtypes.TYPES:
        raise TypeError(f"GM cannot hold {name}")
    if _dtypes.is_torch_dtype(dtype):
        value = _dtypes.torch().empty(shape, dtype=dtype)
    elif (own := _dtypes.numpy_dtype(name)) is not None:
        value = np.empty(shape, own)
    else:
        raise TypeError(f"NumPy lacks {name}; install ml_dtypes, or give a dtype of PyTorch's")
    array = Array.of(value, "the array")
    garbage = _dtypes.garbage(name)
    array.raw[...] = garbage.view(array.raw.dtype)[0]
    _memory_of(array).blank = _Blank(array.address, garbage, np.ones(array.raw.nbytes, np.bool_))
    return value


def unwritten(array: Array) -> Marks | None:
    """By byte, in row-major order. None if everything was written."""
    blank = _known.get(id(array.owner), _Memory()).blank
    if blank is None:
        return None
    indices = blank.indices(array)
    marks = blank.marks[indices]
    if not marks.any():
        return None
    changed = marks & (array.contents() != blank.garbage_at(indices))
    if changed.any():
        # Python has written here. One byte may equal the garbage by chance, so narrow elements go by neighbourhood.
        reach = array.raw.itemsize if array.raw.itemsize > 1 else 32
        groups = np.logical_or.reduceat(changed, np.arange(0, len(changed), reach))
        blank.marks[indices] = marks = marks & ~np.repeat(groups, reach)[: len(marks)]
    return marks.copy() if marks.any() else None


def store(array: Array, contents: Bytes, marks: Marks | None) -> None:
    """Gives the array what a kernel left in it, of which `marks` were still unwritten."""
    blank = _known.get(id(array.owner), _Memory()).blank
    if blank is not None and marks is not None:
        indices = blank.indices(array)
        blank.marks[indices] = marks
        if marks.any():
            contents = np.where(marks, blank.garbage_at(indices), contents)
    array.store(contents)


def note_write(array: Array, explain: Explain) -> None:
    writes = _memory_of(array).writes
    writes.append(_Write(array.address, array.raw.shape, array.raw.strides, array.raw.itemsize, explain))
    del writes[:-_LAUNCHES_KEPT]


def explain(array: Array, index: tuple[int, ...]) -> History | None:
    """From the last launch that wrote an element, or else from the last that had it."""
    address = array.address + sum(at * stride for at, stride in zip(index, array.raw.strides, strict=True))
    latest = None
    for write in reversed(_known.get(id(array.owner), _Memory()).writes):
        if (flat := write.index_of(address)) is not None:
            if (history := write.explain(flat)).written:
                return history
            latest = latest or history
    return latest
