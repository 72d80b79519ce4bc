"""Fits the parameters that the chip files mark as ours, with all families or with one left out.

Every fit starts from values that owe nothing to the calibration data, and a parameter that the remaining
families say nothing about stays there.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import scenarios
from .loops import Loops
from .scenarios import Scenario
from .simulator import Row, Simulator, Values

# VfSimulator's values, and nothing for the mechanisms that it lacks.
LOOP_START = {
    "vf.window": 58,
    "vf.in_flight": 7,
    "vf.release_cycles": 4,
    "vf.store_port_cycles": 0,
    "vf.loop_exit_cycles": 0,
}
WEIGHTS = {scenarios.TASK: 1.0, scenarios.VECTOR: 1.0, scenarios.PIPES: 0.25}
PULL_TO_START = 0.01
PROBE = 0.15  # the step for derivatives, as a logarithm
ROUNDS = 5


@dataclass(frozen=True)
class Parameter:
    key: str
    start: float
    bears_on: Callable[[Scenario], bool]  # the others are run with the start value, which saves most runs
    most: float = np.inf

    def value(self, log_ratio: float) -> float:
        value = min(self.start * float(np.exp(log_ratio)), self.most)
        return max(round(value), 1) if isinstance(self.start, int) else float(f"{value:.3g}")


def parameters(arch: str) -> list[Parameter]:
    def reads(scenario: Scenario) -> bool:
        return not scenario.times_calls

    def writes(scenario: Scenario) -> bool:
        return reads(scenario) and scenario.family != "data_copy"

    def among(family: str, *numbers: int) -> Callable[[Scenario], bool]:
        return lambda scenario: scenario.family == family and scenario.number in numbers

    peak = 1800.0 if arch == "2201" else 1600.0  # the vendor's figures, as is L2's
    found = [
        Parameter("gm.gigabytes_per_second", peak, reads),
        Parameter("gm.write_gigabytes_per_second", peak, writes),
        Parameter("gm.l2_gigabytes_per_second", 5200.0, among("data_copy", 6)),
        Parameter("gm.miss_cycles", 200.0, reads),
        Parameter("gm.loaded_miss_cycles", 400.0, reads),
        Parameter("gm.write_queue_share", 0.5, writes, most=1),
        Parameter("gm.same_line_cycles", 30.0, among("data_copy", 7)),
        Parameter("mte2.setup_cycles", 25.0, among("data_copy", 1)),
        Parameter("mte2.requests_in_flight", 48.0, reads),
        Parameter("scalar.ub_access_cycles", 8, among("add", 0)),
    ]
    if arch == "2201":
        found += [
            Parameter("gm.bypass_request_bytes", 128.0, among("data_copy", 7, 8)),
            Parameter("mte3.latency_cycles", 155, writes),  # mskpp's
            Parameter("vector.add.fixed", 24, lambda s: s.family in ("add", "bank_conflict_ub")),  # pto-isa's
            Parameter("ub.read_write_cycles", 1.0, among("bank_conflict_ub", 5)),
        ]
    return found


class LoopFit:
    def __init__(self, loops: Loops) -> None:
        self.families = sorted({case["family"] for case in loops.cases})
        self._predict = functools.cache(lambda items: loops.predict(dict(items)))

    def rows(self, values: Values) -> list[Row]:
        return self._predict(tuple(values.items()))

    def each_left_out(self) -> list[Row]:
        return [row for family in self.families for row in self.rows(self.fit(family)) if row.family == family]

    def fit(self, without: str | None) -> Values:
        """The values are small whole numbers, so it tries their neighbours."""

        def loss(values: Values) -> float:
            return sum(abs(row.error) for row in self.rows(values) if row.family != without)

        best: Values = LOOP_START
        while True:
            before = best
            for key in LOOP_START:
                near = [{**best, key: best[key] + step} for step in (-1, 1, 2, 4) if best[key] + step >= 0]
                best = min([best, *near], key=loss)
            if best is before:
                return best


class ScenarioFit:
    """Of one architecture. It runs reduced problems, each corrected by what reducing did to the shipped chip."""

    def __init__(self, simulator: Simulator, cases: list[Scenario], full: dict[str, dict[str, float]]) -> None:
        self.cases = [case for case in cases if case.family != "bank_conflict_3510"]
        self.families = sorted({case.family for case in self.cases})
        self.parameters = parameters(cases[0].arch)
        self.full = full
        by_name = {case.name: case for case in cases}
        self._reduced = functools.cache(
            lambda name, items: scenarios.predict(simulator, by_name[name], dict(items), reduced=True)
        )

    def rows(self, values: Values, wanted: Callable[[str], bool]) -> Iterator[Row]:
        for case in self.cases:
            if not wanted(case.family):
                continue
            items = tuple((p.key, values[p.key] if p.bears_on(case) else p.start) for p in self.parameters)
            reduced, shipped = self._reduced(case.name, items), self._reduced(case.name, ())
            predicted = {
                key: value * self.full[case.name][key] / shipped[key] for key, value in reduced.items() if shipped[key]
            }
            yield from (row for row in scenarios.rows_of(case, predicted) if row.measure in WEIGHTS)

    def each_left_out(self) -> list[Row]:
        return [row for family in self.families for row in self.rows(self.fit(family), family.__eq__)]

    def fit(self, without: str | None) -> Values:
        """Gauss-Newton on logarithms."""

        def values(point: NDArray[np.float64]) -> Values:
            return {p.key: p.value(x) for p, x in zip(self.parameters, point, strict=True)}

        def residuals(point: NDArray[np.float64]) -> NDArray[np.float64]:
            rows = self.rows(values(point), lambda family: family != without)
            misses = [WEIGHTS[row.measure] * np.log(row.predicted / row.published) for row in rows]
            return np.concatenate([misses, PULL_TO_START * point])

        point = np.zeros(len(self.parameters))
        for _ in range(ROUNDS):
            now = residuals(point)
            slopes = np.stack([(residuals(point + PROBE * axis) - now) / PROBE for axis in np.eye(point.size)], axis=1)
            step = np.clip(np.linalg.lstsq(slopes, -now, rcond=None)[0], -0.7, 0.7)
            best = min([point, point + step, point + step / 3], key=lambda p: float(np.sum(residuals(p) ** 2)))
            if best is point:
                break
            point = best
        return values(point)
