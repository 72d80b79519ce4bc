"""Element types, by the names that an operator's description uses."""

from __future__ import annotations

import importlib
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ElementType:
    cpp_name: str
    size: int
    rtol: float = 0
    atol: float = 0


# The tolerances are those of docs/operators.md.
TYPES = {
    "bool": ElementType("bool", 1),
    **{
        f"{sign}int{bits}": ElementType(f"{sign}int{bits}_t", bits // 8)
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    },
    "float16": ElementType("half", 2, 2e-3, 1e-3),
    "float32": ElementType("float", 4, 1e-4, 1e-5),
    "float64": ElementType("double", 8, 1e-7, 1e-7),
    "complex64": ElementType("AscendC::Complex<float>", 8, 1e-4, 1e-5),
    "bfloat16": ElementType("bfloat16_t", 2, 1.6e-2, 8e-3),
    "float8_e4m3fn": ElementType("fp8_e4m3fn_t", 1, 0.125, 2e-3),
    "float8_e5m2": ElementType("fp8_e5m2_t", 1, 0.25, 2e-5),
    "float8_e8m0": ElementType("fp8_e8m0_t", 1),
    "hifloat8": ElementType("hifloat8_t", 1, 0.125, 2e-3),
}
NOT_IN_NUMPY = {"bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e8m0", "hifloat8"}
# PyTorch and ml_dtypes agree on the others.
_THEIR_NAMES = {"float8_e8m0": "float8_e8m0fnu"}
_OUR_NAMES = {theirs: ours for ours, theirs in _THEIR_NAMES.items()}


def torch() -> Any:
    """None unless the caller has imported it."""
    return sys.modules.get("torch")


def is_torch_dtype(dtype: object) -> bool:
    return torch() is not None and isinstance(dtype, torch().dtype)


def name_of(dtype: Any) -> str:
    if isinstance(dtype, str) and dtype in TYPES:
        return dtype
    name = str(dtype).removeprefix("torch.") if is_torch_dtype(dtype) else np.dtype(dtype).name
    return _OUR_NAMES.get(name, name)


def torch_dtype(name: str) -> Any:
    """None if this PyTorch lacks it."""
    return getattr(torch(), _THEIR_NAMES.get(name, name), None)


def numpy_dtype(name: str) -> np.dtype[Any] | None:
    """None if NumPy lacks it, and so does ml_dtypes or that is not installed."""
    if name not in NOT_IN_NUMPY:
        return np.dtype(name)
    try:
        scalar = getattr(importlib.import_module("ml_dtypes"), _THEIR_NAMES.get(name, name))
    except (ImportError, AttributeError):
        return None
    found: np.dtype[Any] = np.dtype(scalar)
    return found


def bfloat16_bits(value: float) -> NDArray[np.uint16]:
    word = int(np.float32(value).view(np.uint32))
    return np.array(0x7FC0 if value != value else (word + 0x7FFF + (word >> 16 & 1)) >> 16, np.uint16)


def garbage(name: str) -> NDArray[np.uint8]:
    """An element that is NaN in a floating-point type, and that a program is unlikely to write."""
    size = TYPES[name].size
    nan = {"float16": b"\xa5\x7e", "bfloat16": b"\xe5\x7f", "float32": b"\xa5\xa5\xe5\x7f", "hifloat8": b"\x80"}
    nan |= {"float64": b"\xa5" * 6 + b"\xfd\x7f", "complex64": nan["float32"] * 2, "bool": b"\x01"}
    return np.frombuffer(nan.get(name, (b"\xff" if name.startswith("float") else b"\xa5") * size), np.uint8)
