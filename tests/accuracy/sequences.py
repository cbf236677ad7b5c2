"""The single-object sequences and how a pass over one is scored. Needs NumPy, and OpenCV's Python module to decode."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("FNGFX_TEST_DATA", ROOT.parent / "shared/data"))
TRACKER_MODEL = DATA / "models-more/nanotrack_v3"
SETS = ["tracking", "tracking-varied"]

Array = Any  # NumPy's


@dataclass
class Sequence:
    folder: Path
    truth: Array  # x, y, w, h for each frame; NaN while the object is hidden

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def set(self) -> str:
        return self.folder.parent.name

    def pictures(self) -> Iterator[Array]:
        """As OpenCV gives them: rows of BGR."""
        video = cv2.VideoCapture(str(self.folder / "video.mp4"))
        for frame in range(len(self.truth)):
            decoded, picture = video.read()
            if not decoded:
                raise SystemExit(f"{self.folder}/video.mp4 ends at frame {frame}, before its true boxes do")
            yield picture


def find_sequences(names: list[str]) -> list[Sequence]:
    """Those of these names, or all for none."""
    paths = [path for name in SETS for path in sorted(DATA.glob(f"{name}/*/groundtruth.txt"))]
    if not paths:
        raise SystemExit(f"there are no sequences in {DATA}; set FNGFX_TEST_DATA")
    if unknown := set(names) - {path.parent.name for path in paths}:
        raise SystemExit(f"there is no sequence {', '.join(sorted(unknown))} in {DATA}")
    chosen = [path for path in paths if not names or path.parent.name in names]
    return [Sequence(path.parent, np.loadtxt(path, delimiter=",", ndmin=2)) for path in chosen]


@dataclass
class Pass:
    """The frames of a pass in which the object is in sight, along the first axis. Other axes are other tracks."""

    overlaps: Array
    scores: Array  # 0 where the track is lost

    @staticmethod
    def of(sights: Array, truth: Array) -> "Pass":
        """`sights` has x, y, w, h and the score on its last axis."""
        in_sight = ~np.isnan(truth[:, 0])
        x, y, w, h, scores = np.moveaxis(sights[in_sight], -1, 0)
        left, top, width, height = truth[in_sight].T.reshape(4, -1, *[1] * (x.ndim - 1))
        across = np.maximum(np.minimum(x + w, left + width) - np.maximum(x, left), 0)
        shared = across * np.maximum(np.minimum(y + h, top + height) - np.maximum(y, top), 0)
        return Pass(shared / (w * h + width * height - shared), scores)

    def auc(self) -> Array:
        """The share of frames whose overlap is above t, averaged over t = 0, 0.05, ... 1."""
        return np.minimum(np.ceil(20 * self.overlaps), 20).mean(axis=0) / 21

    def sure_of_nothing(self) -> Array:
        """For each frame, whether the score is over 0.5 and the overlap under 0.1."""
        return (self.scores > 0.5) & (self.overlaps < 0.1)
