"""The detector: plain 3x3 convolutions, four levels down and three up."""

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..graph import Graph
from ..layers import Conv, Weights, channels_last

# The second output is the logarithm of a run's thickness in these.
UNIT_HEIGHT = 16


def _level(inputs: int, outputs: int, depth: int) -> list[Conv]:
    return [Conv(inputs, outputs, 3, 2), *(Conv(outputs, outputs) for _ in range(depth))]


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        levels = [[Conv(3, 16, 4, 2), *_level(16, 32, 1)], _level(32, 64, 1)]
        levels += [_level(64, 96, 2), _level(96, 128, 2)]
        self.down = nn.ModuleList(nn.Sequential(*level) for level in levels)
        self.narrow = nn.ModuleList([Conv(128, 96, 1), Conv(96, 64, 1), Conv(64, 32, 1)])
        self.up = nn.ModuleList(Conv(channels, channels) for channels in (96, 64, 32))
        self.head = Weights(12, 32, 1, 1, gain=0.1)

    def forward(self, rgb: Tensor) -> Tensor:
        """From [N,3,H,W], 0 to 1, with sides that are multiples of 32, to [N,3,H/2,W/2].

        The channels are the logit of being in the middle band of a run that goes across, the run's
        thickness, and that logit for a run that goes down or up.
        """
        x, skipped = channels_last(rgb * 2 - 1), []
        for level in self.down:
            skipped.append(x := level(x))
        for narrow, up, finer in zip(self.narrow, self.up, skipped[-2::-1], strict=True):
            x = up(finer + functional.interpolate(narrow(x), scale_factor=2.0))
        return functional.pixel_shuffle(functional.conv2d(x, self.head.weight, self.head.bias), 2)

    def to_onnx(self, metadata: dict[str, str]) -> onnx.ModelProto:
        graph = Graph(self, eight_bit=True)
        two, one = (graph.constant(torch.tensor([value])) for value in (2.0, -1.0))
        x, skipped = graph.node("Add", graph.node("Mul", "rgb", two), one), []
        for level in self.down:
            for layer in level.children():
                assert isinstance(layer, Conv)
                x = graph.conv(x, layer)
            skipped.append(x)
        twice = graph.constant(torch.tensor([1.0, 1.0, 2.0, 2.0]))
        nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        for narrow, up, finer in zip(self.narrow, self.up, skipped[-2::-1], strict=True):
            doubled = graph.node("Resize", graph.conv(x, narrow), "", twice, **nearest)
            x = graph.conv(graph.node("Add", finer, doubled), up)
        x = graph.node("Conv", x, *graph.parameters(self.head))
        graph.node("DepthToSpace", x, output="bands", blocksize=2, mode="CRD")
        return graph.model(
            {"rgb": ["N", 3, "H", "W"], "bands": ["N", 3, "rows", "columns"]}, metadata
        )
