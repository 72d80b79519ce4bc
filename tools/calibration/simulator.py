"""Builds calibration programs and runs them on a chip with some values changed."""

import csv
import functools
import json
import os
import subprocess
import tempfile
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "kernels" / "calibration"

Values = Mapping[str, float]  # by the key in a chip file, such as "gm.miss_cycles"


@dataclass(frozen=True)
class Row:
    """One published figure and its prediction."""

    case: str
    family: str
    measure: str  # the line of the error table that it counts in
    metric: str
    published: float
    predicted: float
    range_key: str = ""

    @property
    def error(self) -> float:
        return self.predicted / self.published - 1


def read_table(name: str) -> list[dict[str, str]]:
    with (KERNELS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@functools.cache
def chip_value(soc: str, key: str) -> float:
    """The value that ships for a part."""
    name: str | None = soc
    while name is not None:
        table = tomllib.loads((ROOT / "models" / "chips" / f"{name}.toml").read_text(encoding="utf-8"))
        value: Any = table
        for word in key.split("."):
            value = value.get(word, {})
        if value != {}:
            return float(value)
        name = table.get("base")
    raise KeyError(f"{soc} has no {key}")


def execute(command: list[Path | str], folder: Path, env: dict[str, str]) -> str:
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


class Simulator:
    def __init__(self, ascsim: Path, folder: Path, check: bool = False) -> None:
        self.ascsim = ascsim
        self.folder = folder
        self.check = check
        self.built: set[Path] = set()

    def build(self, source: Path, arch: str) -> Path:
        program = self.folder / f"{source.stem}-{arch}"
        if program not in self.built:
            # Stripped, so that a run spends no time on finding source lines.
            # No published run that has a run of vector calls was built with fusion.
            options = ["--arch", arch, "--cce-simd-vf-fusion=false", "-s"]
            execute([self.ascsim, "cc", source, *options, "-o", program], self.folder, {})
            self.built.add(program)
        return program

    def run(self, command: list[Path | str], soc: str, values: Values) -> tuple[list[dict[str, Any]], str]:
        """Returns the launches of the report, and what the program printed."""
        lines = [f'base = "{soc}"'] + [f"{key} = {value!r}" for key, value in values.items()]
        options = "--chip chip.toml --out . --trace none --threads 1"
        options += " --strict" if self.check else " --no-check --timing-only"
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            folder = Path(name)
            (folder / "chip.toml").write_text("\n".join(lines), encoding="utf-8")
            printed = execute(command, folder, {"ASCSIM_OPTIONS": options})
            return json.loads((folder / "report.json").read_text(encoding="utf-8"))["launches"], printed
