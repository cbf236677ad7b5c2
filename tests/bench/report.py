#!/usr/bin/env python3
"""Turns the times of one run of compare.py into a table and a chart."""

import argparse
import csv
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import geometric_mean

Record = dict[str, str]


@dataclass
class Row:
    ours: Record
    others: dict[str, float]
    target: Record | None
    """Its `limit` is a ratio to `peer`'s time, or with no peer a time in microseconds."""

    @property
    def us(self) -> float:
        return float(self.ours["us"])

    @property
    def ratio(self) -> float | None:
        theirs = self.others.get(self.target["peer"]) if self.target else None
        return self.us / theirs if theirs else None

    @property
    def met(self) -> bool:
        return self.target is not None and (self.ratio or self.us) <= float(self.target["limit"])


def join(records: list[Record]) -> list[Row]:
    """The rows that have a target come first, in the order of targets.csv."""
    with Path(__file__).with_name("targets.csv").open() as file:
        targets = {target["row"]: target for target in csv.DictReader(file)}
    ours: dict[str, Record] = {}
    others: dict[str, dict[str, float]] = defaultdict(dict)
    for record in records:
        if record["who"] != "fngfx":
            others[record["row"]][record["who"]] = float(record["us"])
        elif ours.setdefault(record["row"], record) is not record:
            raise SystemExit(f"two of fngfx's rows are named {record['row']!r}")
    return [Row(ours[name], others[name], targets.get(name)) for name in targets | ours if name in ours]


def rate(record: Record) -> str:
    if float(record["tflops"]) > 0:
        return f"{float(record['tflops']):.1f} TFLOP/s"
    return f"{float(record['gb_per_s']):,.0f} GB/s" if float(record["gb_per_s"]) > 0 else ""


def verdict(row: Row) -> str:
    if row.target is None:
        return ""
    peer, limit = row.target["peer"], row.target["limit"]
    if peer and row.ratio is None:
        return f"{peer} was not run"
    return f"{limit} {f'of {peer}' if peer else 'µs'}: {'met' if row.met else '**missed**'}"


def table(rows: list[Row]) -> str:
    """A peer that is faster than fngfx is in bold."""
    lines = ["| Work | fngfx, µs | Others, µs | Ratio | Target | Rate | Note |", "|---|--:|---|--:|---|--:|---|"]
    for row in rows:
        others = [f"**{who} {us:,.1f}**" if us < row.us else f"{who} {us:,.1f}" for who, us in row.others.items()]
        ratio = f"{row.ratio:.2f}" if row.ratio else ""
        cells = [row.ours["row"], f"{row.us:,.1f}", "; ".join(others), ratio, verdict(row), rate(row.ours)]
        lines.append(f"| {' | '.join(cells)} | {row.ours['note']} |")
    compiled = [row.ratio for row in rows if row.ratio and row.target and row.target["peer"] == "torch.compile fp16"]
    if compiled:
        lines += ["", f"Geometric mean of {len(compiled)} ratios to torch.compile: {geometric_mean(compiled):.2f}"]
    return "\n".join(lines)


def chart(rows: list[Row]) -> str:
    """An SVG picture: for each row with a peer and a target, a bar for the ratio and a tick for the target."""
    bars = [(row, row.ratio, row.target) for row in rows if row.ratio and row.target]
    left, unit, top, pitch, longest = 260, 275, 50, 21, 1.75
    bottom = top + pitch * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {bottom + 30}" font-family="sans-serif" '
        'font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="450" y="26" text-anchor="middle" font-size="15">'
        "fngfx's time as a share of the peer's. Shorter is faster; the tick is the target.</text>",
    ]
    for share in (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, longest):
        x = left + unit * share
        parts.append(f'<path d="M{x} {top - 4}V{bottom}" stroke="{"#777" if share == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{share:g}</text>')
    for index, (row, ratio, target) in enumerate(bars):
        y, limit = top + pitch * index, float(target["limit"])
        parts += [
            f'<text x="{left - 8}" y="{y + 12}" text-anchor="end">{escape(target["row"])}</text>',
            f'<rect x="{left}" y="{y}" width="{unit * min(ratio, longest):.1f}" height="15" '
            f'fill="{"#2f7fc1" if row.met else "#d9772b"}"/>',
            f'<text x="{left + unit * longest + 12}" y="{y + 12}">{ratio:.2f} of {escape(target["peer"])}</text>',
        ]
        if limit <= longest:
            parts.append(f'<path d="M{left + unit * limit:.1f} {y - 2}v19" stroke="black" stroke-width="2"/>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, help="written by compare.py --csv")
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    with arguments.csv.open(newline="") as file:
        rows = join(list(csv.DictReader(file)))
    print(table(rows))
    if arguments.chart:
        arguments.chart.write_text(chart(rows))


if __name__ == "__main__":
    main()
