"""Single operators with random shapes and attributes, against ONNX Runtime."""

import numpy as np
import pytest
from graphs import assert_close, run_cnocrd, run_onnxruntime
from random_graphs import RandomGraph


class Cases(RandomGraph):
    """Each kind of case adds a node with inputs of its own, and returns its output."""

    def __init__(self, seed, opset):
        super().__init__(seed, opset)
        self.feeds = []

    def data(self, *shape):
        self.feeds.append(self.noise(*shape))
        return self.input(shape, f"x{len(self.feeds)}")

    def numbers(self, count, *choices):
        return [self.pick(*choices) for _ in range(count)]

    def window(self, count, dilate):
        size = self.numbers(count, 1, 2, 3, 4)
        given = {"kernel_shape": size, "strides": [min(n, self.pick(1, 2, 3)) for n in size]}
        mode = self.pick("NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
        if mode == "NOTSET":
            given["pads"] = [min(n - 1, self.pick(0, 1, 2)) for n in size * 2]
        if dilate and not mode.startswith("SAME"):
            given["dilations"] = self.numbers(count, 1, 2)
        return given | {"auto_pad": mode}

    def convolution(self):
        count, groups, inputs = self.pick(1, 2), self.pick(1, 1, 3), self.pick(1, 2, 20)
        window = self.window(count, dilate=True)
        x = self.data(self.pick(1, 2), groups * inputs, *self.numbers(count, 7, 8, 13))
        w = self.weights(groups * self.pick(1, 2, 33), inputs, *window["kernel_shape"])
        return self.node("Conv", x, w, group=groups, **window)

    def pooling(self):
        count, op = self.pick(1, 2), self.pick("MaxPool", "AveragePool")
        window = self.window(count, dilate=op == "MaxPool")
        window["ceil_mode"] = self.pick(0, 1) if "pads" in window else 0
        if op == "AveragePool":
            window["count_include_pad"] = self.pick(0, 1)
        return self.node(
            op, self.data(2, self.pick(1, 11), *self.numbers(count, 7, 8, 13)), **window
        )

    def broadcasting(self):
        shape = self.numbers(4, 1, 2, 5)
        op = self.pick("Add", "Sub", "Mul", "Sum")
        shapes = [
            [self.pick(1, n, n) for n in shape[self.pick(0, 0, 2, 4) :]]
            for _ in range(self.pick(1, 3) if op == "Sum" else 2)
        ]
        return self.node(op, *(self.data(*own) for own in shapes))

    def product(self):
        m, k, n = self.numbers(3, 1, 3, 20)
        second = self.pick(self.data, lambda *shape: self.constant(self.noise(*shape)))
        if self.pick(0, 1):
            a = self.pick([k], [m, k], [2, m, k], [3, 1, m, k])
            b = self.pick([k], [k, n], [2, k, n], [1, 2, k, n])
            return self.node("MatMul", self.data(*a), second(*b))
        flip_a, flip_b = self.numbers(2, 0, 1)
        a, b = self.data(*([k, m] if flip_a else [m, k])), second(*([n, k] if flip_b else [k, n]))
        c = self.pick(self.data, second)(*self.pick([], [n], [1, n], [m, 1], [m, n]))
        return self.node("Gemm", a, b, c, transA=flip_a, transB=flip_b, alpha=0.5, beta=-2.0)

    def strided(self):
        """A view that is neither dense nor forwards, for other operators to read."""
        x = self.node("Transpose", self.data(5, 6, 7), perm=self.random.permutation(3).tolist())
        steps = self.numbers(2, 1, 2, -1, -3)
        starts = [self.pick(0, 1, -99) if step > 0 else self.pick(-1, 3, 99) for step in steps]
        ends = [self.pick(-1, 4, 2**62) if step > 0 else self.pick(0, -99) for step in steps]
        given = [self.integers(*numbers) for numbers in (starts, ends, [-1, 0], steps)]
        return self.node("Slice", x, *given)

    def along_an_axis(self):
        x, axis = self.strided(), self.pick(0, 1, 2, -1, -3)
        op = self.pick("Softmax", "LogSoftmax", "Flatten", "Concat", "Gather", "ReduceMean")
        if op == "ReduceMean" and self.opset >= 18:
            return self.node(op, x, self.integers(axis), keepdims=self.pick(0, 1))
        if op == "ReduceMean":
            return self.node(op, x, axes=[axis], keepdims=self.pick(0, 1))
        others = {"Concat": [x], "Gather": [self.constant(np.array([[0], [-1]], np.int32))]}
        return self.node(op, x, *others.get(op, []), axis=axis)

    def transposed_convolution(self):
        count, groups, inputs = self.pick(1, 2, 2), self.pick(1, 1, 3), self.pick(1, 2, 20)
        size, outputs = self.numbers(count, 1, 2, 2, 3), self.pick(1, 2, 17)
        given = {"strides": size}
        if self.pick(0, 1):
            given = {
                "strides": self.numbers(count, 2, 3),
                "dilations": self.numbers(count, 1, 2),
                "pads": self.numbers(2 * count, 0, 1),
                "output_padding": self.numbers(count, 0, 1),
            }
        x = self.data(self.pick(1, 2), groups * inputs, *self.numbers(count, 3, 8))
        w, bias = self.weights(groups * inputs, outputs, *size), self.weights(groups * outputs)
        y = self.node("ConvTranspose", x, w, bias, group=groups, **given)
        y = self.batchnorm(y, groups * outputs) if self.pick(0, 1) else y
        return self.node(self.pick("Identity", "Relu", "Sigmoid"), y)

    def resizing(self):
        x = self.data(self.pick(1, 2), self.pick(4, 20), *self.numbers(2, 4, 8))
        if self.pick(0, 0, 0, 1):
            return self.node("DepthToSpace", x, blocksize=2, mode=self.pick("DCR", "CRD"))
        mapping = self.pick("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
        scales = self.numbers(2, 0.25, 0.5, 1, 2, 2, 4, *[1.3] * (mapping != "align_corners"))
        given = [self.constant(np.float32(numbers)) for numbers in ([], [1, 1, *scales])]
        return self.node(
            "Resize",
            x,
            *given,
            mode=self.pick("nearest", "linear"),
            coordinate_transformation_mode=mapping,
            nearest_mode=self.pick("floor", "ceil", "round_prefer_floor", "round_prefer_ceil"),
        )

    def activation(self):
        """Alone, or in the epilogue of a product, with or without a residual."""
        x = self.pick(self.strided, lambda: self.data(), lambda: self.data(3, 19))()
        if self.pick(0, 1):
            x = self.node("MatMul", self.data(2, 5, 7), self.weights(7, 19))
            x = self.node("Add", x, self.pick(self.weights, self.data)(19))
            x = self.node("Add", self.data(2, 5, 19), x) if self.pick(0, 1) else x
        if self.opset >= 20 and self.pick(0, 0, 1):
            return self.node("Gelu", x, approximate=self.pick("none", "tanh"))
        return self.spelled_activation(x)

    def splitting(self):
        x, axis = self.data(5, 6, 7), self.pick(1, -2)
        if self.opset >= 18:
            parts = self.node("Split", x, outputs=3, axis=self.pick(0, 1, 2), num_outputs=3)
        elif self.opset >= 13:
            parts = self.node("Split", x, self.integers(1, 2, 3), outputs=3, axis=axis)
        else:
            parts = self.node("Split", x, outputs=3, axis=axis, split=[3, 1, 2])
        return self.node("Tanh", self.pick(*parts))


KINDS = ["convolution", "transposed_convolution", "pooling", "resizing", "broadcasting"]
KINDS += ["product", "activation", "along_an_axis", "splitting"]


@pytest.mark.parametrize("opset", [11, 17, 21])
@pytest.mark.parametrize("kind", KINDS)
def test_random_cases(cnocrd, tmp_path, kind, opset):
    cases = Cases(opset, opset)
    model = cases.save(tmp_path / "model.onnx", *(getattr(cases, kind)() for _ in range(80)))
    wanted = run_onnxruntime(model, *cases.feeds)
    assert_close(run_cnocrd(cnocrd, tmp_path, model, *cases.feeds), wanted, 1e-5)
