"""PyTorch on common networks: in fp32, and at its fastest, which is compiled, in fp16 and with channels last.

Compiling takes most of a minute for each, so each has a process. They prepare together, and are timed in turn.
"""

import copy
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import onnx
import torch

from . import Peer
from ._architectures import NETWORKS, build
from ._cuda_graph import graph_microseconds, time_pytorch

FOLDER = Path(__file__).resolve().parents[3] / "build/peers/networks"

workers: dict[str, ProcessPoolExecutor] = {}
runs: dict[str, Callable[[], object]] = {}
"""In a worker, its network in each precision."""


def write_case(name: str) -> tuple[torch.nn.Module, torch.Tensor]:
    """For fngfx-bench, in the layout of ONNX's test cases."""
    network, picture = build(name)
    data = FOLDER / name / "test_data_set_0"
    data.mkdir(parents=True, exist_ok=True)
    with torch.no_grad():
        torch.onnx.export(network, (picture,), data.parent / "model.onnx", dynamo=False, opset_version=17)
        for file, tensor in ("input_0.pb", picture), ("output_0.pb", network(picture)):
            onnx.save_tensor(onnx.numpy_helper.from_array(tensor.numpy()), data / file)
    return network, picture


def prepare_one(name: str) -> None:
    torch.set_num_threads(2)
    torch.set_grad_enabled(False)
    network, picture = (thing.cuda() for thing in write_case(name))
    halves, half_picture = (
        thing.to(dtype=torch.half, memory_format=torch.channels_last) for thing in (copy.deepcopy(network), picture)
    )
    compiled = torch.compile(halves)
    # PyTorch keeps cuDNN's choices for each thread. Those made here, on a card that the others use too, are dropped.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(torch.no_grad()(compiled), half_picture).result()
    runs.update(fp32=lambda: network(picture), fp16=lambda: compiled(half_picture))


def measure_one(name: str) -> list[Peer]:
    torch.backends.cudnn.benchmark = True
    fastest = Peer(f"{name}, fp16", "torch.compile fp16", graph_microseconds(runs["fp16"], 2))
    return [fastest, *time_pytorch(name, runs["fp32"], copies=2)]


def prepare() -> None:
    os.environ.update(FNGFX_BENCH_NETWORKS=str(FOLDER), TORCHINDUCTOR_COMPILE_THREADS="2")
    workers.update({name: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for name in NETWORKS})
    for job in [worker.submit(prepare_one, name) for name, worker in workers.items()]:
        job.result()


def measure() -> list[Peer]:
    return [peer for name, worker in workers.items() for peer in worker.submit(measure_one, name).result()]
