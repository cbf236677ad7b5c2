#!/usr/bin/env python3
"""Scores the tracker on each set of single-object sequences, beside the peers, and prints Markdown tables.

One pass from the first true box; a lost track keeps its last box, and frames that hide the object do not count.
"""

import argparse
import csv
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from sequences import DATA, ROOT, SETS, TRACKER_MODEL, Pass, Sequence, find_sequences
from tables import print_table

PEERS = {"csrt": "CSRT", "nanotrack_v3": "NanoTrack v3", "fear_xs": "FEAR-XS"}
SCORE_BANDS = [0.0, 0.3, 0.5, 0.7, 0.9, 1.0]


def follow(program: Path, sequence: Sequence, method: str, backwards: bool) -> Pass:
    order = slice(None, None, -1 if backwards else 1)
    truth, pictures = sequence.truth[order], list(sequence.pictures())[order]
    height, width, _ = pictures[0].shape
    options = [f"--size={width},{height}", f"--box={','.join(map(str, truth[0]))}", f"--method={method}"]
    if method == "siamese":
        options.append(f"--tracker-model={TRACKER_MODEL}")
    with tempfile.TemporaryFile() as raw:
        raw.writelines(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) for picture in pictures)
        raw.seek(0)
        output = subprocess.check_output([program, *options], stdin=raw, text=True)
    rows = np.loadtxt(output.splitlines(), delimiter=",", skiprows=1)
    rows[:, 4] *= 1 - rows[:, 5]
    return Pass.of(rows[:, :5], truth)


def print_aucs(title: str, names: list[str], columns: dict[str, list[float]]) -> None:
    rows = [[name, *(f"{column[i]:.3f}" for column in columns.values())] for i, name in enumerate(names)]
    print_table([title, *columns], [*rows, ["**Mean**", *(f"**{np.mean(c):.3f}**" for c in columns.values())]])


def print_score_bands(method: str, passes: list[Pass]) -> None:
    whole = Pass(np.hstack([each.overlaps[1:] for each in passes]), np.hstack([each.scores[1:] for each in passes]))
    rows = []
    for low, high in pairwise(SCORE_BANDS):
        overlaps = whole.overlaps[(low <= whole.scores) & ((whole.scores < high) | (high == 1))]
        if len(overlaps):
            shares = [f"{overlaps.mean():.2f}", f"{(overlaps > 0.5).mean():.0%}"]
            rows.append([f"{low:g} to {high:g}", str(len(overlaps)), *shares])
    print_table([f"Score of `{method}`", "Frames", "Mean overlap", "Overlap above 0.5"], rows)
    print(f"Score over 0.5 with an overlap under 0.1: {whole.sure_of_nothing().mean():.1%} of frames\n")


def peer_aucs(names: list[str]) -> dict[str, list[float]]:
    """The varied set's table has a row for the sequences of both, but leaves some figures to the other's."""
    with (DATA / "tracking/peers.csv").open() as file:
        known = {(row["tracker"], row["sequence"]): row["auc"] for row in csv.DictReader(file)}
    with (DATA / "tracking-varied/peers.csv").open() as file:
        known |= {(peer, row["sequence"]): row[peer] for row in csv.DictReader(file) for peer in PEERS if row[peer]}
    return {title: [float(known.get((peer, name), "nan")) for name in names] for peer, title in PEERS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", nargs="*", help="names; all by default")
    parser.add_argument("--method", choices=["dcf", "siamese", "ncc"], action="append", help="dcf and ncc by default")
    parser.add_argument("--backwards", action="store_true", help="play from the last frame, for a second opinion")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fngfx-follow")
    parser.add_argument("--jobs", type=int, default=2, help="sequences at a time")
    args = parser.parse_args()
    sequences = find_sequences(args.sequences)

    for title in SETS:
        chosen = [sequence for sequence in sequences if sequence.set == title]
        if not chosen:
            continue
        with ThreadPoolExecutor(args.jobs) as pool:
            jobs = {
                method: [pool.submit(follow, args.program.resolve(), each, method, args.backwards) for each in chosen]
                for method in args.method or ["dcf", "ncc"]
            }
        results = {method: [job.result() for job in each] for method, each in jobs.items()}
        names = [sequence.name for sequence in chosen]
        ours = {f"`{method}`": [played.auc() for played in passes] for method, passes in results.items()}
        print_aucs(title, names, ours if args.backwards else ours | peer_aucs(names))
        for method, passes in results.items():
            print_score_bands(method, passes)


if __name__ == "__main__":
    main()
