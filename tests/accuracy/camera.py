#!/usr/bin/env python3
"""Measures the camera's motion on warps of real pictures, of which a third moves otherwise, and counts the cuts found.

The pictures are frames of all the shared clips. The error is the greatest at the four corners.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from recordings import follow
from sequences import DATA, Array
from tables import print_table

KINDS = {"Up to 1% of the picture": 0.01, "Up to 10%": 0.1}
MARGIN = 0.13  # Of the source on each side, so that the warp shows no border.
PLACES = 16  # In each clip, where false cuts are looked for.
NOISE = 2  # Grey levels, as a camera's.


def view(source: Array, size: Array, shift: complex, turn: complex) -> Array:
    """The middle of the source, in which a point at p from the centre has moved to shift + turn * p."""
    offset = complex(*(size - 1)) / 2 + shift - turn * complex(*(np.array(source.shape[1::-1]) - 1)) / 2
    warp = np.array([[turn.real, -turn.imag, offset.real], [turn.imag, turn.real, offset.imag]])
    return cv2.warpAffine(source, warp, tuple(size), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def trial(
    source: Array, other: Array, reach: float, random: np.random.Generator
) -> tuple[list[Array], complex, complex]:
    size = (np.array(source.shape[1::-1]) * (1 - 2 * MARGIN)).astype(int)
    shift = complex(*(size * random.uniform(-reach, reach, 2)))
    turn = complex(np.exp(complex(*random.uniform(-0.02, 0.02, 2))))
    sides = (size * [1 / 2, 2 / 3]).astype(int)
    corner = random.uniform(0, size - sides)
    own = random.uniform(0.01, 0.04) * size.max() * np.exp(2j * np.pi * random.random()) + shift
    pictures = [view(source, size, 0, 1), view(source, size, shift, turn)]
    for i, place in enumerate([corner, corner + [own.real, own.imag]]):
        warp = np.hstack([np.eye(2), np.round(place)[:, None]])
        cv2.warpAffine(cv2.resize(other, tuple(sides)), warp, tuple(size), pictures[i], 0, cv2.BORDER_TRANSPARENT)
        pictures[i] = np.clip(pictures[i] + random.normal(0.5, NOISE, pictures[i].shape), 0, 255).astype(np.uint8)
    return pictures, shift, turn


def cameras(pairs: list[list[Array]]) -> Array:
    """The CameraMotion within each pair."""
    return follow([picture for pair in pairs for picture in pair], np.zeros((0, 6)))["camera"][1::2]


def print_errors(sources: list[Array], count: int, random: np.random.Generator) -> None:
    errors: dict[str, list[float]] = {kind: [] for kind in KINDS}
    for source in sources:
        kinds = list(KINDS) * count
        trials = [trial(source, sources[random.integers(len(sources))], KINDS[kind], random) for kind in kinds]
        found = cameras([pictures for pictures, _, _ in trials])
        for kind, (pictures, shift, turn), (x, y, zoom, roll, confidence, _) in zip(kinds, trials, found, strict=True):
            height, width, _ = pictures[0].shape
            corners = np.array([complex(a * width, b * height) / 2 for a in (-1, 1) for b in (-1, 1)])
            error = np.abs(complex(x, y) - shift + (zoom * np.exp(1j * roll) - turn) * corners).max()
            errors[kind].append(error if confidence > 0 else np.nan)
    rows = []
    for kind, each in errors.items():
        told = np.array(each)[~np.isnan(each)]
        counts = [len(each), *np.histogram(told, [0, 0.25, 1, np.inf])[0], len(each) - len(told)]
        rows.append([kind, *map(str, counts), f"{np.median(told):.3f}"])
    print_table(["Jump", "Pairs", "Within 0.25 px", "Within 1 px", "Wrong", "Could not tell", "Median, px"], rows)


def print_cuts(clips: list[list[Array]], random: np.random.Generator) -> None:
    frames = [[cv2.resize(each, (640, 360), interpolation=cv2.INTER_AREA) for each in clip] for clip in clips]
    cuts = [[frames[a][0], frames[b][-1]] for a, b in (random.choice(len(frames), 2, False) for _ in range(100))]
    barred = [[np.pad(each[45:-45], ((45, 45), (0, 0), (0, 0))) for each in pair] for pair in cuts]
    kinds = {
        "Two clips": cuts,
        "Two clips, with black bars": barred,
        "One clip": [clip[i : i + 2] for clip in frames for i in range(0, len(clip) - 1, 2)],
    }
    rows = [[kind, str(len(pairs)), f"{cameras(pairs)[:, 5].sum():.0f}"] for kind, pairs in kinds.items()]
    print_table(["Frames of", "Pairs", "Called a cut"], rows)


def sample(path: Path) -> list[Array]:
    """Pairs of frames that follow each other."""
    video, frames = cv2.VideoCapture(str(path)), []
    for first in np.linspace(0, video.get(cv2.CAP_PROP_FRAME_COUNT) - 3, PLACES):
        video.set(cv2.CAP_PROP_POS_FRAMES, int(first))
        frames += [video.read()[1], video.read()[1]]
    return frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4, help="of each kind on each clip")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    random = np.random.default_rng(args.seed)
    clips = [sample(path) for path in sorted(DATA.glob("tracking*/*/video.mp4"))]
    print_errors([clip[random.integers(len(clip))] for clip in clips], args.trials, random)
    print_cuts(clips, random)


if __name__ == "__main__":
    main()
