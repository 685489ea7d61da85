"""The recogniser: dense blocks, a bidirectional GRU, and a frame per 4 columns."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layers import Conv, Weights, channels_last
from .head import Head

FRAME_WIDTH = 4


@dataclass(frozen=True)
class Size:
    """Channel counts, from the input onwards. Multiples of 16 suit the daemon's kernels."""

    stem: tuple[int, ...]
    upper: int
    upper_growth: tuple[int, ...]
    lower: int
    lower_growth: tuple[int, ...]
    column: int
    memory: int
    features: int


SMALL = Size((16,), 32, (32, 32), 64, (32,), 128, 48, 64)
LARGE = Size((32, 32), 64, (64, 64), 128, (64, 64), 256, 96, 128)


def _dense(channels: int, growths: tuple[int, ...]) -> nn.ModuleList:
    return nn.ModuleList(Conv(channels + sum(growths[:i]), n) for i, n in enumerate(growths))


class Recogniser(nn.Module):
    """The two convolutions that merge rows are written as products, which train far faster."""

    def __init__(self, size: Size, classes: int) -> None:
        super().__init__()
        self.size = size
        first, *others = size.stem
        self.stem = nn.ModuleList([Conv(1, first, 5, 2), *(Conv(first, n) for n in others)])
        self.stem.append(Conv(size.stem[-1], size.upper, 3, 2))
        self.upper = _dense(size.upper, size.upper_growth)
        self.halve = Weights(size.lower, size.upper + sum(size.upper_growth), 2, 1)
        self.lower = _dense(size.lower, size.lower_growth)
        self.column = Weights(size.column, size.lower + sum(size.lower_growth), 4, 3)
        # Forwards and then backwards, each with ONNX's order of gates: update, reset, new.
        self.gates = Weights(6 * size.memory, size.column, gain=0.6)
        self.memory = Weights(6 * size.memory, size.memory, gain=0.6)
        self.mix = Weights(size.features, size.column + 2 * size.memory, gain=1)
        self.head = Head(size.features, classes)

    def forward(self, grey: Tensor) -> Tensor:
        """From [N,1,32,W], 0 to 1, to features [T,N,F]. The caller applies the head."""
        x = channels_last(grey * 2 - 1)
        for layer in self.stem:
            x = layer(x)
        for layer in self.upper:
            x = torch.cat([x, layer(x)], 1)
        x = self._halve(x)
        for layer in self.lower:
            x = torch.cat([x, layer(x)], 1)
        columns = self._columns(x)
        joined = torch.cat([columns, self._recur(columns).to(columns.dtype)], 2)
        return functional.linear(joined, self.mix.weight, self.mix.bias)

    def _halve(self, x: Tensor) -> Tensor:
        pairs = torch.unflatten(x.permute(0, 2, 3, 1), 1, (-1, 2)).transpose(2, 3).flatten(3)
        weight = self.halve.weight.permute(0, 2, 3, 1).flatten(1)
        return functional.linear(pairs, weight, self.halve.bias).relu().permute(0, 3, 1, 2)

    def _columns(self, x: Tensor) -> Tensor:
        weight = self.column.weight.permute(3, 0, 2, 1).flatten(2).flatten(0, 1)
        left, own, right = functional.linear(x.permute(3, 0, 2, 1).flatten(2), weight).chunk(3, 2)
        nothing = torch.zeros_like(own[:1])
        total = torch.cat([nothing, left[:-1]]) + own + torch.cat([right[1:], nothing])
        return (total + self.column.bias.to(total.dtype)).relu()

    def _recur(self, columns: Tensor) -> Tensor:
        """Both directions in one loop."""
        units = self.size.memory
        forwards, backwards = functional.linear(columns, self.gates.weight, self.gates.bias).chunk(
            2, 2
        )
        inputs = torch.stack([forwards, backwards.flip(0)], 1).float()
        weight = self.memory.weight.reshape(2, -1, units).transpose(1, 2).contiguous()
        bias = self.memory.bias.reshape(2, 1, -1)
        state, states = inputs.new_zeros(2, columns.shape[1], units), []
        with torch.autocast(columns.device.type, enabled=False):
            for gates, new in zip(
                *(part.unbind() for part in torch.split(inputs, 2 * units, 3)), strict=True
            ):
                memories = torch.baddbmm(bias, state, weight)
                recalled_gates, recalled = torch.split(memories, 2 * units, 2)
                update, reset = (gates + recalled_gates).sigmoid().chunk(2, 2)
                state = torch.lerp(torch.addcmul(new, reset, recalled).tanh(), state, update)
                states.append(state)
        forwards, backwards = torch.stack(states).unbind(1)
        return torch.cat([forwards, backwards.flip(0)], 2)
