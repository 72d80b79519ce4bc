"""One view of NumPy arrays and PyTorch tensors."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _dtypes

Bytes = NDArray[np.uint8]


def is_tensor(value: object) -> bool:
    return _dtypes.torch() is not None and isinstance(value, _dtypes.torch().Tensor)


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_tensor(value)


@dataclass(eq=False)
class Array:
    """The caller's memory, as unsigned integers of the elements' size."""

    name: str
    dtype: str
    raw: NDArray[Any]
    owner: object  # lives at least as long as the caller's views of that memory

    @staticmethod
    def of(value: Any, name: str) -> Array:
        dtype = _dtypes.name_of(value.dtype)
        if is_tensor(value):
            return Array(name, dtype, _raw_of_tensor(value, name), value if value._base is None else value._base)
        if value.dtype.hasobject or value.dtype.kind in "SU" or isinstance(value, np.ma.MaskedArray):
            raise TypeError(f"{name} is a {type(value).__name__} of {value.dtype}, which GM cannot hold")
        if not value.dtype.isnative:
            raise TypeError(f"{name} is big-endian; convert it with astype(np.{dtype})")
        owner = value
        while isinstance(owner.base, np.ndarray):
            owner = owner.base
        size = value.dtype.itemsize
        return Array(name, dtype, np.asarray(value).view(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}"), owner)

    @property
    def label(self) -> str:
        """Without the kernel's name, as --why takes it."""
        return self.name.rpartition(": ")[2]

    @property
    def address(self) -> int:
        return int(self.raw.__array_interface__["data"][0])

    @property
    def contiguous(self) -> bool:
        return bool(self.raw.flags.c_contiguous)

    def contents(self) -> Bytes:
        """In row-major order. It is the memory itself if that is contiguous."""
        return np.ascontiguousarray(self.raw).reshape(-1).view(np.uint8)

    def addresses(self) -> NDArray[np.int64]:
        """Of each element, in row-major order."""
        steps = np.ix_(*(np.arange(n) * stride for n, stride in zip(self.raw.shape, self.raw.strides, strict=True)))
        return np.ravel(sum(steps, np.int64(self.address)))

    def store(self, contents: Bytes) -> None:
        if not self.raw.flags.writeable or (not self.contiguous and len(np.unique(self.addresses())) < self.raw.size):
            if np.array_equal(contents, self.contents()):
                return
            what = "repeats its elements" if self.raw.flags.writeable else "is read-only"
            raise ValueError(f"the kernel wrote to {self.name}, which {what}")
        self.raw[...] = contents.view(self.raw.dtype).reshape(self.raw.shape)


def _raw_of_tensor(tensor: Any, name: str) -> NDArray[Any]:
    torch = _dtypes.torch()
    if tensor.device.type != "cpu" or tensor.layout != torch.strided or tensor.is_quantized:
        raise TypeError(f"{name} must be a dense tensor on the CPU")
    if tensor.is_conj() or tensor.is_neg():
        raise TypeError(f"{name} is a conjugated or negated view; pass {name}.resolve_conj().resolve_neg()")
    size = tensor.element_size()
    if size > 8:
        raise TypeError(f"{name} holds {tensor.dtype}, which GM cannot hold")
    raw: NDArray[Any] = tensor.detach().view(torch.uint8 if size == 1 else getattr(torch, f"int{8 * size}")).numpy()
    return raw.view(f"u{size}")


def numbers(value: Any) -> NDArray[Any]:
    """Its values, in a type that NumPy can compute with."""
    if is_tensor(value):
        value = value.detach().cpu().resolve_conj()
        value = (value.float() if _dtypes.name_of(value.dtype) in _dtypes.NOT_IN_NUMPY else value).numpy()
    array: NDArray[Any] = np.asarray(value)
    return array.astype(np.float32) if _dtypes.name_of(array.dtype) in _dtypes.NOT_IN_NUMPY else array


def in_kind(values: NDArray[Any], dtype: str, as_tensor: bool) -> Any:
    """`values` may be of a wider type. They stay so if the caller's library lacks `dtype`."""
    narrow = dtype in _dtypes.NOT_IN_NUMPY
    if as_tensor:
        tensor = _dtypes.torch().from_numpy(values)
        return tensor.to(_dtypes.torch_dtype(dtype) or tensor.dtype) if narrow else tensor
    wanted = _dtypes.numpy_dtype(dtype) if narrow else None
    return values if wanted is None else values.astype(wanted)
