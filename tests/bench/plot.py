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

WIDTH, LEFT, RIGHT, TOP, ROW = 860, 340, 770, 74, 28
OURS, PEER, INK, FAINT = "#0b6bcb", "#c2571a", "#1f2328", "#d8dee4"


class Pair(NamedTuple):
    label: str
    ours_ms: float
    peer_ms: float


def pairs(report: dict[str, Any]) -> Iterator[Pair]:
    for benchmark in report["benchmarks"]:
        ms = {(run["engine"], run["size"]): run["ms"] for run in benchmark["runs"]}
        for engine, size in ms:
            if engine == "Bullet":
                label = f"{benchmark['title']}: {size:,}"
                yield Pair(label, ms["Tripline", size], ms[engine, size])


def text(x: float, y: float, words: str, anchor: str = "middle", fill: str = INK,
         weight: str = "normal") -> str:
    return (f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{fill}" '
            f'font-weight="{weight}">{escape(words)}</text>')


def line(x1: float, y1: float, x2: float, y2: float, width: int) -> str:
    return (f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="{FAINT}" '
            f'stroke-width="{width}"/>')


def dot(x: float, y: float, fill: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="{fill}"/>'


def draw(rows: list[Pair]) -> Iterator[str]:
    """Dots rather than bars, because the scale is logarithmic and has no zero."""
    powers = [math.log10(ms) for row in rows for ms in (row.ours_ms, row.peer_ms)]
    low, high = min(powers) - 0.6, max(powers) + 0.5  # room for the numbers
    bottom = TOP + ROW * (len(rows) - 0.5)

    def x(ms: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(ms) - low) / (high - low)

    yield (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 34:.0f}" '
           'font-family="sans-serif" font-size="12">')
    yield f'<rect width="{WIDTH}" height="{bottom + 34:.0f}" fill="white"/>'
    yield text(16, 20, "Milliseconds a tick on one thread; less is better", "start", weight="bold")
    for offset, name, colour in ((0, "Tripline", OURS), (90, "Bullet", PEER)):
        yield dot(LEFT + offset, 44, colour) + text(LEFT + offset + 10, 44, name, "start", colour)
    yield text(WIDTH - 16, 44, "times as fast", "end")
    for power in range(math.ceil(low), math.floor(high) + 1):
        yield line(x(10**power), TOP - ROW / 2, x(10**power), bottom, 1)
        yield text(x(10**power), bottom + 14, f"{10**power:g} ms")

    for index, row in enumerate(rows):
        y = TOP + ROW * index
        yield text(16, y, row.label, "start")
        yield line(x(row.ours_ms), y, x(row.peer_ms), y, 3)
        (less, first), (more, second) = sorted([(row.ours_ms, OURS), (row.peer_ms, PEER)])
        yield dot(x(less), y, first) + text(x(less) - 9, y, f"{less:.3g}", "end", first)
        yield dot(x(more), y, second) + text(x(more) + 9, y, f"{more:.3g}", "start", second)
        yield text(WIDTH - 16, y, f"{row.peer_ms / row.ours_ms:.1f}", "end", weight="bold")
    yield "</svg>"


def main() -> None:
    rows = list(pairs(json.load(sys.stdin)))
    if not rows:
        sys.exit("plot.py: none of these benchmarks ran beside Bullet")
    print("\n".join(draw(rows)))


if __name__ == "__main__":
    main()
