#!/usr/bin/env python3
"""Tunes the constants that a method's table lists, by an evolution strategy, and prints Markdown tables. Wants a GPU.

So that no single event is fitted, each generation plays every sequence from another frame, in either direction, at
times at double speed, and from disturbed boxes. With --folds the sequences are dealt into folds, and each is scored
with constants that were learned from the others. The result is then the mean of the folds' constants.

A row of tuned.csv gives a constant's start, the spread of the logarithm of its trial values, and its upper limit.
"""

import argparse
import csv
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sequences import ROOT, SETS, Array, Pass, Sequence, find_sequences
from tables import print_table
from trials import METHODS, Method, Player, Trial, declaration

LONGEST_TRIAL = 300  # Frames: a sequence counts the same however long it is, so more would only cost time.
BOX_NOISE = 0.03  # Of a side: about what a hand or a detector is off by.
SURE_OF_NOTHING = 0.2  # What a frame costs, in AUC, in which the track is sure of a box that is on nothing.
PULL = 0.03  # Towards the start in each generation, so that a constant which does not matter stays there.
REPEATS = 9  # Disturbed first boxes, in the last score.


class Space:
    """A point has a coordinate for each constant, in spreads from its start."""

    def __init__(self, method: Method, resume: bool) -> None:
        rows = list(csv.DictReader(method.table.read_text().splitlines()))
        self.names = [row["name"] for row in rows]
        self.start, self.spread, self.limit = (
            np.array([float(row[key]) for row in rows]) for key in ("start", "spread", "limit")
        )
        if resume:
            text = method.settings.read_text()
            self.start = np.array([float(declaration(name).findall(text)[0]) for name in self.names])

    def constants(self, points: Array) -> Array:
        odds = self.start / (1 - self.start / self.limit) * np.exp(points * self.spread)
        return odds / (1 + odds / self.limit)


@dataclass
class Search:
    learns_from: list[int]
    centre: Array
    path: list[Array] = field(default_factory=list)

    def advance(self, steps: Array, merits: Array) -> None:
        """Moves to a mean of the better half, weighted by rank."""
        weights = np.maximum(np.log((len(merits) + 1) / 2) - np.log(np.arange(len(merits)) + 1), 0)
        self.centre = (1 - PULL) * self.centre + weights @ steps[np.argsort(-merits)] / weights.sum()
        self.path.append(self.centre)

    def answer(self) -> Array:
        """The centre keeps wandering with the trials, so this is its mean over the last third of them."""
        return np.mean(self.path[len(self.path) * 2 // 3 :] or [self.centre], axis=0)


def disturbed(box: Array, count: int, random: np.random.Generator) -> Array:
    noise = random.normal(0, BOX_NOISE, (count, 4))
    sides = np.maximum(box[2:] * np.exp(noise[:, 2:]), 4)
    return np.hstack([box[:2] + box[2:] * (0.5 + noise[:, :2]) - sides / 2, sides])


def random_frames(sequence: Sequence, random: np.random.Generator) -> range:
    frames = range(len(sequence.truth))[:: random.choice([1, -1])]
    latest = max(len(frames) // 3, len(frames) - LONGEST_TRIAL)
    first = random.choice([i for i in range(latest + 1) if sequence.truth[frames[i], 2:].min() >= 4])
    return frames[first :: random.choice([1, 1, 1, 2])][:LONGEST_TRIAL]


def generation(player: Player, space: Space, searches: list[Search], pairs: int, random: np.random.Generator) -> float:
    """Gives the mean merit. Opposite steps start from the same box, so that its luck cancels."""
    steps = random.normal(size=(pairs, len(space.names)))
    steps = np.vstack([steps, -steps])
    trials, takers = [], []
    for i, sequence in enumerate(player.sequences):
        takers.append([n for n, search in enumerate(searches) if i in search.learns_from])
        frames = random_frames(sequence, random)
        boxes = np.tile(disturbed(sequence.truth[frames[0]], pairs, random), (2 * len(takers[i]), 1))
        points = np.vstack([searches[n].centre + steps for n in takers[i]])
        trials.append(Trial(i, frames, boxes, space.constants(points)))
    merits = np.zeros((len(searches), 2 * pairs))
    for i, played in enumerate(player.play(trials)):
        merits[takers[i]] += (played.auc() - SURE_OF_NOTHING * played.sure_of_nothing().mean(0)).reshape(-1, 2 * pairs)
    for search, merit in zip(searches, merits, strict=True):
        search.advance(steps, merit)
    return float(merits.sum() / sum(map(len, takers)) / (2 * pairs))


def score(player: Player, constants: list[Array], random: np.random.Generator) -> list[Pass]:
    """One pass over each sequence for each row of its constants: from the true box, and then from disturbed ones."""
    trials = []
    for i, (sequence, rows) in enumerate(zip(player.sequences, constants, strict=True)):
        boxes = np.vstack([sequence.truth[0], disturbed(sequence.truth[0], REPEATS, random)])
        frames = range(len(sequence.truth))
        trials.append(Trial(i, frames, np.tile(boxes, (len(rows), 1)), np.repeat(rows, len(boxes), axis=0)))
    return list(player.play(trials))


def print_scores(sequences: list[Sequence], titles: list[str], passes: list[Pass]) -> None:
    def cells(aucs: Array) -> list[str]:
        return [f"{auc[0]:.3f} ({auc[1:].mean():.3f})" for auc in aucs.reshape(len(titles), -1)]

    rows = []
    for name in SETS:
        chosen = [(each.name, played) for each, played in zip(sequences, passes, strict=True) if each.set == name]
        if chosen:
            rows += [[each, *cells(played.auc())] for each, played in chosen]
            rows.append([f"**{name}**", *cells(np.mean([played.auc() for _, played in chosen], axis=0))])
            rows.append(["Sure of nothing", *cells(np.vstack([each.sure_of_nothing() for _, each in chosen]).mean(0))])
    print_table(["AUC from the true box (from disturbed ones)", *titles], rows)


def write_settings(settings: Path, names: list[str], values: Array) -> None:
    text = settings.read_text()
    for name, value in zip(names, values, strict=True):
        text = declaration(name).sub(f"const float k_{name} = {float(value)};", text)
    settings.write_text(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sequences", nargs="*", help="names; all by default")
    parser.add_argument("--folds", type=int, choices=range(2, 6), help="cross-validate")
    parser.add_argument("--resume", action="store_true", help="start from settings.glsl")
    parser.add_argument("--generations", type=int, default=30)
    parser.add_argument("--pairs", type=int, default=96, help="of opposite steps, in a generation of one search")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--write", action="store_true", help="put the result into settings.glsl")
    parser.add_argument("--method", choices=METHODS, default="dcf")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/fngfx-trials")
    args = parser.parse_args()
    if args.folds and args.resume:
        parser.error("--folds cannot resume: settings.glsl has seen every fold")
    return args


def main() -> None:
    args = parse_arguments()
    method = METHODS[args.method]
    sequences, space = find_sequences(args.sequences), Space(method, args.resume)
    random, every, folds = np.random.default_rng(args.seed), range(len(sequences)), args.folds or 1
    shares = [[i for i in every if i % folds != fold or not args.folds] for fold in range(folds)]
    searches = [Search(share, np.zeros(len(space.names))) for share in shares]
    player = Player(args.program.resolve(), method, sequences, space.names)
    for number in range(args.generations):
        merit = generation(player, space, searches, args.pairs, random)
        print(f"generation {number}: {merit:.3f}", file=sys.stderr)

    # Two figures are as many as the trials can tell apart.
    points = [search.answer() for search in searches]
    points += [np.mean(points, axis=0)] if args.folds else []
    answers = [[float(f"{value:.2g}") for value in space.constants(point)] for point in points]
    tried = [[space.start, *([answers[i % folds]] if args.folds else []), answers[-1]] for i in every]
    passes = score(player, [np.array(rows) for rows in tried], random)
    player.close()

    print_scores(sequences, ["Start", *(["Held out"] if args.folds else []), "Tuned on"], passes)
    titles = [*(f"Without fold {fold}" for fold in range(args.folds or 0)), "Tuned"]
    rows = [[name, *(f"{each[i]:g}" for each in [space.start, *answers])] for i, name in enumerate(space.names)]
    print_table(["Constant", "Start", *titles], rows)
    if args.write:
        write_settings(method.settings, space.names, answers[-1])


if __name__ == "__main__":
    main()
