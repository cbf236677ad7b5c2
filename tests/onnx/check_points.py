"""Compares the points of the example in docs/boxes.md with ONNX Runtime's on the same crops.

Usage: check_points.py FNGFX-TESTS
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

MAX_ERROR = 0.01  # In the picture's pixels.
CROP_WORDS = 14


def largest_error(folder: Path) -> float:
    """Of the case that test_boxes_example.cpp left in `folder`."""
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    (port,) = session.get_inputs()
    count = int(np.fromfile(folder / "crops", np.uint32, 1)[0])
    crops = np.fromfile(folder / "crops", np.float32, offset=8).reshape(-1, CROP_WORDS)
    batch = np.fromfile(folder / "batch", np.float32).reshape(len(crops), *port.shape)
    points = np.fromfile(folder / "points", np.float32).reshape(len(crops), -1, 4)
    errors = []
    for item in range(count):
        found = session.run(None, {port.name: batch[item]})[0].reshape(-1, 3).astype(np.float64)
        origin, axes = crops[item, :2], crops[item, 2:6].reshape(2, 2)
        expected = np.column_stack([origin + found[:, :2] @ axes, found[:, 2] * np.linalg.norm(axes[0])])
        errors.append(np.abs(points[item, :, :3] - expected).max())
    print(f"{folder.name}: {count} crops of {points.shape[1]} points, within {np.max(errors):.1e} px")
    return float(np.max(errors))


def main() -> int:
    onnxruntime.set_default_logger_severity(3)  # The face mesh has unused weights, of which it warns.
    with tempfile.TemporaryDirectory() as root:
        tests = [sys.argv[1], "--source-file=*test_boxes_example*"]
        subprocess.run(tests, env=os.environ | {"FNGFX_TEST_POINTS": root}, check=True)
        errors = [largest_error(folder) for folder in sorted(Path(root).iterdir())]
    return 0 if errors and all(error <= MAX_ERROR for error in errors) else 1


if __name__ == "__main__":
    sys.exit(main())
