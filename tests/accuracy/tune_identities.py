#!/usr/bin/env python3
"""Tunes the constants of tuned_identities.csv by an evolution strategy, and prints Markdown tables. Needs no GPU.

Each clip is recorded once, into build/people, and then replayed. So that no single event is fitted, each generation
plays every clip with other rates and phases of keyframes and sources of detections, at times with OSNet. The smaller
clips are also scored backwards, as they were never played. With --folds each clip is scored with constants that were
learned from the others.
Needs what identities.py does.
"""

import argparse
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from people import Clip, find_clips
from recordings import MANY, Recording, set_constants
from sequences import DATA, ROOT, Array
from tables import print_table
from trials import Method
from tune import Search, Space

RULES = Method(ROOT / "shaders/vision/identities/settings.glsl", ROOT / "tests/accuracy/tuned_identities.csv", [])
TRUE_BOXES = DATA / "tracking/multi"  # The clips that multi_object.py scores, which are also played with those.
LATE = 3  # Frames.
SCORED = [("given", 1, False), ("given", 1, True), ("given", 5, False), ("nano", 1, False), ("nano", 5, False)]


@cache
def recording(folder: Path, source: str, backwards: bool) -> Recording:
    return Recording(Clip(folder), source, backwards)


@dataclass
class Play:
    recording: Recording
    every: int
    phase: int
    osnet: bool
    delay: int = 0

    def merits(self, space: Space, rows: Array) -> Array:
        """The HOTA with each row of constants."""
        merits = []
        for row in rows:
            set_constants({f"k_{name}": value for name, value in zip(space.names, row, strict=True)})
            merits.append(self.recording.replay(self.every, self.phase, self.osnet, self.delay))
        return np.array(merits)


def random_play(clip: Clip, every: int, random: np.random.Generator) -> Play:
    source = str(random.choice(["given"] * 3 + ["nano"] * 2))
    played = recording(clip.folder, source, False)
    return Play(played, every, int(random.choice(played.phases(every))), source == "given" and random.random() < 0.4)


def generation(clips: list[Clip], space: Space, search: Search, pairs: int, random: np.random.Generator) -> float:
    """Opposite steps get the same plays, and only their difference counts, so that a play's luck cancels."""
    steps, gains, total = random.normal(size=(pairs, len(space.names))), np.zeros(pairs), []
    for i, step in enumerate(steps):
        rows = space.constants(search.centre + np.array([step, -step]))
        for clip in search.learns_from:
            rates = [int(random.choice(each)) for each in ([1, 1, 2], [3, 5, 5])]
            plays = [random_play(clips[clip], every, random) for every in rates]
            if (TRUE_BOXES / clips[clip].name).exists():
                exact = recording(clips[clip].folder, "true", False)
                plays += [Play(exact, 5, int(random.integers(5)), False, delay) for delay in (0, LATE)]
            for play in plays:
                forth, back = play.merits(space, rows)
                gains[i] += forth - back
                total += [forth, back]
    search.advance(np.vstack([steps, -steps]), np.concatenate([gains, -gains]))
    return float(np.mean(total))


def score(clip: Clip, space: Space, rows: Array, backwards: bool = False) -> Array:
    """For each of SCORED, or backwards of those with the given detections, and each row of constants: the mean HOTA."""
    means = []
    for source, every, osnet in SCORED[: 3 if backwards else None]:
        played = recording(clip.folder, source, backwards)
        means.append(np.mean([Play(played, every, at, osnet).merits(space, rows) for at in played.phases(every)], 0))
    return np.array(means)


def write_settings(names: list[str], values: list[float]) -> None:
    text = RULES.settings.read_text()
    for name, value in zip(names, values, strict=True):
        text = re.sub(rf"TUNED\(k_{name}, [^)]+\)", f"TUNED(k_{name}, {value})", text)
    RULES.settings.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--generations", type=int, default=24)
    parser.add_argument("--pairs", type=int, default=40, help="of opposite steps, in a generation")
    parser.add_argument("--seed", type=int, default=1)
    result = parser.add_mutually_exclusive_group()
    result.add_argument("--folds", action="store_true", help="leave out each clip in turn")
    result.add_argument("--write", action="store_true", help="put the result into settings.glsl")
    args = parser.parse_args()
    clips, space, random = find_clips(), Space(RULES, resume=False), np.random.default_rng(args.seed)
    every = range(len(clips))
    shares = [[i for i in every if i != fold] for fold in every] if args.folds else [list(every)]
    answers = []
    for share in shares:
        search = Search(share, np.zeros(len(space.names)))
        for number in range(args.generations):
            print(f"generation {number}: {generation(clips, space, search, args.pairs, random):.1f}", file=sys.stderr)
        answers.append([float(f"{value:.2g}") for value in space.constants(search.answer())])

    constants = [np.array([space.start, answers[i % len(shares)]]) for i in every]
    named = {clips[i].name: score(clips[i], space, constants[i]) for i in every}
    named["**Mean**"] = np.mean(list(named.values()), 0)
    for i in (i for i in every if len(clips[i].detections("given")) < MANY):
        named[f"{clips[i].name}, backwards"] = score(clips[i], space, constants[i], backwards=True)
    titles = [f"{source}, every {rate}{', OSNet' * osnet}" for source, rate, osnet in SCORED]
    rows = [[name, *(f"{tuned:.1f} ({start:.1f})" for start, tuned in cells)] for name, cells in named.items()]
    print_table([f"HOTA {'held out' if args.folds else 'tuned on'} (at the start)", *titles], rows)
    titles = [f"Without {clip.name}" for clip in clips] if args.folds else ["Tuned"]
    rows = [[name, *(f"{each[i]:g}" for each in [space.start, *answers])] for i, name in enumerate(space.names)]
    print_table(["Constant", "Start", *titles], rows)
    if args.write:
        write_settings(space.names, answers[0])


if __name__ == "__main__":
    main()
