"""Runs the scenarios of kernels.csv, at full size or reduced, and sets the results beside the published ones."""

import math
from dataclasses import dataclass, replace
from typing import Any

from .simulator import KERNELS, Row, Simulator, Values, chip_value, read_table

TASK = "Task duration"
VECTOR = "Vector-pipe time"
SCALAR = "Scalar pipe time"
PIPES = "MTE pipe time"
EXTRA = "What a first launch adds, on one core"
FIRST = "A process's first launch, on 12 to 20 cores"
RATIOS = "Bank conflicts on dav-3510, as ratios"
CUBE = "Task duration, cube and mixed kernels"
UNSCORED = ""

CUBE_FAMILIES = ("matmul_basic", "gm_to_l1", "cube_pipe", "handoff")

BASE_PARTS = {"2201": "Ascend910B1", "3510": "Ascend950PR_9589"}

# A reduced run launches this share of the cores, on a chip whose shared resources are cut to match.
CORE_SHARE = 8
SHARED_RATES = ("gm.gigabytes_per_second", "gm.write_gigabytes_per_second", "gm.l2_gigabytes_per_second")
MATRIX_BYTES = 8192 * 8192 * 2  # of each operand of the add family
# A pipe that is busy for less than this share of a run has done no work that the kernel asked for.
IDLE = 1e-6


@dataclass(frozen=True)
class Scenario:
    family: str
    arch: str
    number: int
    published: dict[str, float]  # by metric

    @property
    def name(self) -> str:
        return f"{self.family}/{self.arch}/{self.number}"

    @property
    def soc(self) -> str:
        # Those that their sources do not name are told by their clocks and cores.
        parts = {"bank_conflict_ub": "Ascend910B2", "small": "Ascend910B4"}
        parts |= dict.fromkeys(("one_pipe", "cube_pipe", "handoff"), "Ascend910B3")
        return parts.get(self.group, BASE_PARTS[self.arch])

    @property
    def group(self) -> str:
        """What is left out together: the small families come from one machine, and differ little."""
        return "small" if self.family.startswith("small_") else self.family

    @property
    def times_calls(self) -> bool:
        return self.family in ("bank_conflict_ub", "bank_conflict_3510")

    @property
    def on_cube(self) -> bool:
        return self.family in CUBE_FAMILIES

    @property
    def cores(self) -> int:
        if self.on_cube:
            is_alone = self.family == "handoff" or (self.family == "cube_pipe" and self.number < 5)
            return 1 if is_alone else int(chip_value(self.soc, "cores")) // 2
        if self.group in ("small", "empty"):
            return 20 if self.group == "small" else self.number
        alone = self.times_calls or self.family in ("one_pipe", "softmax") or (self.family == "add" and self.number < 2)
        return 1 if alone else int(chip_value(self.soc, "cores"))

    def sizes(self) -> tuple[int, int, int]:
        """Rows or calls: as published, for a full run and for a reduced one. The slowest are never run whole."""
        match self.group, self.number:
            case "matmul_basic", _:
                return (8192,) * 3
            case "gm_to_l1", 6 | 7:
                return (256 * self.cores,) * 3
            case "gm_to_l1", _:
                return 12288, 12288, 64 * self.cores
            case "cube_pipe", 1:
                return (960,) * 3
            case "cube_pipe", _:
                return 1280, 1280, 320
            case "handoff", tiles:
                return (tiles,) * 3
            case "add", 0:
                return 8192, 32, 4
            case "add", 1:
                return 8192, 8192, 256
            case "add", _:
                return 8192, 8192, 64 * self.cores
            case (("gelu" | "gelu_eltwise" | "floor_mod"), _):
                return 8192, 8192, 2048
            case "small", batch:
                return (12 * batch,) * 3
            case "one_pipe", 5:
                return (1_000_000,) * 3
            case "one_pipe", 6:
                return 5120, 5120, 320
            case "one_pipe", _:
                return (10_000,) * 3
            case "bank_conflict_nd2nz", _:
                return 8192, 8192, 3 * 144 * self.cores // 8
            case "data_copy", 7 | 8:
                return (128 * self.cores,) * 3
            case "data_copy", 1:
                return 12288, 12288, 16 * self.cores
            case "data_copy", _:
                return 12288, 12288, 64 * self.cores
            case "bank_conflict_3510", 8:
                return 1000, 10, 1
            case _:
                return 1000, 1000, 250


def read_scenarios() -> list[Scenario]:
    scenarios = []
    for case in read_table("kernels.csv"):
        family, arch, number = case["id"].split("/")
        published = {key.split(" (")[0]: float(value) for key, value in case.items() if " (" in key and value}
        # Some rows give the time of MTE2 only as a rate, in TB/s.
        for rate, matrices in (("read_bytes_per_mte2_time", 2), ("read_plus_write_bytes_per_mte2_time", 3)):
            if rate in published:
                published["aiv_mte2_time"] = matrices * MATRIX_BYTES / published.pop(rate) / 1e6
        scenarios.append(Scenario(family, arch, int(number), published))
    return scenarios


def metrics_of(launch: dict[str, Any], mhz: float, scale: float = 1) -> dict[str, float]:
    """A launch of report.json, in the terms of the vendor's profiler."""
    core_time = launch["cycles"] / mhz
    pipes = {"vec": "V", "scalar": "S", "mte2": "MTE2", "mte3": "MTE3"}
    hits, misses = launch["l2"]["hit_bytes"], launch["l2"]["miss_bytes"]
    return {f"aiv_{name}_time": launch["pipes"][pipe]["busy_cycles"] / mhz * scale for name, pipe in pipes.items()} | {
        "task_duration": launch["task_duration_us"] + core_time * (scale - 1),
        "aiv_time": core_time * scale,
        "aiv_vec_cycles": launch["pipes"]["V"]["busy_cycles"],
        "l2_read_hit_rate": 100 * hits / max(hits + misses, 1),
    }


def predict(simulator: Simulator, scenario: Scenario, values: Values, reduced: bool) -> dict[str, float]:
    published_size, full_size, reduced_size = scenario.sizes()
    size = reduced_size if reduced else full_size
    is_cut = reduced and scenario.cores > 1 and scenario.group not in ("small", "empty") and not scenario.on_cube
    share = CORE_SHARE if is_cut else 1
    scale = published_size / size
    chip = dict(values)
    for key in SHARED_RATES:
        # `values` are those of the architecture's first part.
        base = chip_value(BASE_PARTS[scenario.arch], key)
        chip[key] = chip_value(scenario.soc, key) * values.get(key, base) / base / share
    chip["gm.same_line_slots"] = int(chip_value(scenario.soc, "gm.same_line_slots")) // share
    chip["gm.l2_mib"] = chip_value(scenario.soc, "gm.l2_mib") / share / scale
    chip["launch_us_per_core"] = share * values.get(
        "launch_us_per_core", chip_value(scenario.soc, "launch_us_per_core")
    )
    if scale != 1 and not scenario.times_calls:
        # What a launch pays once must not be scaled up with its work.
        for key in ("cold.entry_cycles", "cold.translation_cycles", "cold.call_cycles", "scalar.start_cycles"):
            chip[key] = max(round(values.get(key, chip_value(scenario.soc, key)) / scale), 1)

    program = simulator.build(KERNELS / f"{'cube_' * scenario.on_cube}scenarios.asc", f"dav-{scenario.arch}")
    options = {"family": scenario.family, "scenario": scenario.number, "size": size}
    options |= {"cores": scenario.cores, "launched": scenario.cores // share, "fill": int(simulator.check)}
    launches, printed = simulator.run([program, *(f"--{k}={v}" for k, v in options.items())], scenario.soc, chip)
    if scenario.times_calls:
        return {"system_counter_delta": int(printed) * scale}
    if scenario.on_cube:
        core_time = launches[-1]["cycles"] / chip_value(scenario.soc, "clock_mhz")
        return {"task_duration": launches[-1]["task_duration_us"] + core_time * (scale - 1)}
    first, last = (metrics_of(launches[end], chip_value(scenario.soc, "clock_mhz"), scale) for end in (0, -1))
    critical = {pipe: times["critical_cycles"] for pipe, times in launches[-1]["pipes"].items()}
    return last | {
        "aiv_total_cycles": launches[-1]["cycles"] * scale * scenario.cores,
        "first_task_duration": first["task_duration"],
        "first_launch_extra": first["task_duration"] - last["task_duration"],
        "repeated": len(launches) > 1,
        "bound_by_transfers": 2 * (critical["MTE2"] + critical["MTE3"]) > launches[-1]["cycles"],
    }


def measure_of(scenario: Scenario, metric: str) -> str:
    if scenario.on_cube:
        return CUBE
    if metric == "system_counter_delta":
        return VECTOR if scenario.family == "bank_conflict_ub" else RATIOS
    if metric == "aiv_vec_time":
        return VECTOR if scenario.published[metric] > IDLE * scenario.published["task_duration"] else UNSCORED
    return {
        "task_duration": TASK,
        "aiv_vec_cycles": VECTOR,
        "aiv_scalar_time": SCALAR,
        "aiv_mte2_time": PIPES,
        "aiv_mte3_time": PIPES,
        "first_launch_extra": EXTRA,
        "first_task_duration": FIRST,
    }.get(metric, UNSCORED)


def range_of(scenario: Scenario, metric: str, predicted: dict[str, float]) -> str:
    """The key of the chip file's `range` table that ascsim would use for this launch, if it is a launch's time."""
    if measure_of(scenario, metric) not in (TASK, FIRST):
        return ""
    if predicted[metric] < chip_value(scenario.soc, "range.short_us"):
        return "short_warm" if metric == "task_duration" and predicted.get("repeated") else "short_cold"
    return "long_transfers" if predicted.get("bound_by_transfers") else "long_work"


def rows_of(scenario: Scenario, predicted: dict[str, float]) -> list[Row]:
    """A figure that the simulator does not report is predicted as NaN."""
    family = f"{scenario.family}/{scenario.arch}"
    return [
        Row(
            scenario.name,
            family,
            measure_of(scenario, metric),
            metric,
            value,
            predicted.get(metric, math.nan),
            range_of(scenario, metric, predicted),
        )
        for metric, value in scenario.published.items()
    ]


def with_common_factor(rows: list[Row]) -> list[Row]:
    """The unit of the rows that count only as ratios is unknown, so they get the one factor that suits them all."""
    logs = [math.log(row.published / row.predicted) for row in rows if row.measure == RATIOS]
    factor = math.exp(sum(logs) / max(len(logs), 1))
    return [replace(row, predicted=row.predicted * factor) if row.measure == RATIOS else row for row in rows]
