"""A convolution with bias and ReLU, as PyTorch's three kernels and as cuDNN's fused call; and PyTorch's pools."""

from typing import NamedTuple

import torch
from torch.nn import functional

from . import Peer
from ._cuda_graph import time_pytorch


class Conv(NamedTuple):
    row: str
    inputs: int
    height: int
    width: int
    outputs: int
    kernel: int
    stride: int = 1
    groups: int = 1

    def tensors(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The input, the weights and the bias."""
        return (
            torch.randn(1, self.inputs, self.height, self.width, device="cuda"),
            torch.randn(self.outputs, self.inputs // self.groups, self.kernel, self.kernel, device="cuda"),
            torch.randn(self.outputs, device="cuda"),
        )

    def forward(self, tensors: tuple[torch.Tensor, torch.Tensor, torch.Tensor]) -> torch.Tensor:
        return functional.conv2d(*tensors, self.stride, self.kernel // 2, 1, self.groups).relu_()

    def measure(self) -> list[Peer]:
        tensors = self.tensors()
        x, weights = (tensor.contiguous(memory_format=torch.channels_last) for tensor in tensors[:2])
        window = [self.stride] * 2, [self.kernel // 2] * 2, [1, 1], self.groups

        def fused() -> torch.Tensor:
            return torch.cudnn_convolution_relu(x, weights, tensors[2], *window)

        torch.backends.cudnn.allow_tf32 = False
        torch.testing.assert_close(fused(), self.forward(tensors), rtol=1e-3, atol=1e-2)
        apart = time_pytorch(self.row, lambda: self.forward(tensors))
        return apart + time_pytorch(self.row, fused, who="cuDNN fused")


CONVS = [
    Conv("conv 3x3, 64 to 64, 56 px", 64, 56, 56, 64, 3),
    Conv("conv 3x3, 64 to 64, 224 px", 64, 224, 224, 64, 3),
    Conv("conv 3x3 stride 2, 3 to 32, 640 px", 3, 640, 640, 32, 3, stride=2),
    Conv("conv 1x1, 128 to 128, 80 px", 128, 80, 80, 128, 1),
    Conv("conv 3x3 depthwise, 128, 80 px", 128, 80, 80, 128, 3, groups=128),
]


def measure() -> list[Peer]:
    peers = [peer for conv in CONVS for peer in conv.measure()]
    x = torch.randn(8, 64, 224, 224, device="cuda")
    peers += time_pytorch("max pool 3x3 stride 2", lambda: functional.max_pool2d(x, 3, 2, 1), tf32_too=False)
    peers += time_pytorch("average pool 2x2", lambda: functional.avg_pool2d(x, 2), tf32_too=False)
    peers += time_pytorch("global average pool", lambda: functional.adaptive_avg_pool2d(x, 1), tf32_too=False)
    return peers
