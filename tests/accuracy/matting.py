"""Compares `fngfx apply` on RobustVideoMatting with ONNX Runtime, frame after frame.

Needs OpenCV, onnx and onnxruntime. Usage: matting.py FNGFX MODEL.onnx VIDEO [FRAMES]
"""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnx.parser
import onnxruntime

# The command's video has been through H.264, so ONNX Runtime's masks go the same way, through this model.
IDENTITY = """<ir_version: 8, opset_import: ["" : 13]>
copy (float[1, 3, H, W] x) => (float[1, 3, H, W] y) { y = Identity(x) }"""
MAX_ERROR_RATIO = 1.1  # The encoder's choices differ on pictures that differ by a rounding.


def read_frames(path: str | Path, count: int) -> list[np.ndarray]:
    video = cv2.VideoCapture(str(path))
    frames: list[np.ndarray] = []
    while len(frames) < count and (frame := video.read()[1]) is not None:
        frames.append(frame)
    return frames


def runtime_masks(model: str, frames: list[np.ndarray], with_state: bool) -> np.ndarray:
    session = onnxruntime.InferenceSession(model)
    ratio = np.array([min(512 / max(frames[0].shape), 1)], np.float32)
    states = [np.zeros((1, 1, 1, 1), np.float32)] * 4
    masks = []
    for frame in frames:
        picture = frame[None, :, :, ::-1].transpose(0, 3, 1, 2).astype(np.float32) / 255
        inputs = {"src": picture, "downsample_ratio": ratio} | {f"r{i + 1}i": state for i, state in enumerate(states)}
        _, mask, *next_states = session.run(None, inputs)
        states = next_states if with_state else states
        masks.append(255 * mask[0, 0])
    return np.array(masks)


def applied(fngfx: str, model: str | Path, frames: Sequence[np.ndarray], out: Path) -> np.ndarray:
    """The green of each frame of the result. The input is pictures, so that both sides see the same colours."""
    with tempfile.TemporaryDirectory() as folder:
        for number, frame in enumerate(frames):
            cv2.imwrite(f"{folder}/{number}.png", frame)
        subprocess.run([fngfx, "apply", folder, "--model", model, "--out", out], check=True)
    return np.array([cv2.imread(str(out))] if out.suffix == ".png" else read_frames(out, len(frames)))[..., 1]


def main() -> int:
    fngfx, model, video = sys.argv[1:4]
    frames = read_frames(video, int(sys.argv[4]) if len(sys.argv) > 4 else 10)
    expected = runtime_masks(model, frames, with_state=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        onnx.save(onnx.parser.parse_model(IDENTITY), folder / "copy.onnx")
        first = applied(fngfx, model, frames, folder / "first.png")
        found = applied(fngfx, model, frames, folder / "masks.mp4")
        coded = applied(fngfx, folder / "copy.onnx", list(expected.round().astype(np.uint8)), folder / "coded.mp4")
    largest = np.abs(first - expected[0]).max()
    mean, of_codec = np.abs(found - expected).mean(), np.abs(coded - expected).mean()
    stateless = np.abs(found - runtime_masks(model, frames, with_state=False)).mean()
    print(f"First frame, as a PNG: within {largest:.2f} levels")
    print(f"{len(frames)} frames, as a video: {mean:.2f} levels on average, and the codec alone {of_codec:.2f}")
    print(f"Against a run with no state: {stateless:.2f}")
    return 0 if largest < 1 and mean < min(MAX_ERROR_RATIO * of_codec, stateless) else 1


if __name__ == "__main__":
    sys.exit(main())
