"""Compares `fngfx detect` with Ultralytics' own `predict`, on small models that it trains on generated shapes.

    pip install ultralytics onnx onnxruntime onnxslim
    tests/onnx/check_ultralytics.py build/bin/fngfx FOLDER [EXPORT...]

FOLDER keeps the shapes, the weights and the exports, so only the first run trains. Both sides run the same exported
file on the same pictures. It prints the worst differences of each export, and fails if one is past its tolerance.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import matplotlib
import numpy as np
import torch
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

SIDE = 96
NAMES = ["disc", "box", "pilot's wedge"]
TASKS = {"yolo11n": "detect", "yolo26n-seg": "segment", "yolov8n-pose": "pose"}
RTDETR_SIDE = 128  # It needs a cell for each of its 300 queries.
# Width and height. Each scales to whole pixels; where one does not, Ultralytics rounds and fngfx rounds down.
PICTURES = [(96, 96), (192, 144), (144, 192), (288, 240), (192, 192), (128, 96)]


@dataclass
class Export:
    model: str
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class Found:
    corners: Array
    score: float
    class_id: int
    points: Array | None = None
    mask: Array | None = None


# Ultralytics' pictures are rounded to bytes after scaling, and ours are not; that is most of the difference.
TOLERANCES = {"box_px": 1.0, "score": 0.03, "point_px": 1.0, "point_score": 0.03, "mask_1-iou": 0.02}
TOLERANCES |= {"unmatched": 0, "empty_masks": 0}

KINDS: dict[str, dict[str, Any]] = {"": {}, "-half": {"quantize": 16}, "-nms": {"nms": True}}
EXPORTS = {f"{model}{suffix}": Export(model, options) for model in TASKS for suffix, options in KINDS.items()} | {
    "yolo11n-dynamic": Export("yolo11n", {"dynamic": True}),
    "yolo11n-nms-half": Export("yolo11n", {"nms": True, "quantize": 16}),
    "yolo26n-seg-end2end": Export("yolo26n-seg", {"nms": False}),
    "yolo26n-seg-end2end-half": Export("yolo26n-seg", {"nms": False, "quantize": 16}),
    "rtdetr-l": Export("rtdetr-l"),
}


def draw_shapes(random: np.random.Generator, width: int, height: int) -> tuple[Array, list[tuple[int, Array]]]:
    """A picture with a shape in two or three of its quarters, and each shape's class and outline, from 0 to 1."""
    picture = cv2.resize(random.integers(0, 90, (4, 4, 3), np.uint8), (width, height))
    shapes = []
    for quarter in random.permutation(4)[: random.integers(2, 4)]:
        kind = int(random.integers(3))
        turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
        unit = [np.c_[np.cos(turns), np.sin(turns)], [[-1, -1], [1, -1], [1, 1], [-1, 1]], [[0, -1], [1, 1], [-1, 1]]]
        centre = 0.27 + 0.46 * np.array([quarter % 2, quarter // 2]) + random.uniform(-0.05, 0.05, 2)
        outline = centre + np.array(unit[kind]) * random.uniform(0.11, 0.21, 2)
        colour = random.integers(60, 140, 3)
        colour[kind] = 250
        cv2.fillPoly(picture, [np.int32(outline * [width, height])], colour.tolist())
        shapes.append((kind, outline))
    return picture, shapes


def label(task: str, kind: int, outline: Array) -> str:
    low, high = outline.min(0), outline.max(0)
    box = [*(low + high) / 2, *high - low]
    points = [box[0], low[1], 2, low[0], high[1], 2, high[0], high[1], 2]
    values = {"detect": box, "segment": outline.ravel().tolist(), "pose": box + points}[task]
    return " ".join(map(str, [kind, *values]))


def write_data(folder: Path, task: str) -> Path:
    random = np.random.default_rng(1)
    for part, count in [("train", 320), ("val", 8)]:
        for kind in ["images", "labels"]:
            (folder / kind / part).mkdir(parents=True, exist_ok=True)
        for i in range(count):
            picture, shapes = draw_shapes(random, SIDE, SIDE)
            cv2.imwrite(str(folder / f"images/{part}/{i}.png"), picture)
            (folder / f"labels/{part}/{i}.txt").write_text("\n".join(label(task, *shape) for shape in shapes))
    points = "kpt_shape: [3, 3]\n" if task == "pose" else ""
    (folder / "data.yaml").write_text(f"train: images/train\nval: images/val\nnames: {NAMES}\n{points}")
    return folder / "data.yaml"


def trained(folder: Path, name: str) -> Any:
    from ultralytics import YOLO

    weights = folder / f"{name}.pt"
    if not weights.exists():
        plain = dict.fromkeys(["mosaic", "fliplr", "hsv_h", "hsv_s", "hsv_v", "scale"], 0.0)
        quick = {"epochs": 20, "batch": 16, "nbs": 16, "warmup_epochs": 0, "optimizer": "AdamW", "lr0": 0.003}
        quiet = {"workers": 0, "val": False, "plots": False, "amp": False, "device": "cpu", "exist_ok": True}
        data = write_data(folder / TASKS[name], TASKS[name])
        YOLO(f"{name}.yaml").train(data=data, imgsz=SIDE, project=folder / "runs", name=name, **plain, **quick, **quiet)
        shutil.copy(folder / "runs" / name / "weights/last.pt", weights)
    return YOLO(weights)


def untrained_rtdetr() -> Any:
    """It is too slow to train. Its batch norms are fitted to the shapes, or every query would give the same box."""
    from ultralytics import RTDETR

    torch.manual_seed(1)
    model = RTDETR("rtdetr-l.yaml")
    for layer in model.model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            torch.nn.init.constant_(layer.weight, 0.3)
            torch.nn.init.constant_(layer.bias, 0.3)
    random = np.random.default_rng(1)
    batch = np.stack([draw_shapes(random, RTDETR_SIDE, RTDETR_SIDE)[0] for _ in range(4)])
    with torch.no_grad():
        model.model.train()(torch.from_numpy(batch).permute(0, 3, 1, 2) / 255)
    return model


def exported(folder: Path, name: str) -> Path:
    path, export = folder / f"{name}.export.onnx", EXPORTS[name]
    if not path.exists():
        model, side = (
            (trained(folder, export.model), SIDE) if export.model in TASKS else (untrained_rtdetr(), RTDETR_SIDE)
        )
        shutil.move(model.export(format="onnx", imgsz=side, device="cpu", **export.options), path)
    return path


def theirs(model: Any, picture: Path, side: int, threshold: float) -> list[Found]:
    result = model.predict(picture, imgsz=side, conf=threshold, retina_masks=True, device="cpu", verbose=False)[0]
    return [
        Found(
            row[:4],
            row[4],
            int(row[5]),
            result.keypoints.data[i].numpy() if result.keypoints is not None else None,
            result.masks.data[i].numpy() > 0 if result.masks is not None else None,
        )
        for i, row in enumerate(result.boxes.data.numpy())
    ]


def ours(fngfx: Path, model: Path, task: str, picture: Path, threshold: float) -> list[Found]:
    """Boxes and points are clipped to the picture, as Ultralytics clips its own."""
    size = cv2.imread(str(picture)).shape[1::-1]
    with tempfile.TemporaryDirectory() as masks:
        more = {"detect": [], "pose": ["--points", "--names"], "segment": ["--masks", masks, "--names"]}[task]
        command = [str(fngfx), "detect", str(picture), "--model", str(model), "--threshold", str(threshold), *more]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode != 0:
            raise RuntimeError(run.stderr)
        found = []
        for row in csv.DictReader(run.stdout.splitlines()):
            x, y, w, h, score = (float(row[key]) for key in ["x", "y", "w", "h", "score"])
            found.append(Found(np.clip([x, y, x + w, y + h], 0, size * 2), score, int(row["class"])))
            assert task == "detect" or row["name"] == NAMES[found[-1].class_id]
            if task == "pose":
                points = [[float(row[f"{key}{i}"]) for key in ["x", "y", "score"]] for i in range(3)]
                found[-1].points = np.clip(points, 0, [*size, 1])
            if task == "segment":
                found[-1].mask = cv2.imread(row["mask"], cv2.IMREAD_GRAYSCALE) > 127
        return found


def differences(wanted: Found, found: Found, size: tuple[int, int]) -> dict[str, float]:
    corners = np.clip(wanted.corners, 0, size * 2)
    result = {"box_px": np.abs(corners - found.corners).max(), "score": abs(wanted.score - found.score)}
    if wanted.points is not None and found.points is not None:
        apart = np.abs(wanted.points - found.points)
        result |= {"point_px": apart[:, :2].max(), "point_score": apart[:, 2].max()}
    if wanted.mask is not None and found.mask is not None:
        # Ultralytics cuts a mask to the pixels whose top left corner is in the box, and we to those whose centre is.
        # The one row or column on each side for which that differs is left out.
        a, b = wanted.mask.copy(), found.mask.copy()
        for axis, edge in zip([1, 0, 1, 0], corners, strict=True):
            disputed = slice(int(np.ceil(edge - 0.6)), int(np.ceil(edge + 0.1)))
            for mask in (a, b):
                np.moveaxis(mask, axis, 0)[disputed] = False
        result["mask_1-iou"] = (a ^ b).sum() / max((a | b).sum(), 1)
        result["empty_masks"] = float(not a.any())
    return result


def compare(fngfx: Path, folder: Path, name: str) -> bool:
    from ultralytics import RTDETR, YOLO

    path, is_yolo = exported(folder, name), EXPORTS[name].model in TASKS
    task = TASKS.get(EXPORTS[name].model, "detect")
    model, side = (YOLO(path, task), SIDE) if is_yolo else (RTDETR(str(path)), RTDETR_SIDE)
    sizes = PICTURES if is_yolo else [(side, side), (side * 2, side)]
    threshold = 0.25 if is_yolo else 0.0
    random = np.random.default_rng(2)
    worst: dict[str, float] = {"unmatched": 0}
    boxes = 0
    for size in sizes:
        picture = folder / "picture.png"
        shapes = draw_shapes(random, *size)[0]
        if not is_yolo:  # Untrained, it would magnify any rounding, so the picture is one that scales exactly.
            shapes = np.repeat(draw_shapes(random, side, side)[0], size[0] // side, 1)
        cv2.imwrite(str(picture), shapes)
        wanted, found = theirs(model, picture, side, threshold), ours(fngfx, path, task, picture, threshold)
        unmatched = []
        for box in wanted:
            options = [(differences(box, b, size), i) for i, b in enumerate(found) if b.class_id == box.class_id]
            best = min(options, key=lambda option: option[0]["box_px"], default=None)
            if best is None or best[0]["box_px"] > 8:
                unmatched.append(box)
                continue
            del found[best[1]]
            boxes += 1
            worst |= {key: max(value, worst.get(key, 0)) for key, value in best[0].items()}
        # A score this near the threshold may fall on either side of it.
        worst["unmatched"] += sum(box.score > threshold + TOLERANCES["score"] * is_yolo for box in unmatched + found)
    passed = boxes >= len(sizes) and all(value <= TOLERANCES[key] for key, value in worst.items())
    figures = "  ".join(f"{key} {value:.3g}" for key, value in worst.items())
    print(f"{'ok  ' if passed else 'FAIL'} {name:26} boxes {boxes}  {figures}", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fngfx", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("exports", nargs="*", help=f"some of: {', '.join(EXPORTS)}")
    parser.add_argument("--export-only", action="store_true", help="train and export, but compare nothing")
    args = parser.parse_args()
    fngfx, folder = args.fngfx.resolve(), args.folder.resolve()

    # Ultralytics reads these as it is imported. With them and a font at hand, it downloads and reports nothing.
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false", YOLO_CONFIG_DIR=str(folder))
    (folder / "Ultralytics").mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf", folder / "Ultralytics/Arial.ttf")
    os.chdir(folder)

    names = args.exports or list(EXPORTS)
    for name in names:
        exported(folder, name)
    return 0 if args.export_only or all([compare(fngfx, folder, name) for name in names]) else 1


if __name__ == "__main__":
    sys.exit(main())
