#!/usr/bin/env python3
"""Scores `fngfx track` and the peers of PyPI's `trackers` on the same detections, by TrackEval. Prints Markdown tables.

Only rows that are `tracked` count. A peer has its defaults, and between keyframes its boxes are held.
Needs: pip install onnxruntime opencv-python-headless trackeval==1.3.0 trackers==2.6.1
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from people import OSNET, Clip, find_clips, run_fngfx
from sequences import DATA, Array
from tables import print_table

OURS: dict[str, list[object]] = {
    "identities": [],
    "osnet": ["--reid-model", OSNET],
    "ncc": ["--method", "ncc"],
    "overlap": ["--rules", "overlap"],
}
PEERS = {
    "SORT": "SORTTracker",
    "ByteTrack": "ByteTrackTracker",
    "OC-SORT": "OCSORTTracker",
    "BoT-SORT": "BoTSORTTracker",
}


def run_ours(clip: Clip, detections: Array, options: list[object]) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "detections.csv"
        np.savetxt(path, detections, "%.8g", ",", header="frame,score,x,y,w,h", comments="")
        rows = run_fngfx("track", clip.video, "--detections", path, *options)
    shown = [[row[key] for key in ("frame", "id", *"xywh")] for row in rows if row["state"] == "tracked"]
    return np.array(shown, float).reshape(-1, 6)


def run_peer(clip: Clip, detections: Array, name: str, every: int, phase: int) -> Array:
    import supervision
    import trackers

    tracker, held, rows = getattr(trackers, PEERS[name])(), [], []
    for frame, picture in enumerate(clip.pictures()):
        if frame % every == phase:
            now = detections[detections[:, 0] == frame]
            corners = np.hstack([now[:, 2:4], now[:, 2:4] + now[:, 4:]])
            given = supervision.Detections(corners, confidence=now[:, 1], class_id=np.zeros(len(now), int))
            found = tracker.update(given, picture) if name == "BoT-SORT" else tracker.update(given)
            pairs = zip(found.tracker_id, found.xyxy, strict=True) if len(found) else ()
            held = [[each, *box[:2], *(box[2:] - box[:2])] for each, box in pairs if each >= 0]
        rows += [[frame, *row] for row in held]
    return np.array(rows, float).reshape(-1, 6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clips", type=Path, default=DATA / "tracking-people", help="a folder of them")
    parser.add_argument("--trackers", nargs="+", choices=[*OURS, *PEERS], default=[*OURS, *PEERS])
    parser.add_argument("--detections", choices=["given", "nano"], default="given", help="det.csv, or YOLOX-nano's")
    parser.add_argument("--every", nargs="+", type=int, default=[1, 5])
    parser.add_argument("--phase", type=int, default=0, help="the first keyframe")
    parser.add_argument("--delay", type=int, default=0, help="for fngfx")
    args = parser.parse_args()
    clips = find_clips(args.clips)
    for every in args.every:
        phase, rows = args.phase % every, []
        for name in args.trackers:
            scores = []
            for clip in clips:
                detections = clip.detections(args.detections)
                detections = detections[detections[:, 0] % every == phase]
                if name in PEERS:
                    found = run_peer(clip, detections, name, every, phase)
                else:
                    keyframes = ["--every", every] if phase == 0 else []
                    found = run_ours(clip, detections, [*OURS[name], *keyframes, "--delay", args.delay])
                scores.append(clip.score(found))
            means = [np.mean([score[key] for score in scores]) for key in scores[0]]
            rows.append([name, *(f"{figure:.1f}" for figure in [*means, *(score["HOTA"] for score in scores)])])
        print_table([f"Every {every}", *scores[0], *(clip.name for clip in clips)], rows)


if __name__ == "__main__":
    main()
