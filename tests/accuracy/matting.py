"""Compares `fngfx apply` on RobustVideoMatting with ONNX Runtime, frame after frame. Needs OpenCV and onnxruntime.

Usage: matting.py FNGFX MODEL.onnx VIDEO [FRAMES]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

MAX_MEAN_ERROR = 1.0  # In levels of a byte. The command's result has been through H.264.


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


def main() -> int:
    fngfx, model, video = sys.argv[1:4]
    frames = read_frames(video, int(sys.argv[4]) if len(sys.argv) > 4 else 10)
    with tempfile.TemporaryDirectory() as folder:
        # As pictures, so that both sides see the same colours.
        for number, frame in enumerate(frames):
            cv2.imwrite(f"{folder}/{number}.png", frame)
        subprocess.run([fngfx, "apply", folder, "--model", model, "--out", f"{folder}/first.png"], check=True)
        first = cv2.imread(f"{folder}/first.png")[:, :, 1]
        Path(folder, "first.png").unlink()
        subprocess.run([fngfx, "apply", folder, "--model", model, "--out", f"{folder}/masks.mp4"], check=True)
        found = np.array(read_frames(f"{folder}/masks.mp4", len(frames)))[..., 1]
    expected = runtime_masks(model, frames, with_state=True)
    largest, mean = np.abs(first - expected[0]).max(), np.abs(found - expected).mean()
    stateless = np.abs(found - runtime_masks(model, frames, with_state=False)).mean()
    print(f"First frame, as a PNG: within {largest:.2f} levels")
    print(f"{len(frames)} frames, as a video: {mean:.2f} levels on average; against no state, {stateless:.2f}")
    return 0 if largest < 1 and mean < min(MAX_MEAN_ERROR, stateless) else 1


if __name__ == "__main__":
    sys.exit(main())
