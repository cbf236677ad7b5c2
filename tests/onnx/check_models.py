#!/usr/bin/env python3
"""Checks `fngfx run` against ONNX Runtime on public_models.py and recent_models.py. It is not part of CI.

It needs: pip install torch torchvision timm transformers onnx onnxruntime onnxscript ultralytics rapidocr-onnxruntime
"""

import argparse
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import public_models
import recent_models
import torch
from onnx import numpy_helper
from public_models import Model

MODELS = public_models.MODELS | recent_models.MODELS


def write_case(folder: Path, model: Model) -> None:
    """In the layout of ONNX's own test cases."""
    data = folder / "test_data_set_0"
    data.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(1)
    model.write(folder / "model.onnx", model.input_shape)
    session = onnxruntime.InferenceSession(folder / "model.onnx", providers=["CPUExecutionProvider"])
    image = torch.randn(model.input_shape).numpy()
    for i, output in enumerate(session.run(None, {session.get_inputs()[0].name: image})):
        onnx.save_tensor(numpy_helper.from_array(output), data / f"output_{i}.pb")
    onnx.save_tensor(numpy_helper.from_array(image), data / "input_0.pb")


def worst_error(fngfx: Path, folder: Path) -> float:
    """As a share of the tolerance: 1e-3 of a value plus 1e-4 of its output's largest."""
    data, out = folder / "test_data_set_0", folder / "fngfx"
    subprocess.run([fngfx, "run", folder / "model.onnx", "--input", data / "input_0.pb", "--out", out], check=True)
    errors = []
    for path in data.glob("output_*.pb"):
        expected, actual = (numpy_helper.to_array(onnx.load_tensor(file)) for file in (path, out / path.name))
        if expected.shape != actual.shape:
            return math.inf
        errors.append((abs(actual - expected) / (1e-3 * abs(expected) + 1e-4 * abs(expected).max())).max())
    return float(np.max(errors))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the models are written, or found from an earlier run")
    parser.add_argument("names", nargs="*", default=list(MODELS), help="by default, all")
    parser.add_argument("--fngfx", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin/fngfx")
    arguments = parser.parse_args()

    onnxruntime.set_default_logger_severity(3)
    failed = False
    for name in arguments.names:
        folder = arguments.folder / name
        if not (folder / "test_data_set_0/input_0.pb").exists():
            write_case(folder, MODELS[name])
        try:
            error = worst_error(arguments.fngfx, folder)
        except subprocess.CalledProcessError:
            error = math.inf
        print(f"{name}: {'right' if error <= 1 else 'FAILED'}, {error:.3f} of the tolerance", flush=True)
        failed = failed or not error <= 1
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
