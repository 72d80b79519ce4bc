"""Checks values against the types of a kernel's parameters, and lays them out as the compiler does.

tools/worker/signature.cpp describes the types.
"""

from __future__ import annotations

import ctypes
import dataclasses
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _dtypes
from ._arrays import Array, is_array
from ._findings import Json


def spelling(type_: Json) -> str:
    if type_["kind"] == "pointer":
        return spelling(type_["to"]) + "*"
    if type_["kind"] == "array":
        return f"{spelling(type_['of'])}[{type_['count']}]"
    if type_["kind"] == "number" and "values" not in type_ and type_["dtype"] in _dtypes.TYPES:
        return _dtypes.TYPES[type_["dtype"]].cpp_name
    return str(type_.get("name", "void"))


def _refuse(name: str, type_: Json, value: Any, wanted: str) -> TypeError:
    given = f"an array of shape {tuple(value.shape)}" if is_array(value) else f"{type(value).__name__} {value!r:.40}"
    return TypeError(f"{name} is a {spelling(type_)}, and takes {wanted}, not {given}")


def _number(name: str, type_: Json, value: Any) -> bytes:
    dtype = type_["dtype"]
    if isinstance(value, str) and "values" in type_:
        if value not in type_["values"]:
            raise ValueError(f"{name} has no value {value!r}; it has: {', '.join(type_['values'])}")
        return int(type_["values"][value] % 256 ** type_["bytes"]).to_bytes(type_["bytes"], "little")
    if isinstance(value, np.generic) and _dtypes.name_of(value.dtype) == dtype:
        return value.tobytes()
    if isinstance(value, np.generic) or (is_array(value) and value.ndim == 0):
        value = value.item()
    if "int" in dtype or dtype == "bool":
        if not isinstance(value, numbers.Integral):
            raise _refuse(name, type_, value, "an integer")
        bits = 1 if dtype == "bool" else 8 * type_["bytes"]
        low = -(2 ** (bits - 1)) if dtype.startswith("int") else 0
        if not low <= int(value) < low + 2**bits:
            raise ValueError(f"{name} is a {spelling(type_)}, which cannot hold {value}")
        return int(value).to_bytes(type_["bytes"], "little", signed=low < 0)
    if not isinstance(value, numbers.Complex if dtype == "complex64" else numbers.Real):
        raise _refuse(name, type_, value, "a number")
    if dtype == "bfloat16":
        return _dtypes.bfloat16_bits(float(value)).tobytes()  # type: ignore[arg-type]
    if (own := _dtypes.numpy_dtype(dtype)) is None:
        raise TypeError(f"{name} is a {spelling(type_)}, and no installed library can make one; ml_dtypes may")
    return np.array(value, own).tobytes()


class Blob:
    """The bytes of one value, and the arrays whose addresses belong in them."""

    def __init__(self, name: str, type_: Json, value: object) -> None:
        self.name = name
        self.bytes = bytearray(type_["bytes"])
        self.pointers: list[tuple[int, Array | Blob]] = []
        self._put(0, name, type_, value)

    def _put(self, at: int, name: str, type_: Json, value: Any) -> None:
        kind = type_["kind"]
        if kind == "number":
            self.bytes[at : at + type_["bytes"]] = _number(name, type_, value)
        elif kind == "pointer":
            self._put_pointer(at, name, type_, value)
        elif kind == "array":
            self._put_array(at, name, type_, value)
        elif kind == "struct":
            self._put_struct(at, name, type_, value)
        else:
            raise TypeError(f"{name} is a {kind.replace('unknown', 'type')} that ascsim cannot fill; pass bytes")

    def _put_pointer(self, at: int, name: str, type_: Json, value: Any) -> None:
        to = type_["to"]
        if value is None:
            return
        if isinstance(value, bytes | bytearray | ctypes.Structure):
            value = np.frombuffer(bytes(value), np.uint8)
        elif to["kind"] == "struct" and (isinstance(value, Mapping) or dataclasses.is_dataclass(value)):
            self.pointers.append((at, Blob(name, to, value)))
            return
        if not is_array(value):
            hint = "; kernels.struct(TYPE, fields) makes one of a dict" if isinstance(value, Mapping) else ""
            raise TypeError(f"{_refuse(name, type_, value, 'an array, a tensor or None')}{hint}")
        array = Array.of(value, name)
        # GM_ADDR is a pointer to uint8_t, and stands for any type. Raw bits stand for those that NumPy lacks.
        wanted = to.get("dtype", "uint8")
        raw = wanted in _dtypes.NOT_IN_NUMPY and array.dtype == f"uint{8 * to['bytes']}"
        if wanted not in ("uint8", array.dtype) and not raw:
            raise TypeError(f"{name} is a {spelling(type_)}, but its array holds {array.dtype}")
        self.pointers.append((at, array))

    def _put_array(self, at: int, name: str, type_: Json, value: Any) -> None:
        if isinstance(value, str) or not (isinstance(value, Sequence) or (is_array(value) and value.ndim > 0)):
            raise _refuse(name, type_, value, "a list")
        if len(value) > type_["count"]:
            raise ValueError(f"{name} has room for {type_['count']} elements, not {len(value)}")
        for index, element in enumerate(value):
            self._put(at + index * type_["of"]["bytes"], f"{name}[{index}]", type_["of"], element)

    def _put_struct(self, at: int, name: str, type_: Json, value: Any) -> None:
        if isinstance(value, bytes | bytearray | ctypes.Structure | np.void | np.ndarray):
            raw = value.tobytes() if isinstance(value, np.void | np.ndarray) else bytes(value)
            if len(raw) != type_["bytes"]:
                raise ValueError(f"{name} is a {spelling(type_)} of {type_['bytes']} bytes, not {len(raw)}")
            self.bytes[at : at + len(raw)] = raw
            return
        if dataclasses.is_dataclass(value):
            value = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
        if not isinstance(value, Mapping):
            raise _refuse(name, type_, value, "a dict of its fields")
        fields = {each["name"]: each for each in type_["fields"]}
        if unknown := [key for key in value if key not in fields]:
            raise TypeError(f"{name} has no field {unknown[0]!r}; a {spelling(type_)} has: {', '.join(fields)}")
        if missing := [key for key, each in fields.items() if key not in value and not each["shared"]]:
            raise TypeError(f"{name} lacks these fields of {spelling(type_)}: {', '.join(missing)}")
        for key, given in value.items():
            self._put(at + fields[key]["offset"], f"{name}.{key}", fields[key]["type"], given)


def bind(kernel: str, names: Sequence[str], args: Sequence[object], kwargs: Mapping[str, object]) -> list[object]:
    """The values in the order of the parameters."""
    called = f"{kernel}({', '.join(names)})"
    if len(args) > len(names):
        raise TypeError(f"{called} takes {len(names)} arguments, not {len(args)}")
    rest = names[len(args) :]
    for key in kwargs:
        if key not in rest:
            raise TypeError(f"{called} {'is given twice' if key in names else 'has no parameter'} {key!r}")
    if missing := [name for name in rest if name not in kwargs]:
        raise TypeError(f"{called} is not given {', '.join(missing)}")
    return [*args, *(kwargs[name] for name in rest)]
