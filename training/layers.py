"""The layer that all the networks are built of."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class Weights(nn.Module):
    """A matrix or kernel kept as rows of length 1 and their gains, with a bias.

    The optimiser turns the rows by a set angle whatever their scale, so the networks need no
    BatchNorm. What is trained is then exactly what is exported, and a model is its own checkpoint.
    """

    def __init__(self, outputs: int, *inputs: int, gain: float = math.sqrt(2)) -> None:
        super().__init__()
        self.direction = nn.Parameter(torch.empty(outputs, *inputs))
        self.log_gain = nn.Parameter(torch.empty(outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.assign(torch.randn(outputs, *inputs) * gain / math.sqrt(math.prod(inputs)))

    @property
    def weight(self) -> Tensor:
        return self.direction * self._per_row(self.log_gain.exp())

    @torch.no_grad()
    def assign(self, weight: Tensor) -> None:
        lengths = weight.flatten(1).norm(dim=1).clamp(min=1e-6)
        self.direction.copy_(weight / self._per_row(lengths))
        self.log_gain.copy_(lengths.log())

    def _per_row(self, values: Tensor) -> Tensor:
        return values.reshape(-1, *[1] * (self.direction.ndim - 1))


class Conv(Weights):
    """A square convolution and Relu."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, stride: int = 1) -> None:
        super().__init__(outputs, inputs, side, side)
        self.stride, self.padding = stride, (side - 1) // 2

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight.contiguous(memory_format=torch.channels_last)
        return functional.conv2d(x, weight, self.bias, self.stride, self.padding).relu_()


def channels_last(x: Tensor) -> Tensor:
    """With one channel, only the strides tell PyTorch to take its faster channels-last kernels."""
    return torch.empty_like(x, memory_format=torch.channels_last).copy_(x)
