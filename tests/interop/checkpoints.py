"""MXNet checkpoints without MXNet: writes them, and runs them in numpy as MXNet defines them."""

import ast
import json
import struct

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def params_bytes(arrays):
    out = struct.pack("<QQQ", 0x112, 0, len(arrays))
    for array in arrays.values():
        out += struct.pack(f"<IiI{array.ndim}q", 0xF993FAC9, 0, array.ndim, *array.shape)
        out += struct.pack("<iii", 1, 0, 0) + array.astype("<f4").tobytes()
    out += struct.pack("<Q", len(arrays))
    for name in arrays:
        key = (("aux:" if "running" in name else "arg:") + name).encode()
        out += struct.pack("<Q", len(key)) + key
    return out


def read_params(data):
    (count,), at, arrays, names = struct.unpack_from("<Q", data, 16), 24, [], []
    for _ in range(count):
        (rank,) = struct.unpack_from("<I", data, at + 8)
        shape = struct.unpack_from(f"<{rank}q", data, at + 12)
        at += 24 + 8 * rank
        arrays.append(np.frombuffer(data, "<f4", np.prod(shape), at).reshape(shape))
        at += arrays[-1].nbytes
    at += 8
    for _ in range(count):
        (length,) = struct.unpack_from("<Q", data, at)
        names.append(data[at + 12 : at + 8 + length].decode())
        at += 8 + length
    return dict(zip(names, arrays, strict=True))


class Checkpoint:
    def __init__(self, seed=0):
        self.nodes, self.arrays, self.random = [], {}, np.random.default_rng(seed)

    def add(self, op, *inputs, name=None, **attributes):
        node = {"op": op, "name": name or f"{op.lower()}{len(self.nodes)}"}
        node["attrs"] = {key: str(value) for key, value in attributes.items()}
        node["inputs"] = [[source, 0, 0] for source in inputs]
        self.nodes.append(node)
        return len(self.nodes) - 1

    def weights(self, *shape, role="weight", low=None):
        name = f"{role}{len(self.nodes)}"
        bound = 1.7 / np.prod(shape[1:]) ** 0.5
        self.arrays[name] = self.random.uniform(low or -bound, bound, shape).astype(np.float32)
        return self.add("null", name=name)

    def batchnorm(self, x, channels, **attributes):
        inputs = [self.weights(channels, role=role) for role in ("gamma", "beta", "running_mean")]
        variance = self.weights(channels, role="running_var", low=0.01)
        return self.add("BatchNorm", x, *inputs, variance, **attributes)

    def gru(self, x, features, hidden, directions, layers):
        sizes = [
            n for n in [features] + [directions * hidden] * (layers - 1) for _ in range(directions)
        ]
        parts = [self.weights(3 * hidden, n) for size in sizes for n in (size, hidden)]
        parts += [self.weights(3 * hidden, role="bias") for _ in range(2 * len(sizes))]
        flat = [self.add("Reshape", part, shape=-1) for part in parts]
        joined = self.add("_rnn_param_concat", *flat, dim=0, num_args=len(flat))
        state = self.add("_zeros", shape=(layers * directions, 0, hidden), dtype="float32")
        sizes = {"state_size": hidden, "num_layers": layers, "bidirectional": directions == 2}
        return self.add("RNN", x, joined, state, mode="gru", state_outputs=True, **sizes)

    def first(self, op):
        return next(node for node in self.nodes if node["op"] == op)

    def symbol_text(self):
        variables = [i for i, node in enumerate(self.nodes) if node["op"] == "null"]
        symbol = {
            "nodes": self.nodes,
            "arg_nodes": variables,
            "heads": [[len(self.nodes) - 1, 0, 0]],
        }
        return json.dumps(symbol | {"attrs": {"mxnet_version": ["int", 10600]}}, separators=",:")

    def save(self, folder, epoch=1):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "net-symbol.json").write_text(self.symbol_text())
        (folder / f"net-{epoch:04}.params").write_bytes(params_bytes(self.arrays))
        return folder


def small_checkpoint(seed=0, directions=2, layers=1, classes=4):
    """Has every operator that can be converted, with defaults both left and changed."""
    c = Checkpoint(seed)
    data = c.add("null", name="data")
    x = c.add(
        "Convolution",
        data,
        c.weights(3, 1, 3, 3),
        c.weights(3),
        kernel=(3, 3),
        pad=(1, 1),
        num_filter=3,
    )
    x = c.add("Activation", c.batchnorm(x, 3, eps=1e-5, fix_gamma=False), act_type="relu")
    x = c.batchnorm(c.add("Concat", data, x, num_args=2), 4)
    x = c.add("Pooling", x, kernel=(4, 2), stride=(4, 2), pool_type="max")
    window = {"kernel": (2, 3), "stride": (2, 1), "pad": (0, 2), "dilate": (1, 2)}
    x = c.add(
        "Convolution", x, c.weights(2, 2, 2, 3), num_filter=2, num_group=2, no_bias=True, **window
    )
    x = c.add("Pooling", x, kernel=(2, 3), stride=(2, 2), pad=(0, 1), pool_type="avg")
    x = c.add("expand_dims", c.add("Reshape", x, shape=(0, -3, 0)), axis=2)
    x = c.add("squeeze", c.add("Dropout", x, p=0.3), axis=2)
    x = c.gru(c.add("transpose", x, axes=(2, 0, 1)), 4, 3, directions, layers)
    x = c.add("Reshape", x, shape=(-3, -2))
    head = c.weights(classes, 3 * directions), c.weights(classes)
    x = c.add("FullyConnected", x, *head, name="pred_fc", num_hidden=classes)
    x = c.add("Reshape", x, shape=(-4, 70, -1, 0))
    c.add("MakeLoss", c.add("CTCLoss", x, c.add("null", name="label")))
    return c


def windows(x, fill, kernel, stride=(1, 1), pad=(0, 0), dilate=(1, 1), **_):
    x = np.pad(x, [(0, 0), (0, 0), (pad[0],) * 2, (pad[1],) * 2], constant_values=fill)
    span = [(k - 1) * d + 1 for k, d in zip(kernel, dilate, strict=True)]
    return sliding_window_view(x, span, (2, 3))[
        :, :, :: stride[0], :: stride[1], :: dilate[0], :: dilate[1]
    ]


def convolution(x, weight, bias=0, num_group=1, **window):
    groups = zip(
        np.split(windows(x, 0, **window), num_group, 1), np.split(weight, num_group), strict=True
    )
    out = np.concatenate([np.einsum("ncyxij,fcij->nfyx", *group) for group in groups], 1)
    return out + np.reshape(bias, (-1, 1, 1))


def pooling(x, pool_type, **window):
    if pool_type == "max":
        return windows(x, -np.inf, **window).max((4, 5))
    return windows(x, 0, **window).mean((4, 5))


def batchnorm(x, *vectors, eps=1e-3, fix_gamma=True):
    gamma, beta, mean, variance = (vector.reshape(-1, 1, 1) for vector in vectors)
    return (x - mean) / np.sqrt(variance + eps) * (1 if fix_gamma else gamma) + beta


def reshape(x, shape):
    left, out = list(x.shape), []
    for code in np.atleast_1d(shape):
        count = {-2: len(left), -3: 2}.get(code, 1)
        taken, left = left[:count], left[count:]
        out += taken if code in (0, -2) else [np.prod(taken)] if code == -3 else [code]
    return x.reshape(out)


def gru_pass(x, w, r, w_bias, r_bias):
    state, out = np.zeros((x.shape[1], r.shape[1])), []
    for step in x:
        given, kept = np.split(step @ w.T + w_bias, 3, 1), np.split(state @ r.T + r_bias, 3, 1)
        reset, update = (1 / (1 + np.exp(-given[i] - kept[i])) for i in (0, 1))
        state = (1 - update) * np.tanh(given[2] + reset * kept[2]) + update * state
        out.append(state)
    return np.array(out)


def rnn(x, flat, _state, state_size, num_layers, bidirectional, **_):
    steps, rows = (1, -1) if bidirectional else (1,), 3 * state_size
    biases, at = iter(flat[-num_layers * len(steps) * 2 * rows :].reshape(-1, 2, rows)), 0
    for _ in range(num_layers):
        outputs = []
        for step in steps:
            w, r, _ = np.split(flat[at:], [rows * x.shape[2], rows * (x.shape[2] + state_size)])
            at += w.size + r.size
            matrices = w.reshape(rows, -1), r.reshape(rows, -1)
            outputs.append(gru_pass(x[::step], *matrices, *next(biases))[::step])
        x = np.concatenate(outputs, 2)
    return x


OPERATORS = {
    "Activation": lambda x, act_type: np.tanh(x) if act_type == "tanh" else np.maximum(x, 0),
    "BatchNorm": batchnorm,
    "Concat": lambda *parts, **_: np.concatenate(parts, 1),
    "Convolution": convolution,
    "Dropout": lambda x, **_: x,
    "FullyConnected": lambda x, weight, bias, **_: x.reshape(len(x), -1) @ weight.T + bias,
    "Pooling": pooling,
    "RNN": rnn,
    "Reshape": reshape,
    "_rnn_param_concat": lambda *parts, **_: np.concatenate(parts),
    "_zeros": lambda **_: None,
    "expand_dims": np.expand_dims,
    "squeeze": np.squeeze,
    "transpose": np.transpose,
}


def probabilities(checkpoint, data):
    variables, values = checkpoint.arrays | {"data": data.astype(np.float64)}, []
    for node in checkpoint.nodes:
        if node["op"] == "null":
            values.append(variables[node["name"]])
            continue
        attributes = {
            key: text if text[0].islower() else ast.literal_eval(text)
            for key, text in node["attrs"].items()
        }
        values.append(OPERATORS[node["op"]](*(values[i[0]] for i in node["inputs"]), **attributes))
        if node["name"] == "pred_fc":
            return np.exp(values[-1]) / np.exp(values[-1]).sum(1, keepdims=True)
    raise ValueError("no pred_fc")
