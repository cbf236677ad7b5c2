#!/usr/bin/env python3
"""Measures the error of `fngfx run --precision fp16` against fp32, beside that of two peers. It is not part of CI.

One peer is ONNX Runtime on the model that its own converter makes. On a CPU that rounds little but the weights. The
other rounds every operator's result to a half too, as PyTorch and the runtimes for GPUs do.

It needs: pip install onnx onnxruntime. The converter of 1.30 spoils the face mesh; that of 1.32 does not.
"""

import argparse
import copy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.transformers.float16 import convert_float_to_float16

Arrays = list[NDArray[np.float32]]


def run(model: onnx.ModelProto, inputs: Arrays) -> Arrays:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return list(session.run(None, {port.name: x for port, x in zip(session.get_inputs(), inputs, strict=True)}))


def with_every_result_rounded(model: onnx.ModelProto) -> onnx.ModelProto:
    model = onnx.shape_inference.infer_shapes(model)
    graph = model.graph
    ports = [*graph.value_info, *graph.output]
    floats = {port.name for port in ports if port.type.tensor_type.elem_type == TensorProto.FLOAT}
    scales = {name for node in graph.node if node.op_type in ("Resize", "Upsample") for name in node.input[1:]}
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT and tensor.name not in scales:
            rounded = numpy_helper.to_array(tensor).astype(np.float16).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(rounded, tensor.name))
    nodes = []
    for node in copy.deepcopy(graph.node):
        nodes.append(node)
        for i, name in enumerate(node.output):
            if name in floats - scales:
                node.output[i] = f"{name} exact"
                # A view between two casts keeps the runtime from dropping them.
                nodes += [
                    helper.make_node("Cast", [f"{name} exact"], [f"{name} half"], to=TensorProto.FLOAT16),
                    helper.make_node("Identity", [f"{name} half"], [f"{name} kept"]),
                    helper.make_node("Cast", [f"{name} kept"], [name], to=TensorProto.FLOAT),
                ]
    del graph.node[:]
    graph.node.extend(nodes)
    return model


def run_ours(fngfx: Path, model: Path, inputs: list[Path], outputs: int) -> Arrays:
    with tempfile.TemporaryDirectory() as out:
        given = [word for path in inputs for word in ("--input", str(path))]
        command = [str(fngfx), "run", str(model), *given, "--precision", "fp16", "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return [numpy_helper.to_array(onnx.load_tensor(f"{out}/output_{i}.pb")) for i in range(outputs)]


def error(actual: Arrays, expected: Arrays) -> float:
    """The root mean square of the error over that of the values, of the worst output."""
    return float(np.max([np.linalg.norm(a - e) / np.linalg.norm(e) for a, e in zip(actual, expected, strict=True)]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each with model.onnx and test_data_set_0/input_N.pb")
    parser.add_argument("--fngfx", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin/fngfx")
    arguments = parser.parse_args()

    onnxruntime.set_default_logger_severity(3)
    print("model,fngfx,every result rounded,ONNX Runtime on a CPU")
    failed = False
    for folder in arguments.folders:
        paths = sorted(folder.glob("test_data_set_0/input_*.pb"))
        inputs = [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]
        model = onnx.load(folder / "model.onnx")
        expected = run(model, inputs)
        ours = error(run_ours(arguments.fngfx, folder / "model.onnx", paths, len(expected)), expected)
        rounded = error(run(with_every_result_rounded(model), inputs), expected)
        converted = error(run(convert_float_to_float16(model, keep_io_types=True), inputs), expected)
        print(f"{folder.name},{ours:.1e},{rounded:.1e},{converted:.1e}", flush=True)
        failed |= not ours <= 2 * max(rounded, converted)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
