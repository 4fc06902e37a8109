#!/usr/bin/env python3
"""Draws the benchmarks that have Bullet beside them.

    ./dev bench --json | tests/bench/plot.py > docs/performance.svg
"""
import json
import math
import sys
from collections.abc import Iterator
from html import escape
from typing import Any, NamedTuple

WIDTH, LEFT, RIGHT, TOP, ROW, COLUMN = 900, 270, 600, 74, 26, 66
INK, FAINT = "#1f2328", "#d8dee4"
COLOURS = {"Tripline": "#0b6bcb", "Bullet": "#c2571a", "grid": "#57606a"}


class Row(NamedTuple):
    label: str
    ms: dict[str, float]  # by engine


def rows_of(report: dict[str, Any]) -> Iterator[Row]:
    """One row for each scene and size. Of two benchmarks that have it, the first is drawn."""
    labels = set()
    for benchmark in report["benchmarks"]:
        scenes: dict[str, dict[str, float]] = {}
        for run in benchmark["runs"]:
            scenes.setdefault(f"{run['scene']}, {run['size']:,}", {})[run["engine"]] = run["ms"]
        for label, ms in scenes.items():
            if "server" in ms:
                label, ms["Tripline"] = f"{label}, the whole server", ms.pop("server")
            if "Tripline" in ms and "Bullet" in ms and label not in labels:
                labels.add(label)
                yield Row(label, ms)


def text(x: float, y: float, words: str, anchor: str = "middle", fill: str = INK,
         weight: str = "normal") -> str:
    return (f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{fill}" '
            f'font-weight="{weight}">{escape(words)}</text>')


def line(x1: float, y1: float, x2: float, y2: float, width: int) -> str:
    return (f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="{FAINT}" '
            f'stroke-width="{width}"/>')


def dot(x: float, y: float, fill: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="{fill}"/>'


def digits(value: float, count: int) -> str:
    return f"{value:.{max(0, count - 1 - math.floor(math.log10(value)))}f}"


def draw(rows: list[Row]) -> Iterator[str]:
    """Dots rather than bars, because the scale is logarithmic and has no zero."""
    powers = [math.log10(ms) for row in rows for ms in row.ms.values()]
    low, high = min(powers) - 0.1, max(powers) + 0.1
    bottom = TOP + ROW * (len(rows) - 0.5)
    columns = {engine: RIGHT + COLUMN * (index + 1) for index, engine in enumerate(COLOURS)}

    def x(ms: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(ms) - low) / (high - low)

    yield (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 34:.0f}" '
           'font-family="sans-serif" font-size="12">')
    yield f'<rect width="{WIDTH}" height="{bottom + 34:.0f}" fill="white"/>'
    yield text(16, 20, "Milliseconds a tick on one thread; less is better", "start", weight="bold")
    yield text(16, 48, "scene, players", "start")
    for index, (engine, colour) in enumerate(COLOURS.items()):
        yield dot(LEFT + 90 * index, 48, colour)
        yield text(LEFT + 90 * index + 10, 48, engine, "start", colour)
        yield text(columns[engine], 48, engine, "end", colour)
    yield text(WIDTH - 16, 34, "our speed", "end") + text(WIDTH - 16, 48, "over Bullet's", "end")
    for power in range(math.ceil(low), math.floor(high) + 1):
        yield line(x(10**power), TOP - ROW / 2, x(10**power), bottom, 1)
        yield text(x(10**power), bottom + 14, f"{10**power:g} ms")

    for index, (label, times) in enumerate(rows):
        y = TOP + ROW * index
        yield text(16, y, label, "start")
        yield line(x(min(times.values())), y, x(max(times.values())), y, 3)
        for engine, ms in times.items():
            yield dot(x(ms), y, COLOURS[engine])
            yield text(columns[engine], y, digits(ms, 3), "end", COLOURS[engine])
        ratio = times["Bullet"] / times["Tripline"]
        yield text(WIDTH - 16, y, f"{digits(ratio, 2)}×", "end", weight="bold")
    yield "</svg>"


def main() -> None:
    rows = list(rows_of(json.load(sys.stdin)))
    if not rows:
        sys.exit("plot.py: none of these benchmarks ran beside Bullet")
    print("\n".join(draw(rows)))


if __name__ == "__main__":
    main()
