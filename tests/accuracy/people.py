"""The clips of many people, their detections, and TrackEval's score of a tracker's rows."""

import csv
import io
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from sequences import DATA, ROOT, Array
from trackeval.metrics import HOTA, Identity

FNGFX = ROOT / "build/bin/fngfx"
CACHE = ROOT / "build/people"
NANO = DATA / "models/yolox_nano/model.onnx"
OSNET = DATA / "models-more/osnet_x0_25/model.onnx"


def read_rows(path: Path) -> Array:
    return np.array(list(csv.reader(path.read_text().splitlines())), float).reshape(-1, 6)


def run_fngfx(*words: object) -> list[dict[str, str]]:
    output = subprocess.run([FNGFX, *map(str, words)], stdout=subprocess.PIPE, text=True, check=True).stdout
    return list(csv.DictReader(io.StringIO(output)))


def overlaps(a: Array, b: Array) -> Array:
    """Of each box of `a` with each of `b`."""
    a, b = a[:, None], b[None]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = np.maximum(sides, 0).prod(-1)
    return shared / (a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - shared)


def nano_people(pictures: Iterator[Array]) -> Array:
    """The people that YOLOX-nano scores 0.1 or more. By ONNX Runtime, so that the peers owe nothing to fngfx."""
    import onnxruntime

    session, side, rows = onnxruntime.InferenceSession(str(NANO)), 416, []
    cells = np.array([(x, y, step) for step in (8, 16, 32) for y, x in np.ndindex(side // step, side // step)])
    for frame, picture in enumerate(pictures):
        scale, padded = side / max(picture.shape), np.full((side, side, 3), 114, np.float32)
        small = cv2.resize(picture, None, fx=scale, fy=scale)
        padded[: small.shape[0], : small.shape[1]] = small
        out = session.run(None, {session.get_inputs()[0].name: padded.transpose(2, 0, 1)[None]})[0][0]
        sides, scores = np.exp(out[:, 2:4]), out[:, 4] * out[:, 5]
        boxes = np.hstack([out[:, :2] + cells[:, :2] - sides / 2, sides]) * cells[:, 2:] / scale
        rows += [[frame, scores[i], *boxes[i]] for i in cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0.1, 0.45)]
    return np.array(rows)


@dataclass
class Clip:
    """Rows are the frame, the id or the score, and the box."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def video(self) -> Path:
        return self.folder / "video.mp4"

    def pictures(self) -> Iterator[Array]:
        """As OpenCV gives them: rows of BGR."""
        video = cv2.VideoCapture(str(self.video))
        while (decoded := video.read())[0]:
            yield decoded[1]

    def truth(self) -> Array:
        """A box that is not scored has the id -1."""
        ignored = read_rows(self.folder / "ignore.txt")
        ignored[:, 1] = -1
        return np.vstack([read_rows(self.folder / "tracks.txt"), ignored])

    def detections(self, source: str) -> Array:
        """`given` with the clip, the people that YOLOX-`nano` finds, or the `true` boxes."""
        if source == "true":
            rows = read_rows(self.folder / "tracks.txt")
            rows[:, 1] = 1
        elif source == "given":
            table = csv.DictReader((self.folder / "det.csv").read_text().splitlines())
            rows = np.array([[row[key] for key in ("frame", "score", *"xywh")] for row in table], float)
        else:
            if not (path := CACHE / f"{self.name}-nano.npy").exists():
                CACHE.mkdir(exist_ok=True)
                np.save(path, nano_people(self.pictures()))
            rows = np.load(path)
        return rows[np.argsort(rows[:, 0], kind="stable")]

    def score(self, found: Array) -> dict[str, float]:
        """HOTA, DetA, AssA and IDF1, in percent."""
        truth, true_ids, found_ids, similarities = self.truth(), [], [], []
        for frame in range(int(max(truth[:, 0].max(), found[:, 0].max(initial=0))) + 1):
            true, boxes = truth[truth[:, 0] == frame], found[found[:, 0] == frame]
            overlap = overlaps(true[:, 2:], boxes[:, 2:])
            rows, columns = linear_sum_assignment(np.where(overlap >= 0.5, -overlap, 0))
            ignored = columns[(overlap[rows, columns] >= 0.5) & (true[rows, 1] < 0)]
            true_ids.append(true[true[:, 1] >= 0, 1].astype(int))
            found_ids.append(np.delete(boxes[:, 1], ignored).astype(int))
            similarities.append(np.delete(overlap[true[:, 1] >= 0], ignored, axis=1))
        data: dict[str, object] = {"similarity_scores": similarities}
        for side, ids in (("gt", true_ids), ("tracker", found_ids)):
            known = np.unique(np.concatenate(ids))
            data[f"{side}_ids"] = [np.searchsorted(known, each) for each in ids]
            data[f"num_{side}_ids"], data[f"num_{side}_dets"] = len(known), sum(map(len, ids))
        figures = HOTA().eval_sequence(data) | Identity({"PRINT_CONFIG": False}).eval_sequence(data)
        return {key: 100 * float(np.mean(figures[key])) for key in ("HOTA", "DetA", "AssA", "IDF1")}


def find_clips(folder: Path = DATA / "tracking-people") -> list[Clip]:
    clips = [Clip(path.parent) for path in sorted(folder.glob("*/tracks.txt"))]
    if not clips:
        raise SystemExit(f"there are no clips in {folder}; set FNGFX_TEST_DATA")
    return clips
