"""Prints the seconds that a repeated launch of a small kernel takes from Python."""

import time
from pathlib import Path

import ascsim
import numpy as np

LAUNCHES = 200
add = ascsim.load(Path(__file__).with_name("small.asc"), defines={"EDIT": 1}).add[8]
x, z = np.ones(16384, np.float32), np.zeros(16384, np.float32)
add(x, x, z)
start = time.perf_counter()
for _ in range(LAUNCHES):
    add(x, x, z)
print((time.perf_counter() - start) / LAUNCHES)
assert (z == 3).all()
