"""Runs a tracking method with many sets of constants at once, through fngfx-trials."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from sequences import ROOT, TRACKER_MODEL, Array, Pass, Sequence


@dataclass
class Method:
    settings: Path
    table: Path  # The constants that are tuned
    options: list[str]  # For fngfx-trials


METHODS = {
    "dcf": Method(ROOT / "shaders/vision/dcf/settings.glsl", ROOT / "tests/accuracy/tuned.csv", []),
    "siamese": Method(
        ROOT / "shaders/learned/siamese/settings.glsl",
        ROOT / "tests/accuracy/tuned_siamese.csv",
        ["--tracker-model", str(TRACKER_MODEL)],
    ),
}


def declaration(name: str) -> re.Pattern[str]:
    """Matches a constant of settings.glsl, with its value as the group."""
    return re.compile(rf"const float k_{name} = ([^;]+);")


def settings_from_buffer(settings: Path, names: list[str]) -> str:
    """settings.glsl, with these constants read from a row for each track."""
    text = settings.read_text()
    for i, name in enumerate(names):
        text, found = declaration(name).subn(f"#define k_{name} float(table[slot * {len(names)} + {i}])", text)
        if not found:
            raise SystemExit(f"{settings} has no k_{name}")
    return "layout(std430, binding = 15) restrict readonly buffer Trial { float table[]; };\n" + text


@dataclass
class Trial:
    sequence: int
    frames: range
    boxes: Array  # The first of each track
    constants: Array  # A row for each track


class Player:
    """Keeps every frame of the sequences on the GPU, at four bytes a pixel."""

    def __init__(self, program: Path, method: Method, sequences: list[Sequence], names: list[str]) -> None:
        self.sequences = sequences
        self.folder = tempfile.TemporaryDirectory()
        with ThreadPoolExecutor() as pool:
            clips = [word for words in pool.map(self.decode, sequences) for word in words]
        command = [str(program), "--settings", settings_from_buffer(method.settings, names), *method.options, *clips]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def decode(self, sequence: Sequence) -> list[str]:
        path = Path(self.folder.name) / sequence.name
        with path.open("wb") as file:
            for picture in sequence.pictures():
                file.write(cv2.cvtColor(picture, cv2.COLOR_BGR2RGBA))
        return ["--clip", str(picture.shape[1]), str(picture.shape[0]), str(path)]

    def send(self, trials: list[Trial]) -> None:
        assert self.process.stdin
        for trial in trials:
            header = [trial.sequence, trial.frames.start, trial.frames.step, len(trial.frames), *trial.constants.shape]
            self.process.stdin.write(np.array(header, np.int32).tobytes())
            self.process.stdin.write(np.concatenate([trial.boxes, trial.constants], None, dtype=np.float32).tobytes())
            self.process.stdin.flush()

    def play(self, trials: list[Trial]) -> Iterator[Pass]:
        """The GPU goes on with the next trial while the last is scored."""
        assert self.process.stdout
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self.send, trials)
            for trial in trials:
                sights = np.empty((len(trial.frames), len(trial.boxes), 5), np.float32)
                sights[0, :, :4], sights[0, :, 4] = trial.boxes, 1
                answer = self.process.stdout.read(sights[1:].nbytes)
                if len(answer) < sights[1:].nbytes:
                    raise SystemExit("fngfx-trials has stopped")
                sights[1:].ravel()[:] = np.frombuffer(answer, np.float32)
                yield Pass.of(sights, self.sequences[trial.sequence].truth[list(trial.frames)])

    def close(self) -> None:
        self.process.communicate()
        self.folder.cleanup()
