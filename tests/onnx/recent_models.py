"""Recent architectures: vision models of `transformers`, by both of PyTorch's exporters, and one of each timm family.

Only the names that say "pretrained" have trained weights. The others get seeded random ones.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import timm
import torch
import transformers
from public_models import Model, Shape, calibrate, exported
from torch import Tensor, nn


class Outputs(nn.Module):
    def __init__(self, inner: nn.Module, names: str) -> None:
        super().__init__()
        self.inner, self.names = inner, names.split()

    def forward(self, x: Tensor) -> list[Tensor]:
        outputs = self.inner(pixel_values=x)
        return [outputs[name] for name in self.names]


def pretrained(kind: str, name: str, outputs: str) -> Callable[[], nn.Module]:
    return lambda: Outputs(getattr(transformers, kind).from_pretrained(name), outputs)


def untrained(kind: str, outputs: str, **settings: Any) -> Callable[[], nn.Module]:
    def make() -> nn.Module:
        model = getattr(transformers, kind)
        return Outputs(model(model.config_class(**settings)), outputs)

    return make


SMALL: dict[str, Any] = {"hidden_size": 96, "num_hidden_layers": 2, "num_attention_heads": 3, "intermediate_size": 192}
# A frozen batch norm is not calibrated, and the signal would die out.
QUERIES: dict[str, Any] = {"decoder_layers": 2, "num_queries": 30, "freeze_backbone_batch_norms": False}
BOXES, TOKENS = "logits pred_boxes", "last_hidden_state"
SQUARE, WIDE = (1, 3, 224, 224), (1, 3, 192, 256)

MAKERS: dict[str, tuple[Callable[[], nn.Module], Shape]] = {
    "detr_pretrained": (pretrained("DetrForObjectDetection", "facebook/detr-resnet-50", BOXES), WIDE),
    "dinov2_pretrained": (pretrained("Dinov2Model", "facebook/dinov2-small", TOKENS), SQUARE),
    "segformer": (untrained("SegformerForSemanticSegmentation", "logits"), WIDE),
    "depth_anything": (untrained("DepthAnythingForDepthEstimation", "predicted_depth"), (1, 3, 126, 168)),
    "glpn": (untrained("GLPNForDepthEstimation", "predicted_depth"), WIDE),
    "yolos": (untrained("YolosForObjectDetection", BOXES, **SMALL), WIDE),
    "rt_detr_v2": (untrained("RTDetrV2ForObjectDetection", BOXES, **QUERIES), WIDE),
    "d_fine": (untrained("DFineForObjectDetection", BOXES, **QUERIES), WIDE),
    "swin": (untrained("SwinModel", TOKENS, embed_dim=48, depths=[2, 2], num_heads=[3, 6]), WIDE),
    "swin_v2": (untrained("Swinv2Model", TOKENS, embed_dim=48, depths=[2, 2], num_heads=[3, 6]), SQUARE),
    "swin2sr": (
        untrained("Swin2SRForImageSuperResolution", "reconstruction", embed_dim=36, depths=[2], num_heads=[3]),
        (1, 3, 40, 56),
    ),
    "clip": (untrained("CLIPVisionModelWithProjection", "image_embeds", **SMALL), SQUARE),
    "siglip": (untrained("SiglipVisionModel", "pooler_output", **SMALL), SQUARE),
    "dinov3": (untrained("DINOv3ViTModel", TOKENS, **SMALL), WIDE),
    "beit": (untrained("BeitModel", TOKENS, use_relative_position_bias=True, **SMALL), SQUARE),
    "sam": (
        untrained(
            "SamVisionModel",
            TOKENS,
            hidden_size=96,
            num_hidden_layers=2,
            num_attention_heads=3,
            mlp_dim=192,
            image_size=256,
            global_attn_indexes=[1],
        ),
        (1, 3, 256, 256),
    ),
    "hiera": (untrained("HieraModel", TOKENS, embed_dim=32, depths=[1, 1, 2, 1]), SQUARE),
    "convnext_v2": (untrained("ConvNextV2Model", TOKENS, hidden_sizes=[24, 48, 96, 192], depths=[1, 1, 2, 1]), WIDE),
}

# PyTorch 2.16 fails on these, or writes a file that ONNX Runtime refuses.
NOT_EXPORTED = {"rt_detr_v2_dynamo", "d_fine_dynamo", "swin_dynamo", "beit_dynamo", "sam_dynamo", "dinov3_traced"}

TIMM = """
mobilenetv4_conv_small mobilenetv4_hybrid_medium fastvit_t8 fastvit_sa12 efficientvit_b0 efficientvit_m0
efficientformerv2_s0 edgenext_xx_small levit_128s mobileone_s0 repvit_m0_9 repghostnet_050 ghostnetv2_100
tiny_vit_5m_224 mobilevitv2_050 maxvit_rmlp_pico_rw_256 coat_lite_tiny coatnet_nano_rw_224 pvt_v2_b0 poolformer_s12
caformer_s18 xcit_nano_12_p16_224 pit_ti_224 crossvit_9_240 convit_tiny cait_xxs24_224 focalnet_tiny_srf gcvit_xxtiny
davit_tiny twins_svt_small nest_tiny mvitv2_tiny hrnet_w18_small res2net50_48w_2s resnest14d skresnet18 eca_nfnet_l0
lambda_resnet26t botnet26t_256 dla34 mixnet_s rexnet_100 tresnet_m inception_next_atto starnet_s050 shvit_s1
swiftformer_xs mambaout_femto fasternet_t0 hgnetv2_b0 rdnet_tiny visformer_tiny resnetv2_50d_evos
resnetblur18 tnt_s_patch16_224 vit_wee_patch16_reg1_gap_256 nextvit_small
"""


def with_any_batch(name: str) -> Model:
    def write(path: Path, shape: Shape) -> None:
        module = timm.create_model(name)
        calibrate(module, shape)
        options = {"dynamo": False, "opset_version": 18, "input_names": ["x"], "dynamic_axes": {"x": {0: "n"}}}
        torch.onnx.export(module.eval(), (torch.randn(shape),), path, **options)

    return Model(write, (1, *timm.get_pretrained_cfg(name).input_size))


MODELS: dict[str, Model] = {
    f"{name}_{exporter}": exported(make, opset, shape, trained="pretrained" in name)
    for name, (make, shape) in MAKERS.items()
    for exporter, opset in (("traced", 17), ("dynamo", None))
    if f"{name}_{exporter}" not in NOT_EXPORTED
} | {name: with_any_batch(name) for name in TIMM.split()}
