"""Networks to ONNX files and back. Each tensor is stored under its name in the network."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from .errors import TrainingError
from .layers import Conv, Weights

Shape = Sequence[int | str]


class Graph:
    """Collects nodes. Each method returns the name of the value that it made."""

    def __init__(self, network: nn.Module, eight_bit: bool = False) -> None:
        self.names = {module: name for name, module in network.named_modules()}
        self.eight_bit = eight_bit
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], name=output, **attributes))
        return output

    def constant(self, values: Tensor, name: str = "") -> str:
        name = name or f"constant{len(self.initializers)}"
        array = np.ascontiguousarray(values.detach().cpu().numpy())
        self.initializers.append(numpy_helper.from_array(array, name))
        return name

    def weights(self, values: Tensor, name: str) -> str:
        """Stored as float16, or as bytes with a scale for each row; computed with as float."""
        if not self.eight_bit:
            return self.node("Cast", self.constant(values.half(), name), to=TensorProto.FLOAT)
        scale = values.abs().amax(list(range(1, values.ndim)), keepdim=True).clamp(min=1e-9) / 127
        stored = self.constant((values / scale).round().to(torch.int8), name)
        widened = self.node("Cast", stored, to=TensorProto.FLOAT)
        return self.node("Mul", widened, self.constant(scale, f"{name}.scale"))

    def parameters(self, layer: Weights | nn.Linear) -> tuple[str, str]:
        name = self.names[layer]
        return self.weights(layer.weight, f"{name}.weight"), self.constant(
            layer.bias, f"{name}.bias"
        )

    def conv(self, x: str, layer: Conv) -> str:
        geometry: dict[str, Any] = {"strides": [layer.stride] * 2, "pads": [layer.padding] * 4}
        return self.node("Relu", self.node("Conv", x, *self.parameters(layer), **geometry))

    def centred(self, x: str, channels: int) -> str:
        """From 0..1 to -1..1, as the operator that runtimes fuse into the convolution after."""
        values = (self.constant(torch.full([channels], v)) for v in (2.0, -1.0, 0.0, 1 - 1e-5))
        return self.node("BatchNormalization", x, *values, epsilon=1e-5)

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.constant(torch.tensor(shape)))

    def model(self, ends: Mapping[str, Shape], metadata: Mapping[str, str]) -> onnx.ModelProto:
        """The ends are the input and then the output."""
        first, last = (helper.make_tensor_value_info(n, TensorProto.FLOAT, ends[n]) for n in ends)
        proto = helper.make_model(
            helper.make_graph(self.nodes, "cnocrd", [first], [last], self.initializers),
            opset_imports=[helper.make_opsetid("", 13)],
            ir_version=7,
            producer_name="cnocrd training",
        )
        helper.set_model_props(proto, dict(metadata))
        onnx.checker.check_model(proto, full_check=True)
        return proto


def stored_tensors(path: Path) -> dict[str, Tensor]:
    try:
        initializers = onnx.load(path).graph.initializer
    except DecodeError:
        raise TrainingError(f"{path} is not an ONNX file") from None
    stored = {t.name: torch.tensor(numpy_helper.to_array(t)).float() for t in initializers}
    return {name: values * stored.get(f"{name}.scale", 1) for name, values in stored.items()}


@torch.no_grad()
def restore(network: nn.Module, tensors: Mapping[str, Tensor], path: Path) -> None:
    for name, layer in network.named_modules():
        if isinstance(layer, Weights):
            weight = tensors.get(f"{name}.weight")
            if weight is None or weight.shape != layer.direction.shape:
                raise TrainingError(f"cannot start from {path}: it is another kind of network")
            layer.assign(weight)
            layer.bias.copy_(tensors[f"{name}.bias"])
