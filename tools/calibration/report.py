"""The tables, as Markdown, and the scatter plot, as SVG."""

import itertools
import math
from collections.abc import Iterable, Sequence
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray

from . import scenarios
from .simulator import Row

# The mean and the worst error that each measure should stay within.
TARGETS: dict[str, tuple[float, float]] = {
    "VF loops, not unrolled": (0.04, 0.12),
    "VF loops, unrolled": (0.08, 0.20),
    "VF loops, method unstated": (0.04, 0.12),
    scenarios.TASK: (0.08, 0.25),
    scenarios.CUBE: (0.10, 0.55),
    scenarios.VECTOR: (0.08, 0.35),
    scenarios.SCALAR: (0.35, math.inf),
    scenarios.PIPES: (0.25, math.inf),
    scenarios.EXTRA: (0.20, math.inf),
    scenarios.FIRST: (math.inf, math.inf),
    scenarios.RATIOS: (math.inf, math.inf),
}
COLOURS = "#0072b2 #56b4e9 #009e73 #d55e00 #b2182b #cc79a7 #8c564b #e69f00 #7b3294 #000000 #777777".split()
CLEARLY_DIFFERENT = 1.10
SHORT_US = 11


def table(head: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in [head, ["---"] * len(head), *lines])


def figure(value: float) -> str:
    return "not predicted" if math.isnan(value) else f"{value:.0f}" if value >= 1000 else f"{value:.4g}"


def every_row(rows: list[Row]) -> str:
    """A case to a line: predicted, published and the error."""

    def cell(row: Row) -> str:
        return f"{figure(row.predicted)} / {figure(row.published)}" + (f" ({row.error:+.0%})" if row.measure else "")

    tables = []
    for _, group in itertools.groupby(rows, lambda row: row.case.split("/")[0] if "/" in row.case else ""):
        cells = {(row.case, row.metric): cell(row) for row in group}
        cases, metrics = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        tables.append(
            table(["Case", *metrics], ([case, *(cells.get((case, m), "") for m in metrics)] for case in cases))
        )
    return "\n".join(tables)


def errors(rows: list[Row], measure: str) -> NDArray[np.float64]:
    return np.abs([row.error for row in rows if row.measure == measure])


def misses_target(rows: list[Row]) -> list[str]:
    found = {measure: errors(rows, measure) for measure in TARGETS}
    return [m for m, e in found.items() if e.size and (e.mean() > TARGETS[m][0] or e.max() > TARGETS[m][1])]


def error_table(rows: list[Row]) -> str:
    groups: dict[str, list[Row]] = {}
    for measure in TARGETS:
        groups[measure] = [row for row in rows if row.measure == measure]
        if measure == scenarios.TASK:
            groups[f"{measure} under {SHORT_US} µs"] = [row for row in groups[measure] if row.published < SHORT_US]
    groups[f"{scenarios.TASK}, with those first launches"] = groups[scenarios.TASK] + groups[scenarios.FIRST]
    lines = []
    for title, group in groups.items():
        if group:
            found, worst = np.abs([row.error for row in group]), max(group, key=lambda row: abs(row.error))
            summary = [f"{found.mean():.1%}", f"{np.median(found):.1%}", f"{found.max():.1%}"]
            lines.append([title, found.size, *summary, f"{worst.case} {worst.metric}"])
    return table(["Measure", "Rows", "Mean", "Median", "Worst", "Worst row"], lines)


def ranges(rows: list[Row]) -> str:
    """For the `range` table of the chip files: the ratios between which nine in ten launches of each kind lie."""
    lines = []
    for key in sorted({row.range_key for row in rows} - {""}):
        ratios = [row.published / row.predicted for row in rows if row.range_key == key]
        low, high = np.quantile(ratios, [0.05, 0.95])
        lines.append([f"`{key}`", len(ratios), f"{min(low, 1):.2f}", f"{max(high, 1):.2f}"])
    return table(["Kind of launch", "Rows", "Least", "Greatest"], lines)


def clear_pairs(rows: list[Row]) -> list[tuple[Row, Row]]:
    """Variants of one family whose published times differ by more than 10%, the faster first."""
    timed = [
        row
        for row in rows
        if row.measure not in (scenarios.SCALAR, scenarios.PIPES, scenarios.EXTRA, scenarios.FIRST, scenarios.UNSCORED)
    ]
    return [
        (a, b)
        for a, b in itertools.permutations(timed, 2)
        if (a.family, a.metric) == (b.family, b.metric) and b.published > CLEARLY_DIFFERENT * a.published
    ]


def out_of_order(rows: list[Row]) -> list[tuple[Row, Row]]:
    return [(a, b) for a, b in clear_pairs(rows) if a.predicted >= b.predicted]


def ordering(rows: list[Row]) -> str:
    def share(on_cube: bool) -> str:
        some = [row for row in rows if (row.measure == scenarios.CUBE) == on_cube]
        return f"{len(clear_pairs(some)) - len(out_of_order(some))} of {len(clear_pairs(some))}"

    return (
        f"Of the pairs that differ by more than 10%, {share(False)} come out in the published order\n"
        f"for vector kernels, and {share(True)} for cube and mixed ones.\n"
    ) + "".join(
        f"- {a.case} beats {b.case} ({a.metric}): predicted {figure(a.predicted)} and {figure(b.predicted)}\n"
        for a, b in out_of_order(rows)
    )


def scatter_plot(rows: list[Row]) -> str:
    """Predicted against published, on logarithmic axes."""
    rows = [row for row in rows if row.measure and row.measure != scenarios.RATIOS]
    logs = np.log10([[row.published, row.predicted] for row in rows])
    low, high = math.floor(logs.min()), math.ceil(logs.max())
    margin, side = 70, 560

    def place(x: float, y: float) -> tuple[str, str]:
        return f"{margin + (x - low) / (high - low) * side:.1f}", f"{20 + (high - y) / (high - low) * side:.1f}"

    def line(start: tuple[str, str], end: tuple[str, str], style: str) -> str:
        return f'<path d="M{" ".join(start)}L{" ".join(end)}" {style}/>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for power in range(low, high + 1):
        parts.append(line(place(power, low), place(power, high), 'stroke="#e4e4e4"'))
        parts.append(line(place(low, power), place(high, power), 'stroke="#e4e4e4"'))
        x, y = place(power, power)
        parts.append(f'<text x="{x}" y="{side + 38}" text-anchor="middle">1e{power}</text>')
        parts.append(f'<text x="{margin - 8}" y="{y}" dy="4" text-anchor="end">1e{power}</text>')
    parts.append(line(place(low, low), place(high, high), 'stroke="#444"'))
    for shift in (math.log10(1.2), math.log10(0.8)):
        parts.append(line(place(low, low + shift), place(high, high + shift), 'stroke="#999" stroke-dasharray="3"'))
    colours = dict(zip(TARGETS, COLOURS, strict=True))
    for row, (x, y) in reversed(list(zip(rows, (place(*point) for point in logs), strict=True))):
        title = escape(f"{row.case} {row.metric}: {row.error:+.1%}")
        style = f'r="3.5" fill="{colours[row.measure]}" opacity=".75"'
        parts.append(f'<circle cx="{x}" cy="{y}" {style}><title>{title}</title></circle>')
    for i, measure in enumerate(m for m in TARGETS if any(row.measure == m for row in rows)):
        parts.append(f'<circle cx="{margin + 20}" cy="{40 + 20 * i}" r="5" fill="{colours[measure]}"/>')
        parts.append(f'<text x="{margin + 32}" y="{44 + 20 * i}">{escape(measure)}</text>')
    middle = side // 2
    caption = "Published (cycles, microseconds or counter ticks); the dashes mark 20%"
    parts.append(f'<text x="{margin + middle}" y="{side + 62}" text-anchor="middle">{caption}</text>')
    parts.append(f'<text transform="translate(20 {20 + middle}) rotate(-90)" text-anchor="middle">Predicted</text>')
    size = f'width="{side + margin + 30}" height="{side + 80}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )
