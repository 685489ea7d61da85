"""The recogniser: dense blocks, a bidirectional GRU, and a frame per 4 columns."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

FRAME_WIDTH = 4


@dataclass(frozen=True)
class Size:
    """Channel counts, from the input onwards. Multiples of 16 suit the daemon's kernels."""

    stem: int
    upper: int
    upper_growth: int
    lower: int
    lower_growth: int
    column: int
    memory: int
    features: int


SIZES = {
    "small": Size(16, 32, 32, 64, 32, 128, 48, 64),
    "large": Size(32, 64, 32, 128, 64, 256, 64, 128),
}


class Layer(nn.Module):
    """Convolution, BatchNorm and Relu. A dense layer passes its input on beside its output."""

    def __init__(self, conv: nn.Conv2d, dense: bool = False) -> None:
        super().__init__()
        self.conv = conv
        self.norm = nn.BatchNorm2d(conv.out_channels, momentum=0.03)
        self.dense = dense

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self.conv(x)).relu_()
        return torch.cat([x, y], 1) if self.dense else y


def _dense(channels: int, growth: int) -> Layer:
    return Layer(nn.Conv2d(channels, growth, 3, padding=1, bias=False), dense=True)


class Network(nn.Module):
    def __init__(self, size: Size, classes: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Layer(nn.Conv2d(1, size.stem, 5, 2, 2, bias=False)),
            Layer(nn.Conv2d(size.stem, size.upper, 3, 2, 1, bias=False)),
            _dense(size.upper, size.upper_growth),
            _dense(size.upper + size.upper_growth, size.upper_growth),
            Layer(
                nn.Conv2d(
                    size.upper + 2 * size.upper_growth, size.lower, (2, 1), (2, 1), bias=False
                )
            ),
            _dense(size.lower, size.lower_growth),
            Layer(
                nn.Conv2d(
                    size.lower + size.lower_growth, size.column, (4, 3), padding=(0, 1), bias=False
                )
            ),
        )
        self.gru = nn.GRU(size.column, size.memory, bidirectional=True)
        self.mix = nn.Linear(size.column + 2 * size.memory, size.features, bias=False)
        self.mix_norm = nn.BatchNorm1d(size.features, momentum=0.03)
        self.head = nn.Linear(size.features, classes)
        self.layers.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, ink: Tensor) -> Tensor:
        """From ink [N,1,32,W] to features [T,N,F]. The caller applies the head rows it needs."""
        # With one channel, only the strides tell PyTorch to take its faster channels-last kernels.
        ink = torch.empty_like(ink, memory_format=torch.channels_last).copy_(ink)
        columns = self.layers(ink).squeeze(2).permute(2, 0, 1).contiguous()
        joined = torch.cat([columns, self.gru(columns)[0]], 2)
        features: Tensor = self.mix_norm(self.mix(joined.flatten(0, 1)))
        return features.reshape(*joined.shape[:2], -1)

    def freeze_statistics(self) -> None:
        """Makes BatchNorm act as it will in the daemon."""
        for module in self.modules():
            if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
                module.eval()
