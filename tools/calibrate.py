#!/usr/bin/python3
"""Prints ascsim's predictions beside the published measurements in kernels/calibration, and plots them.

The exit status is 1 if an error is above its limit in TARGETS.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from calibration import report, scenarios
from calibration.fit import LoopFit, ScenarioFit
from calibration.loops import Loops
from calibration.simulator import ROOT, Simulator, Values


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ascsim", type=Path, default=ROOT / "build/bin/ascsim", help="the program to score")
    parser.add_argument("--plot", type=Path, default=Path("accuracy.svg"), help="where the scatter plot goes")
    parser.add_argument("--quick", action="store_true", help="run reduced problems, and leave no family out")
    parser.add_argument("--fit", action="store_true", help="also print the best values, and each left-out row")
    arguments = parser.parse_args()
    if not arguments.ascsim.is_file():
        parser.error(f"{arguments.ascsim} does not exist: build it with tools/build.sh")
    return arguments


def section(title: str, text: str) -> None:
    print(f"## {title}\n\n{text}", flush=True)


def as_toml(values: Values) -> str:
    return "".join(f"    {key} = {value!r}\n" for key, value in values.items())


def calibrate(arguments: argparse.Namespace, simulator: Simulator) -> int:
    loops = Loops(simulator)
    cases = sorted(scenarios.read_scenarios(), key=lambda case: (case.family, case.arch, case.number))
    predicted = {case.name: scenarios.predict(simulator, case, {}, arguments.quick) for case in cases}
    rows = loops.predict({}) + [row for case in cases for row in scenarios.rows_of(case, predicted[case.name])]
    rows = scenarios.with_common_factor(rows)
    section("Predicted / published", report.every_row(rows))
    section("Errors", report.error_table(rows))
    section("Order within families", report.ordering(rows))
    arguments.plot.write_text(report.scatter_plot(rows), encoding="utf-8")

    loop_fit = LoopFit(loops)
    fits = {
        f"{arch}, {kind} cores": ScenarioFit(
            simulator, [case for case in cases if case.arch == arch and case.on_cube == (kind == "cube")], predicted
        )
        for arch in ("2201", "3510")
        for kind in ("vector", "cube")
    }
    if arguments.fit:
        for arch, fit in fits.items():
            section(f"Fitted values for dav-{arch}", as_toml(fit.fit(None)))
        section("Fitted values for vector functions", as_toml(loop_fit.fit(None)))
    if not arguments.quick:
        with ThreadPoolExecutor() as pool:
            parts = [pool.submit(fit.each_left_out) for fit in fits.values()] + [pool.submit(loop_fit.each_left_out)]
        left_out = [row for part in parts for row in part.result()]
        if arguments.fit:
            section("Predicted / published, with each family left out", report.every_row(left_out))
        section("Errors with each family left out of the fit", report.error_table(left_out))
        section("Order with each family left out of the fit", report.ordering(left_out))
        section("Published over predicted time, with each family left out", report.ranges(left_out))
    return 1 if report.misses_target(rows) else 0


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="ascsim-calibrate-") as folder:
        try:
            return calibrate(arguments, Simulator(arguments.ascsim.resolve(), Path(folder)))
        except (RuntimeError, OSError) as problem:
            print(f"calibrate.py: {problem}", file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main())
