"""The ranges that let the daemon run a network's convolutions in 8 bits."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

KEY = "cnocrd.range."
# How many of each value's numbers one sample contributes, beside its extremes.
DRAWN = 50_000
LEVELS = 255


def _best_range(numbers: NDArray[np.float32], low: float, high: float) -> tuple[float, float]:
    """Clipping a few large numbers buys finer steps for all: take the least squared error."""

    def error(share: float) -> float:
        step = share * (high - low) / LEVELS
        clipped = numbers - numbers.clip(share * low, share * high)
        return float(np.square(clipped).sum() + np.count_nonzero(numbers) * step**2 / 12)

    share = min((n / 20 for n in range(20, 4, -1)), key=error)
    return share * low, share * high


def add_ranges(model: onnx.ModelProto, samples: Iterable[NDArray[np.floating[Any]]]) -> None:
    """Notes in the metadata how large each convolution's input gets on these inputs."""
    names = list(
        dict.fromkeys(node.input[0] for node in model.graph.node if node.op_type == "Conv")
    )
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(probe.SerializeToString(), options)

    random = np.random.default_rng(0)
    drawn: dict[str, list[NDArray[np.float32]]] = {name: [] for name in names}
    ends = dict.fromkeys(names, (0.0, 1e-3))
    for sample in samples:
        values = session.run(names, {model.graph.input[0].name: sample})
        for name, value in zip(names, values, strict=True):
            drawn[name].append(random.choice(value.ravel(), min(value.size, DRAWN)))
            low, high = ends[name]
            ends[name] = min(low, float(value.min())), max(high, float(value.max()))

    metadata = {p.key: p.value for p in model.metadata_props if not p.key.startswith(KEY)}
    for name in names:
        low, high = _best_range(np.concatenate(drawn[name]), *ends[name])
        metadata[KEY + name] = f"{round(low * 1e6)} {round(high * 1e6)}"
    onnx.helper.set_model_props(model, metadata)
