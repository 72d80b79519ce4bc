"""Compares a kernel's results with the expected ones."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _arrays, _dtypes, _history

__all__ = ["assert_close"]


def assert_close(actual: Any, expected: Any, *, rtol: float | None = None, atol: float | None = None) -> None:
    """Elements agree if they are within `atol + rtol * abs(expected)`, or are both NaN.

    The tolerances default to those of the dtype of `actual`. If that is an array that a launch wrote, or a view of
    one, a failure shows the history of the worst element.
    """
    __tracebackhide__ = True
    got, wanted = _arrays.numbers(actual), _arrays.numbers(expected)
    if got.shape != wanted.shape and wanted.ndim != 0:
        raise AssertionError(f"the shape is {got.shape}, and {wanted.shape} was expected")
    wanted = np.broadcast_to(wanted, got.shape)
    dtype = _dtypes.name_of(actual.dtype if _arrays.is_array(actual) else got.dtype)
    usual = _dtypes.TYPES.get(dtype, _dtypes.TYPES["float64"])
    rtol = usual.rtol if rtol is None else rtol
    atol = usual.atol if atol is None else atol

    # A long double holds every 64-bit integer.
    wide: Any = np.result_type(got, wanted, np.longdouble if max(got.itemsize, wanted.itemsize) > 4 else np.float64)
    with np.errstate(all="ignore"):
        difference = np.abs(got.astype(wide) - wanted.astype(wide))
        excess = difference - (atol + rtol * np.abs(wanted.astype(wide)))
    same = (got == wanted) & (difference != difference) | (np.isnan(got) & np.isnan(wanted))
    differs = ~(same | (np.isfinite(difference) & (excess <= 0)))
    if _arrays.is_array(actual) and (marks := _history.unwritten(_arrays.Array.of(actual, "actual"))) is not None:
        differs |= marks.reshape(*got.shape, -1).any(axis=-1) & np.isnan(wanted)  # garbage is NaN by chance
    if not differs.any():
        return

    ranking = np.where(differs, np.where(np.isnan(excess), np.inf, excess), -np.inf)
    worst = tuple(map(int, np.unravel_index(np.argmax(ranking), got.shape)))
    text = (
        f"{np.count_nonzero(differs)} of {got.size} elements differ (rtol {rtol:g}, atol {atol:g}); the worst:\n"
        f"  {list(worst)} is {got[worst]!s}, and {wanted[worst]!s} was expected"
    )
    history = _history.explain(_arrays.Array.of(actual, "actual"), worst) if _arrays.is_array(actual) else None
    raise AssertionError(text if history is None else f"{text}; {history.summary}\n{history.text}")
