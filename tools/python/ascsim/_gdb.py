"""Lets gdb show tensors: gdb -x "$(ascsim env --gdb)". It runs in gdb's own Python, and imports nothing of ours."""

import os
import re
import struct
from collections.abc import Iterator
from typing import Any

import gdb  # type: ignore
import gdb.xmethod  # type: ignore

TENSOR = re.compile(r"AscendC::(Local|Global)Tensor<")
# A GlobalTensor need not know its size.
UNSIZED_ELEMENTS = 8


def as_float(value: Any) -> float:
    code = int(value["code"])
    if value.type.strip_typedefs().unqualified().name == "half":
        return float(struct.unpack("<e", struct.pack("<H", code))[0])
    return float(struct.unpack("<f", struct.pack("<I", code << 16))[0])


def elements_of(tensor: Any) -> tuple[Any, int]:
    """A pointer to the first element, and how many there are."""
    element = tensor.type.strip_typedefs().template_argument(0)
    if "Global" in tensor.type.strip_typedefs().name:
        address = int(tensor["place_"]["address"])
        count = int(tensor["size_"]) or (UNSIZED_ELEMENTS if address else 0)
    else:
        address = int(gdb.parse_and_eval("*(unsigned long*)&ascsim_ub")) + int(tensor["address_"]["place"]["offset"])
        count = int(tensor["address_"]["bytes"]) // element.sizeof
    return gdb.Value(address).cast(element.pointer()), count


class NumberPrinter:
    def __init__(self, value: Any) -> None:
        self.value = value

    def to_string(self) -> str:
        return f"{as_float(self.value):.5g}"


class TensorPrinter:
    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor
        self.first, self.count = elements_of(tensor)

    def to_string(self) -> str:
        name = self.tensor.type.strip_typedefs().name.removeprefix("AscendC::")
        if name.startswith("Global"):
            return f"{name} at {int(self.first):#x}"
        return f"{name} of {self.count} at UB {int(self.tensor['address_']['place']['offset']):#x}"

    def children(self) -> Iterator[tuple[str, Any]]:
        return ((f"[{index}]", self.first[index]) for index in range(self.count))

    def display_hint(self) -> str:
        return "array"


def printer_for(value: Any) -> NumberPrinter | TensorPrinter | None:
    name = value.type.strip_typedefs().unqualified().name or ""
    if name in ("half", "bfloat16_t"):
        return NumberPrinter(value)
    return TensorPrinter(value) if TENSOR.match(name) else None


class GetValue(gdb.xmethod.XMethodWorker):  # type: ignore[misc]
    """The real one is inlined, and would be an instruction of the kernel."""

    def get_arg_types(self) -> Any:
        return gdb.lookup_type("unsigned long")

    def __call__(self, tensor: Any, index: Any) -> Any:
        return elements_of(tensor.dereference())[0][int(index)]


class TensorMethods(gdb.xmethod.XMethodMatcher):  # type: ignore[misc]
    def match(self, owner: Any, method: str) -> GetValue | None:
        return GetValue() if method == "GetValue" and TENSOR.match(owner.name or "") else None


gdb.pretty_printers.append(printer_for)
gdb.xmethod.register_xmethod_matcher(None, TensorMethods("ascsim"))
# Otherwise the bytes of an instruction that has ended may not have moved yet.
gdb.execute(f"set environment ASCSIM_OPTIONS {os.environ.get('ASCSIM_OPTIONS', '')} --self-check")
