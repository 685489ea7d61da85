"""Seeded graphs in the style of convolutional networks, with every sort of awkward size."""

from dataclasses import dataclass

import numpy as np
from graphs import Builder


@dataclass
class Image:
    name: str
    channels: int
    height: int
    width: int

    def named(self, name, channels=None):
        return Image(name, channels or self.channels, self.height, self.width)


class RandomGraph(Builder):
    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def conv(self, x, same=False):
        kind = self.pick("3x3", "3x3", "1x1", "any", "depthwise", "groups")
        size = {"3x3": [3, 3], "1x1": [1, 1]}.get(kind, [self.pick(1, 2, 3), self.pick(1, 3, 5)])
        plain = kind == "3x3" or same
        strides = [1, 1] if plain else [self.pick(1, 1, 2), self.pick(1, 1, 2, 3)]
        dilations = [1, 1] if kind == "3x3" else [self.pick(1, 1, 2), self.pick(1, 1, 2)]
        spans = [(n - 1) * d for n, d in zip(size, dilations, strict=True)]
        pads = [self.pick(0, 1, 1, 3) for _ in range(4)] if self.pick(0, 1) else [0] * 4
        if same or x.height <= spans[0] or x.width <= spans[1]:
            pads = [s // 2 for s in spans] + [s - s // 2 for s in spans]
        groups = {"depthwise": x.channels, "groups": 2 - x.channels % 2}.get(kind, 1)
        outputs = groups * (1 if kind == "depthwise" else self.pick(1, 3, 8, 17, 24, 40))
        given = [self.weights(outputs, x.channels // groups, *size)]
        given += [self.weights(outputs)] * self.pick(0, 1)
        attributes = {"strides": strides, "dilations": dilations, "pads": pads, "group": groups}
        height, width = (
            (n + pads[axis] + pads[axis + 2] - spans[axis] - 1) // strides[axis] + 1
            for axis, n in enumerate([x.height, x.width])
        )
        return Image(self.node("Conv", x.name, *given, **attributes), outputs, height, width)

    def pool(self, x):
        size = [min(self.pick(1, 2, 2, 3), n) for n in (x.height, x.width)]
        if self.pick(0, 1):
            name = self.node("MaxPool", x.name, kernel_shape=size, strides=size)
            return Image(name, x.channels, x.height // size[0], x.width // size[1])
        op = self.pick("MaxPool", "AveragePool")
        extra = {"count_include_pad": self.pick(0, 1)} if op == "AveragePool" else {}
        return x.named(self.node(op, x.name, kernel_shape=[3, 3], pads=[1] * 4, **extra))

    def normalize(self, x):
        return x.named(self.batchnorm(x.name, x.channels))

    def spelled_activation(self, x):
        """As exporters write those that their opset lacks, and some near misses."""

        def scaled(op, value, number):
            return self.node(op, value, self.constant(np.full(self.pick([], [1]), number, "f4")))

        kind = self.pick("Gelu", "Swish", "HardSwish", "HardSigmoid", "Relu")
        if kind == "Gelu":
            gate = scaled("Add", self.node("Erf", scaled("Div", x, 2**0.5)), 1)
        elif kind == "Swish":
            gate = self.node("Sigmoid", scaled("Mul", x, 1.7))
        elif kind == "HardSwish":
            bounds = [self.constant(np.float32(n)) for n in (0, 6)]
            gate = self.node("Clip", scaled("Add", x, 3), *bounds)
        else:
            gate = self.node(kind, x)
        other = self.pick(x, x, x, gate)
        y = scaled("Mul", self.node("Mul", *[other, gate][:: self.pick(1, -1)]), 0.3)
        return scaled("Sub", y, 0.25) if self.pick(0, 1) else y

    def activate(self, x):
        if self.pick(0, 0, 0, 1):
            return x.named(self.spelled_activation(x.name))
        return x.named(self.node(self.pick("Relu", "Relu", "Relu", "Tanh", "LeakyRelu"), x.name))

    def arithmetic(self, x):
        shape = self.pick([x.channels, 1, 1], [1, x.channels, 1, 1], [1], [x.height, 1])
        operand = self.positive(*shape)
        if self.pick(0, 1):
            operand = self.node("Sqrt", operand)  # something to fold
        op = self.pick("Add", "Sub", "Mul", "Div")
        operands = [x.name, operand][:: 1 if op == "Div" else self.pick(1, -1)]
        return x.named(self.node(op, *operands))

    def dense_block(self, x):
        new = self.conv(self.activate(self.normalize(x)), same=True)
        parts = self.pick([x, new], [x, new], [new, x], [new, x, new])
        joined = self.node("Concat", *[part.name for part in parts], axis=1)
        return x.named(joined, sum(part.channels for part in parts))

    def residual(self, x):
        new = self.conv(x, same=True)
        back = self.node("Conv", new.name, self.weights(x.channels, new.channels, 1, 1))
        return x.named(self.node("Add", x.name, back))

    def down_and_up(self, x):
        """A coarser level with a skip connection, if the sides are even."""
        if x.height % 2 or x.width % 2:
            return self.excite(x)
        coarse = self.node("Conv", x.name, self.weights(8, x.channels, 2, 2), strides=[2, 2])
        coarse = self.conv(Image(coarse, 8, x.height // 2, x.width // 2), same=True)
        if self.pick(0, 1):
            w = self.weights(coarse.channels, x.channels, 2, 2)
            y = self.node("ConvTranspose", coarse.name, w, strides=[2, 2])
            return x.named(self.node("Add", x.name, y))
        y = self.node("Resize", coarse.name, "", self.constant(np.float32([1, 1, 2, 2])))
        return x.named(self.node("Concat", x.name, y, axis=1), x.channels + coarse.channels)

    def excite(self, x):
        gate = self.node("Sigmoid", self.node("GlobalAveragePool", x.name))
        return x.named(self.node("Mul", *[x.name, gate][:: self.pick(1, -1)]))

    def mirror(self, x):
        bounds = [self.integers(n) for n in (-1, -(2**62), self.pick(1, 2, 3), -1)]
        return x.named(self.node("Slice", x.name, *bounds))

    def fusable(self, x):
        x = self.conv(x)
        for stage in (self.normalize, self.arithmetic, self.activate, self.pool):
            x = stage(x) if self.pick(0, 1, 1) else x
        return x

    def head(self, x):
        """Columns become frames, for a recurrent layer and a classifier."""
        hidden, features = self.pick(3, 16, 37), x.channels * x.height
        frames = self.node("Transpose", x.name, perm=[3, 0, 1, 2])
        frames = self.node("Reshape", frames, self.integers(0, 0, -1))
        direction = self.pick("forward", "reverse", "bidirectional")
        count = 2 if direction == "bidirectional" else 1
        op, gates = self.pick(("GRU", 3), ("GRU", 3), ("LSTM", 4))
        extra = {"linear_before_reset": self.pick(0, 1)} if op == "GRU" else {}
        given = [
            self.constant(self.noise(count, gates * hidden, n) / np.float32(np.sqrt(n)))
            for n in (features, hidden)
        ] + [self.weights(count, 2 * gates * hidden)]
        y = self.node(op, frames, *given, hidden_size=hidden, direction=direction, **extra)
        y = self.node("Transpose", y, perm=[0, 2, 1, 3])
        y = self.node("Reshape", y, self.integers(-1, count * hidden))
        y = self.node("Gemm", y, self.weights(21, count * hidden), self.weights(21), transB=1)
        y = self.node("Relu", self.batchnorm(y, 21))
        return self.node(self.pick("Softmax", "LogSoftmax"), y)


def random_graph(seed, path, one_output=False):
    """Writes a model, and returns an input for it. Half of them are long lines."""
    g = RandomGraph(seed)
    batch, width = g.pick((1, 1500), (1, 701), (1, 23), (3, 9))
    shape = [batch, g.pick(1, 3, 9), g.pick(9, 12, 16), width]
    images = [Image(g.input(shape), *shape[1:])]
    layers = [g.fusable] * 3 + [g.dense_block] * 3 + [g.residual, g.pool, g.activate, g.mirror]
    for _ in range(g.pick(3, 5, 7)):
        images.append(g.pick(*layers)(images[-1]))
    outputs = [g.head(images[-1]) if g.pick(0, 1) else images[-1].name]
    if not one_output and g.pick(0, 0, 1):
        outputs.append(g.pick(*images[1:-1]).name)
    g.save(path, *outputs)
    return g.noise(*shape)


def random_picture_graph(seed, path):
    """The same for pictures: high enough for blocks, and mostly large enough for strips."""
    g = RandomGraph(seed)
    shape = [1, g.pick(3, 9), *g.pick((400, 360), (322, 500), (1000, 150), (301, 20))]
    x = Image(g.input(shape), *shape[1:])
    layers = [g.fusable, g.dense_block, g.residual, g.pool, g.activate, g.excite]
    for _ in range(4):
        x = g.pick(*layers, *[g.down_and_up] * 3)(x)
    g.save(path, x.name)
    return g.noise(*shape)
