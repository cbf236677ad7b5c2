"""Times PyTorch work as the replay of a CUDA graph."""

import statistics
import time
from collections.abc import Callable

import torch

from . import Peer


def graph_microseconds(work: Callable[[], object], copies: int) -> float:
    """The median time of one run. The graph holds `copies` runs, so that its own launch counts for little."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            work()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(copies):
            work()

    deadline = time.monotonic() + 0.1
    while time.monotonic() < deadline:
        graph.replay()
        torch.cuda.synchronize()
    times = []
    for _ in range(7):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        graph.replay()
        start.record()
        for _ in range(3):
            graph.replay()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)) * 1000 / (3 * copies))
    return statistics.median(times)


def time_pytorch(
    row: str, work: Callable[[], object], copies: int = 20, tf32_too: bool = True, who: str = "PyTorch"
) -> list[Peer]:
    """With cuDNN's fastest algorithm in fp32 and, beside it, with TF32 allowed."""
    torch.backends.cudnn.benchmark = True
    peers = []
    for tf32 in (False, True) if tf32_too else (False,):
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = tf32
        with torch.no_grad():
            peers.append(Peer(row, f"{who} TF32" if tf32 else who, graph_microseconds(work, copies)))
    return peers
