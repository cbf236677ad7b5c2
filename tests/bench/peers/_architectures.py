"""The networks that people deploy, with seeded weights. Each has its maker and the side of its square input."""

from collections.abc import Callable

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision import models


def unit(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2), nn.SiLU())


class PartialStage(nn.Module):
    """YOLOv8's C2f: half of the channels pass through a chain of bottlenecks, and every link's result is kept."""

    def __init__(self, inputs: int, outputs: int, links: int = 1, residual: bool = False) -> None:
        super().__init__()
        half = outputs // 2
        self.residual = residual
        self.enter, self.leave = unit(inputs, outputs), unit(outputs + links * half, outputs)
        self.chain = nn.ModuleList(nn.Sequential(unit(half, half, 3), unit(half, half, 3)) for _ in range(links))

    def forward(self, *inputs: Tensor) -> Tensor:
        *kept, last = self.enter(torch.cat(inputs, 1) if len(inputs) > 1 else inputs[0]).chunk(2, 1)
        for link in self.chain:
            kept.append(last)
            last = link(last) + last if self.residual else link(last)
        return self.leave(torch.cat([*kept, last], 1))


class Yolo8(nn.Module):
    """The published layer sizes of YOLOv8 for 80 classes; `width` is 16 for n and 32 for s."""

    CLASSES, BINS = 80, 16

    def __init__(self, width: int) -> None:
        super().__init__()
        fine, middle, coarse = sizes = 4 * width, 8 * width, 16 * width

        def stage(outputs: int, links: int) -> nn.Module:
            return nn.Sequential(unit(outputs // 2, outputs, 3, 2), PartialStage(outputs, outputs, links, True))

        def branch(inputs: int, hidden: int, outputs: int) -> nn.Module:
            return nn.Sequential(unit(inputs, hidden, 3), unit(hidden, hidden, 3), nn.Conv2d(hidden, outputs, 1))

        self.to_fine = nn.Sequential(unit(3, width, 3, 2), stage(2 * width, 1), stage(fine, 2))
        self.to_middle = stage(middle, 2)
        self.to_coarse = nn.Sequential(stage(coarse, 1), unit(coarse, coarse // 2))
        self.after_pools = unit(2 * coarse, coarse)
        self.up = nn.ModuleList(PartialStage(3 * size, size) for size in (middle, fine))
        self.shrink = nn.ModuleList(unit(size, size, 3, 2) for size in (fine, middle))
        self.down = nn.ModuleList(PartialStage(3 * size // 2, size) for size in (middle, coarse))
        self.boxes = nn.ModuleList(branch(size, 4 * self.BINS, 4 * self.BINS) for size in sizes)
        self.scores = nn.ModuleList(branch(size, max(fine, self.CLASSES), self.CLASSES) for size in sizes)
        self.register_buffer("distances", torch.arange(float(self.BINS))[:, None])

    def forward(self, picture: Tensor) -> Tensor:
        fine = self.to_fine(picture)
        middle = self.to_middle(fine)
        pooled = [self.to_coarse(middle)]
        for _ in range(3):
            pooled.append(functional.max_pool2d(pooled[-1], 5, 1, 2))
        coarse = self.after_pools(torch.cat(pooled, 1))
        middle = self.up[0](functional.interpolate(coarse, scale_factor=2.0), middle)
        fine = self.up[1](functional.interpolate(middle, scale_factor=2.0), fine)
        middle = self.down[0](self.shrink[0](fine), middle)
        coarse = self.down[1](self.shrink[1](middle), coarse)

        def over_cells(branches: nn.ModuleList) -> Tensor:
            return torch.cat([b(maps).flatten(2) for b, maps in zip(branches, (fine, middle, coarse), strict=True)], 2)

        sides = (over_cells(self.boxes).unflatten(1, (4, self.BINS)).softmax(2) * self.distances).sum(2)
        return torch.cat([sides, over_cells(self.scores).sigmoid()], 1)


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.inner = models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None)

    def forward(self, picture: Tensor) -> Tensor:
        return self.inner(picture)["out"]


NETWORKS: dict[str, tuple[Callable[[], nn.Module], int]] = {
    "MobileNet v2": (models.mobilenet_v2, 224),
    "LR-ASPP": (Segmenter, 512),
    "EfficientNet B0": (models.efficientnet_b0, 224),
    "YOLOv8n": (lambda: Yolo8(16), 640),
    "ResNet-50": (models.resnet50, 224),
    "ResNet-18": (models.resnet18, 224),
    "MobileViT XS": (lambda: timm.create_model("mobilevit_xs"), 256),
    "ConvNeXt T": (models.convnext_tiny, 224),
    "YOLOv8s": (lambda: Yolo8(32), 640),
    "ViT small": (lambda: timm.create_model("vit_small_patch16_224"), 224),
    "ViT tiny": (lambda: timm.create_model("vit_tiny_patch16_224"), 224),
}


def build(name: str) -> tuple[nn.Module, Tensor]:
    """The network as it would be deployed, with its batch norms folded, and an input."""
    make, side = NETWORKS[name]
    torch.manual_seed(0)
    network, picture = make(), torch.rand(1, 3, side, side)
    # Untrained, activations fade by orders of magnitude, below what halves hold. Real statistics keep them near 1.
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
            nn.init.ones_(module.bias)  # At zero every layer multiplies an error, and rounding would hide a fault.
    with torch.no_grad():
        network.train()(torch.cat([picture, torch.rand_like(picture)]))
    network.eval()
    for parent in list(network.modules()):
        children = list(parent.named_children())
        for (conv_name, conv), (norm_name, norm) in zip(children, children[1:], strict=False):
            if type(conv) is nn.Conv2d and type(norm) is nn.BatchNorm2d:
                parent.add_module(conv_name, nn.utils.fuse_conv_bn_eval(conv, norm))
                parent.add_module(norm_name, nn.Identity())
    return network, picture
