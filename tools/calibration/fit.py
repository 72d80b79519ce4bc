"""Fits the parameters that the chip files mark as ours, with all families or with one left out.

Every fit starts from values that owe nothing to the calibration data, and a parameter that the remaining
families say nothing about stays there.
"""

import functools
from collections.abc import Callable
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
WEIGHTS = {
    scenarios.TASK: 1.0,
    scenarios.CUBE: 1.0,
    scenarios.VECTOR: 1.0,
    scenarios.SCALAR: 0.4,
    scenarios.EXTRA: 0.4,
    scenarios.PIPES: 0.25,
}
# It says more of the driver than of the caches, so it is scored and not fitted.
WEIGHTS[scenarios.FIRST] = 0.0
PULL_TO_START = 0.04
OUTLYING = 0.1  # a miss beyond this counts by its size, and not by its square
PROBE = 1.16  # the factor that derivatives are taken over
ROUNDS = 3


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
        return not scenario.times_calls and scenario.family not in ("softmax", "empty")

    def writes(scenario: Scenario) -> bool:
        return reads(scenario) and scenario.family != "data_copy"

    def misses(scenario: Scenario) -> bool:
        return reads(scenario) and scenario.group != "small"

    def starts(scenario: Scenario) -> bool:
        return writes(scenario) or scenario.family == "empty"

    def among(group: str, *numbers: int) -> Callable[[Scenario], bool]:
        return lambda scenario: scenario.group == group and (not numbers or scenario.number in numbers)

    def either(*tests: Callable[[Scenario], bool]) -> Callable[[Scenario], bool]:
        return lambda scenario: any(test(scenario) for test in tests)

    def streams(scenario: Scenario) -> bool:
        return writes(scenario) and scenario.group != "small"

    peak = 1800.0 if arch == "2201" else 1600.0  # the vendor's figures, as is L2's
    small = either(among("small"), among("empty"))
    found = [
        Parameter("launch_us", 0.5, small),
        Parameter("launch_us_per_core", 0.02, small),
        Parameter("gm.gigabytes_per_second", peak, misses),
        Parameter("gm.write_gigabytes_per_second", peak, streams),
        Parameter("gm.l2_gigabytes_per_second", 5200.0, either(among("data_copy", 6), among("small"))),
        Parameter("gm.miss_cycles", 200.0, misses),
        Parameter("gm.loaded_miss_cycles", 400.0, misses),
        Parameter("gm.write_queue_share", 0.5, streams, most=1),
        Parameter("gm.same_line_cycles", 30.0, among("data_copy", 7, 8)),
        Parameter("mte2.setup_cycles", 25.0, among("data_copy", 1)),
        Parameter("mte2.requests_in_flight", 48.0, reads),
        Parameter("scalar.ub_access_cycles", 8, among("add", 0)),
        Parameter("scalar.issue_cycles", 4, writes),
        Parameter("scalar.vector_call_cycles", 4, writes),
        Parameter("scalar.start_cycles", 500, starts),
        Parameter("cold.entry_cycles", 1000, starts),
    ]
    if arch == "3510":
        return [*found, Parameter("emulated.div_32", 30, among("floor_mod"))]
    return [
        *found,
        Parameter("gm.bypass_request_bytes", 128.0, among("data_copy", 7, 8)),
        Parameter("mte3.latency_cycles", 155, writes),  # mskpp's
        Parameter("scalar.buffer_cycles", 30, among("small")),
        Parameter("scalar.float_cycles", 2.0, either(among("one_pipe", 5), among("add", 0))),
        Parameter("vector.count_form_cycles", 2, among("one_pipe", 1, 2, 3, 4)),
        # These three start from pto-isa's.
        Parameter("vector.add.fixed", 24, either(among("add"), among("bank_conflict_ub"), among("one_pipe", 1))),
        Parameter("vector.mul.fixed", 25, among("one_pipe", 2)),
        Parameter("vector.max.fixed", 24, among("one_pipe", 3)),
        Parameter("ub.read_write_cycles", 1.0, among("bank_conflict_ub", 5)),
    ]


def cube_parameters(arch: str) -> list[Parameter]:
    """What the cores share is fitted to vector kernels. These start from a vector core's values, or from mskpp's."""

    def loads(scenario: Scenario) -> bool:
        return scenario.name not in ("cube_pipe/2201/3", "cube_pipe/2201/4")

    def stores(scenario: Scenario) -> bool:
        return scenario.family == "handoff" or scenario.name in ("cube_pipe/2201/1", "cube_pipe/2201/4")

    found = [Parameter("cube_mte2.requests_in_flight", 55.0, loads)]
    if arch == "3510":
        return found
    return [
        *found,
        Parameter("cube_mte2.bytes_per_cycle", 130.0, loads),
        Parameter("fix.bytes_per_cycle", 118.0, stores),
    ]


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
    """Of one kind of core. It runs reduced problems, each corrected by what reducing did to the shipped chip."""

    def __init__(self, simulator: Simulator, cases: list[Scenario], full: dict[str, dict[str, float]]) -> None:
        self.cases = [case for case in cases if case.family != "bank_conflict_3510"]
        self.groups = sorted({case.group for case in self.cases})
        self.parameters = (cube_parameters if cases[0].on_cube else parameters)(cases[0].arch)
        self.full = full
        by_name = {case.name: case for case in cases}
        self._reduced = functools.cache(
            lambda name, items: scenarios.predict(simulator, by_name[name], dict(items), reduced=True)
        )

    def rows_of(self, case: Scenario, values: Values, every_value: bool = False) -> list[Row]:
        items = tuple((p.key, values[p.key] if every_value or p.bears_on(case) else p.start) for p in self.parameters)
        reduced, shipped = self._reduced(case.name, items), self._reduced(case.name, ())
        predicted = {
            key: value * self.full[case.name][key] / shipped[key] for key, value in reduced.items() if shipped[key]
        }
        return [row for row in scenarios.rows_of(case, predicted) if row.measure in WEIGHTS]

    def each_left_out(self) -> list[Row]:
        fits = {group: self.fit(group) for group in self.groups}
        return [row for case in self.cases for row in self.rows_of(case, fits[case.group], every_value=True)]

    def _misses(self, values: Values, without: str | None) -> NDArray[np.float64]:
        """One for each row; those of the group that is left out are 0."""
        misses = np.array(
            [
                0.0 if case.group == without else WEIGHTS[row.measure] * np.log(row.predicted / row.published)
                for case in self.cases
                for row in self.rows_of(case, self._start if case.group == without else values)
            ]
        )
        return np.asarray(misses / np.sqrt(1 + np.abs(misses) / OUTLYING))

    @property
    def _start(self) -> Values:
        return {p.key: p.start for p in self.parameters}

    def _values(self, point: NDArray[np.float64]) -> Values:
        return {p.key: p.value(x) for p, x in zip(self.parameters, point, strict=True)}

    def _slopes(self, point: NDArray[np.float64], without: str | None) -> NDArray[np.float64]:
        now = self._values(point)
        columns = []
        for p in self.parameters:
            old = now[p.key]
            new = max(round(old * PROBE), old + 1) if isinstance(p.start, int) else old * PROBE
            new = new if new <= p.most else old / PROBE
            change = self._misses({**now, p.key: new}, without) - self._misses(now, without)
            columns.append(change / np.log(new / old))
        return np.concatenate([np.stack(columns, axis=1), PULL_TO_START * np.eye(point.size)])

    def fit(self, without: str | None) -> Values:
        """Gauss-Newton on logarithms. Slopes cost a run for each parameter, so a fit takes them only twice."""

        def residuals(point: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.concatenate([self._misses(self._values(point), without), PULL_TO_START * point])

        point = np.zeros(len(self.parameters))
        for _ in range(2):
            slopes = self._slopes(point, without)
            for _ in range(ROUNDS):
                step = np.clip(np.linalg.lstsq(slopes, -residuals(point), rcond=None)[0], -0.7, 0.7)
                loss = np.sum(residuals(point) ** 2)
                better = next((p for p in (point + step, point + step / 3) if np.sum(residuals(p) ** 2) < loss), None)
                if better is None:
                    break
                point = better
        return self._values(point)
