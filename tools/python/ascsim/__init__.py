"""Test Ascend C kernels from Python, on a model of the chip. ascsim is independent of Huawei.

kernels = ascsim.load("add.asc", arch="dav-2201")
run = kernels.add[8](x, y, z, n)
"""

from . import testing
from ._findings import CompileError, Finding, KernelError, KernelWarning, Location, OperatorError, Slowdown, Verdict
from ._history import empty
from ._kernels import Kernel, Kernels, load
from ._operators import Operator, operator
from ._run import Run

__all__ = [
    "CompileError",
    "Finding",
    "Kernel",
    "KernelError",
    "KernelWarning",
    "Kernels",
    "Location",
    "Operator",
    "OperatorError",
    "Run",
    "Slowdown",
    "Verdict",
    "empty",
    "load",
    "operator",
    "testing",
]
