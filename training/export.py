"""Writes a trained network as a model folder: ONNX with float16 weights, and the labels."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from .batches import BLANK
from .network import Layer, Network
from .recipes import Model, Recipe
from .render import HEIGHT

INPUT = "data"
OUTPUT = "softmax_output"


class Graph:
    """Collects nodes. Each method returns the name of the value that it made."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], name=output, **attributes))
        return output

    def constant(self, values: Tensor) -> str:
        name = f"constant{len(self.initializers)}"
        self.initializers.append(
            numpy_helper.from_array(np.ascontiguousarray(values.detach().numpy()), name)
        )
        return name

    def weights(self, values: Tensor) -> str:
        return self.node("Cast", self.constant(values.half()), to=TensorProto.FLOAT)

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.constant(torch.tensor(shape)))


def _fold(weight: Tensor, norm: nn.BatchNorm1d | nn.BatchNorm2d) -> tuple[Tensor, Tensor]:
    """The weight and bias that do the work of a layer and the BatchNorm after it."""
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return weight * scale.reshape(
        -1, *[1] * (weight.ndim - 1)
    ), norm.bias - norm.running_mean * scale


def _invert(graph: Graph, x: str) -> str:
    """1 - x. With paper at 0, the convolutions' padding is just more margin."""
    scale, bias, mean, variance = (
        graph.constant(torch.tensor([value])) for value in (-1.0, 1.0, 0.0, 1 - 1e-5)
    )
    return graph.node("BatchNormalization", x, scale, bias, mean, variance, epsilon=1e-5)


def _layer(graph: Graph, x: str, layer: Layer) -> str:
    conv = layer.conv
    weight, bias = _fold(conv.weight, layer.norm)
    geometry: dict[str, Any] = {
        "kernel_shape": conv.kernel_size,
        "strides": conv.stride,
        "pads": conv.padding * 2,
    }
    y = graph.node(
        "Relu", graph.node("Conv", x, graph.weights(weight), graph.constant(bias), **geometry)
    )
    return graph.node("Concat", x, y, axis=1) if layer.dense else y


def _gru(graph: Graph, x: str, gru: nn.GRU) -> str:
    def both_ways(name: str) -> Tensor:
        """PyTorch's gates are reset, update, new; ONNX puts update first."""
        stacked = torch.stack([getattr(gru, f"{name}_l0"), getattr(gru, f"{name}_l0_reverse")])
        reset, update, new = stacked.chunk(3, 1)
        return torch.cat([update, reset, new], 1)

    y = graph.node(
        "GRU",
        x,
        graph.weights(both_ways("weight_ih")),
        graph.weights(both_ways("weight_hh")),
        graph.constant(torch.cat([both_ways("bias_ih"), both_ways("bias_hh")], 1)),
        direction="bidirectional",
        hidden_size=gru.hidden_size,
        linear_before_reset=1,
    )
    return graph.reshape(graph.node("Transpose", y, perm=[0, 2, 1, 3]), -1, 2 * gru.hidden_size)


def _linear(graph: Graph, x: str, weight: Tensor, bias: Tensor) -> str:
    return graph.node("Gemm", x, graph.weights(weight), graph.constant(bias), transB=1)


def to_onnx(network: Network, rows: list[int], model: Model) -> onnx.ModelProto:
    """The network with only these rows of its last layer."""
    graph = Graph()
    x = _invert(graph, INPUT)
    for layer in network.layers:
        x = _layer(graph, x, layer)
    x = graph.node(
        "Transpose", graph.node("Squeeze", x, graph.constant(torch.tensor([2]))), perm=[2, 0, 1]
    )
    x = graph.node(
        "Concat", graph.reshape(x, -1, network.gru.input_size), _gru(graph, x, network.gru), axis=1
    )
    mix_weight, mix_bias = _fold(network.mix.weight, network.mix_norm)
    head_weight, head_bias = network.head.weight[rows], network.head.bias[rows]
    if len(rows) <= len(mix_weight):
        # Nothing lies between the two layers, so with few classes their product is the cheaper.
        x = _linear(graph, x, head_weight @ mix_weight, head_weight @ mix_bias + head_bias)
    else:
        x = _linear(graph, _linear(graph, x, mix_weight, mix_bias), head_weight, head_bias)
    graph.node("Softmax", x, output=OUTPUT, axis=1)

    inputs = [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["N", 1, HEIGHT, "W"])]
    outputs = [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["frames", len(rows)])]
    proto = helper.make_model(
        helper.make_graph(graph.nodes, model.name, inputs, outputs, graph.initializers),
        opset_imports=[helper.make_opsetid("", 13)],
        ir_version=7,
        producer_name="cnocrd training",
    )
    helper.set_model_props(proto, model.metadata)
    onnx.checker.check_model(proto, full_check=True)
    return proto


def export(network: Network, recipe: Recipe, directory: Path) -> None:
    """Writes directory/NAME for each of the recipe's models."""
    classes = recipe.classes()
    for model in recipe.models:
        folder = directory / model.name
        folder.mkdir(parents=True, exist_ok=True)
        proto = to_onnx(
            network, [BLANK, *(classes[character] for character in model.characters)], model
        )
        labels = "".join(
            "<space>\n" if character == " " else character + "\n" for character in model.characters
        )
        (folder / "model.onnx").write_bytes(proto.SerializeToString())
        (folder / "label_cn.txt").write_bytes(labels.encode())
