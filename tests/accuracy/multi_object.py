#!/usr/bin/env python3
"""Scores `fngfx track` on a clip with many objects, beside holding each detection still, and prints a Markdown table.

The true boxes of every Nth frame are the detections, unless a model is given. Rows in state `tracked` are matched with
the true boxes as in CLEAR MOT (Bernardin and Stiefelhagen): a pair of the last frame stays while its overlap lasts.
Switches are also counted with every frame matched afresh, where two close boxes can swap for a frame.
"""

import argparse
import csv
import os
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from boxes import iou

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("FNGFX_TEST_DATA", ROOT.parent / "shared/data"))
MATCH_IOU = 0.5
HOLD_IOU = 0.3  # TrackerDesc::min_iou

Box = tuple[float, ...]
Boxes = dict[int, Box]  # by id
Clip = dict[int, Boxes]  # by frame


@dataclass
class Score:
    true: int = 0
    covered: int = 0
    strays: int = 0
    switches: int = 0
    overlap: float = 0


def match(first: Boxes, second: Boxes, least: float, favoured: dict[int, int]) -> dict[int, int]:
    """Pairs that overlap by `least` or more: the favoured ones, then the others from the best down."""
    candidates = [(favoured.get(i) == j, iou(a, b), i, j) for i, a in first.items() for j, b in second.items()]
    pairs: dict[int, int] = {}
    for _, overlap, i, j in sorted(candidates, reverse=True):
        if overlap >= least and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def score(truth: Clip, found: Clip, keep_pairs: bool) -> Score:
    result = Score()
    pairs: dict[int, int] = {}
    last_id: dict[int, int] = {}
    for frame in range(max(truth) + 1):
        true, boxes = truth.get(frame, {}), found.get(frame, {})
        pairs = match(true, boxes, MATCH_IOU, pairs if keep_pairs else {})
        result.true += len(true)
        result.covered += len(pairs)
        result.strays += len(boxes) - len(pairs)
        result.switches += sum(last_id.get(i, j) != j for i, j in pairs.items())
        result.overlap += sum(iou(true[i], boxes[j]) for i, j in pairs.items())
        last_id |= pairs
    return result


def table_row(name: str, delay: int, truth: Clip, found: Clip) -> str:
    kept, afresh = score(truth, found, keep_pairs=True), score(truth, found, keep_pairs=False)
    return (
        f"| {name} | {delay} | {kept.covered / kept.true:.1%} | {kept.switches} | {afresh.switches} "
        f"| {kept.strays / kept.true:.3f} | {kept.overlap / max(kept.covered, 1):.2f} |"
    )


def read_truth(path: Path) -> Clip:
    clip: Clip = defaultdict(dict)
    for frame, identity, *box in csv.reader(path.read_text().splitlines()):
        clip[int(frame)][int(identity)] = tuple(map(float, box))
    return clip


def hold_still(keyframes: Clip, frames: int, delay: int) -> Clip:
    """Each detection stays until the next keyframe's arrive, and hands its id to the one that overlaps it best."""
    clip: Clip = {}
    held: Boxes = {}
    used_ids = 0
    for frame in range(frames):
        if (detections := keyframes.get(frame - delay)) is not None:
            pairs = match(detections, held, HOLD_IOU, {})
            held = {pairs.get(i, used_ids + n): box for n, (i, box) in enumerate(detections.items())}
            used_ids += len(detections)
        clip[frame] = held
    return clip


def write_detections(path: Path, keyframes: Clip) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["frame", "x", "y", "w", "h", "score", "class"])
        for frame, boxes in keyframes.items():
            writer.writerows([frame, *box, 1, 0] for box in sorted(boxes.values()))


def track(command: list[str], class_id: int) -> Clip:
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    clip: Clip = defaultdict(dict)
    for row in csv.DictReader(output.splitlines()):
        if row["state"] == "tracked" and row["class"] == str(class_id):
            clip[int(row["frame"])][int(row["id"])] = tuple(float(row[key]) for key in "xywh")
    return clip


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    default_clip = DATA / "tracking/multi/PETS09-S2L1-a"
    parser.add_argument("clip", nargs="?", type=Path, default=default_clip, help="has video.mp4 and tracks.txt")
    parser.add_argument("--fngfx", default=str(ROOT / "build/bin/fngfx"))
    parser.add_argument("--method", nargs="+", default=["dcf", "ncc"])
    parser.add_argument("--rules", default="identities")
    parser.add_argument("--delay", nargs="+", type=int, default=[0, 3])
    parser.add_argument("--every", type=int, default=5)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--first", type=int, default=0, help="the first keyframe")
    source.add_argument("--model", help="detect with this; its class 0 is scored")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    truth = read_truth(arguments.clip / "tracks.txt")
    frames = max(truth) + 1
    keyframes = {frame: truth.get(frame, {}) for frame in range(arguments.first, frames, arguments.every)}
    print("| Method | Delay | Covered | Switches | Switches, afresh | Strays a true box | Mean IoU |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        command = [arguments.fngfx, "track", str(arguments.clip / "video.mp4"), "--rules", arguments.rules]
        if arguments.model:
            command += ["--model", arguments.model, "--every", str(arguments.every)]
        else:
            write_detections(Path(folder) / "detections.csv", keyframes)
            command += ["--detections", f"{folder}/detections.csv"]
        for delay in arguments.delay:
            for method in arguments.method:
                found = track([*command, "--method", method, "--delay", str(delay)], 0)
                print(table_row(f"`{method}`", delay, truth, found), flush=True)
            if not arguments.model:
                print(table_row("Held still", delay, truth, hold_still(keyframes, frames, delay)))


if __name__ == "__main__":
    main()
