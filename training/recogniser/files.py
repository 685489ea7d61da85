"""A recogniser's files: ONNX with float16 weights, its classes, and each model's folder."""

import copy
import json
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import onnx
import torch
from torch import Tensor

from ..charsets import UNKNOWN
from ..drawing.lines import HEIGHT
from ..errors import TrainingError
from ..graph import Graph, restore, stored_tensors
from .network import LARGE, SMALL, Recogniser

INPUT = "data"
OUTPUT = "softmax_output"
SPACE = "<space>"
NEWCOMER_HANDICAP = 3  # nats


def _gru(graph: Graph, x: str, network: Recogniser) -> str:
    units = network.size.memory
    weights, biases = [], []
    for name, layer in (("gates", network.gates), ("memory", network.memory)):
        weights.append(graph.weights(layer.weight.reshape(2, 3 * units, -1), f"{name}.weight"))
        biases.append(layer.bias.reshape(2, -1))
    y = graph.node(
        "GRU",
        x,
        *weights,
        graph.constant(torch.cat(biases, 1), "gru.bias"),
        direction="bidirectional",
        hidden_size=units,
        linear_before_reset=1,
    )
    return graph.reshape(graph.node("Transpose", y, perm=[0, 2, 1, 3]), -1, 2 * units)


def to_onnx(network: Recogniser, metadata: Mapping[str, str]) -> onnx.ModelProto:
    network = copy.deepcopy(network)
    network.head = network.head.settled()
    graph = Graph(network)
    x = graph.centred(INPUT, 1)
    for layer in network.stem:
        x = graph.conv(x, layer)
    for layer in network.upper:
        x = graph.node("Concat", x, graph.conv(x, layer), axis=1)
    x = graph.node("Relu", graph.node("Conv", x, *graph.parameters(network.halve), strides=[2, 1]))
    for layer in network.lower:
        x = graph.node("Concat", x, graph.conv(x, layer), axis=1)
    x = graph.node("Conv", x, *graph.parameters(network.column), pads=[0, 1, 0, 1])
    x = graph.node("Squeeze", graph.node("Relu", x), graph.constant(torch.tensor([2])))
    x = graph.node("Transpose", x, perm=[2, 0, 1])
    columns = graph.reshape(x, -1, network.size.column)
    x = graph.node("Concat", columns, _gru(graph, x, network), axis=1)
    for linear in (network.mix, network.head):
        x = graph.node("Gemm", x, *graph.parameters(linear), transB=1)
    graph.node("Softmax", x, output=OUTPUT, axis=1)
    ends = {INPUT: ["N", 1, HEIGHT, "W"], OUTPUT: ["frames", network.head.out_features]}
    return graph.model(ends, metadata)  # type: ignore[arg-type]


def write_labels(path: Path, characters: str) -> None:
    path.write_bytes("".join((SPACE if c == " " else c) + "\n" for c in characters).encode())


def read_labels(path: Path) -> str:
    return "".join(path.read_text("utf-8-sig").splitlines()).replace(SPACE, " ")


def _network_folder(model: Path) -> Path:
    """The folder that holds the model's network: its own, or the one that it shares."""
    spec = model / "model.json"
    shared = json.loads(spec.read_text("utf-8-sig")).get("network") if spec.exists() else None
    folder = (model / shared).parent if shared else model
    if not (folder / "classes.txt").exists():
        raise TrainingError(f"cannot start from {model}: this version of training did not make it")
    return folder


def classes_of(model: Path) -> str:
    return read_labels(_network_folder(model) / "classes.txt")


@torch.no_grad()
def load(model: Path, classes: str) -> Recogniser:
    """The model's network, with a head for these classes. Those that it has keep their rows."""
    path = _network_folder(model) / "model.onnx"
    tensors: dict[str, Tensor] = stored_tensors(path)
    gates, memory = tensors.pop("gru.bias").chunk(2, 1)
    tensors |= {"gates.bias": gates.flatten(), "memory.bias": memory.flatten()}
    tensors |= {name: tensors[name].flatten(0, 1) for name in ("gates.weight", "memory.weight")}
    weight, bias = tensors["head.weight"], tensors["head.bias"]
    network = Recogniser(SMALL if weight.shape[1] == SMALL.features else LARGE, len(classes) + 1)
    restore(network, tensors, path)
    known = {character: row for row, character in enumerate(classes_of(model), 1)}
    # A new class starts as its plain letter, or as the unknown one that it has been so far.
    plain = (unicodedata.normalize("NFD", character)[0] for character in classes)
    kin = (known.get(letter, known.get(UNKNOWN, 0)) for letter in plain)
    rows = torch.tensor([0, *(known.get(c, row) for c, row in zip(classes, kin, strict=True))])
    is_new = torch.tensor([False, *(character not in known for character in classes)])
    network.head.weight.copy_(weight[rows])
    network.head.bias.copy_(bias[rows] - NEWCOMER_HANDICAP * is_new)
    return network
