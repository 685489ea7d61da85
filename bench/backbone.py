"""Export a ResNet as a detector's backbone: any size, four outputs, frozen batch norm."""

import argparse
from pathlib import Path

import torch
import torchvision
from torchvision.models._utils import IntermediateLayerGetter


class Backbone(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.stages = IntermediateLayerGetter(network, {f"layer{n}": f"c{n}" for n in range(1, 5)})

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self.stages(image).values())


def export(name: str, path: Path, weights: dict[str, torch.Tensor] | None = None) -> None:
    """Without `weights`, seeded random ones."""
    torch.manual_seed(0)
    network = torchvision.models.get_model(name, norm_layer=torchvision.ops.FrozenBatchNorm2d)
    if weights:
        network.load_state_dict(weights)
    else:
        for key, buffer in network.named_buffers():
            buffer.uniform_(*((0.4, 0.9) if key.endswith(("weight", "var")) else (-0.1, 0.1)))
    outputs = [f"c{n}" for n in range(1, 5)]
    axes = {key: {0: "batch", 2: f"{key}_height", 3: f"{key}_width"} for key in ["image", *outputs]}
    torch.onnx.export(
        Backbone(network).eval(),
        (torch.zeros(1, 3, 64, 64),),
        str(path),
        input_names=["image"],
        output_names=outputs,
        dynamic_axes=axes,
        opset_version=13,
    )


def main() -> None:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    parser = argparse.ArgumentParser(description="Export ResNet-50 with timm's ImageNet weights.")
    parser.add_argument("output", type=Path)
    path = parser.parse_args().output
    weights = load_file(hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors"))
    export("resnet50", path, weights)


if __name__ == "__main__":
    main()
