#!/usr/bin/env python3
"""Runs fngfx-bench and its peers one after another on one card, and prints a Markdown table of ratios."""

import argparse
import csv
import importlib
import io
import pkgutil
import subprocess
import sys
import traceback
from pathlib import Path

import peers
import report
from report import Record

HERE = Path(__file__).resolve().parent
COLUMNS = ["row", "who", "us", "cpu_us", "tflops", "gb_per_s", "note"]
LONG_GROUPS = {"networks"}


def run_ours(bench: Path, groups: list[str], records: list[Record]) -> bool:
    done = subprocess.run([bench.resolve(), *groups], stdout=subprocess.PIPE, text=True, check=False)
    records += csv.DictReader(io.StringIO(done.stdout))
    return done.returncode == 0


def run_peers(groups: list[str], step: str, records: list[Record]) -> bool:
    """Calls the function `step` of each peer that has it. One that fails is reported, and the others still run."""
    succeeded = True
    for module in pkgutil.iter_modules(peers.__path__):
        by_default = not module.name.startswith("_") and module.name not in LONG_GROUPS
        if not (module.name in groups if groups else by_default):
            continue
        try:
            for peer in getattr(importlib.import_module(f"peers.{module.name}"), step, list)() or []:
                records.append({"row": peer.row, "who": peer.who, "us": f"{peer.us:.2f}"})
        except Exception:
            traceback.print_exc()
            succeeded = False
    return succeeded


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="groups of fngfx-bench; by default all but the long ones")
    parser.add_argument("--bench", type=Path, default=HERE.parents[1] / "build/bin/fngfx-bench")
    parser.add_argument("--csv", type=Path, help="also write every time to this file, which report.py reads")
    arguments = parser.parse_args()

    records: list[Record] = []
    succeeded = [
        run_peers(arguments.groups, "prepare", records),
        run_ours(arguments.bench, arguments.groups, records),
        run_peers(arguments.groups, "measure", records),
    ]
    if arguments.csv:
        with arguments.csv.open("w", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            writer.writerows(records)
    print(report.table(report.join(records)))
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())
