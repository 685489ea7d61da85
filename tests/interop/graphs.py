"""Building ONNX graphs, and running them in cnocrd and in ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

PASSES = [
    "fold-constants",
    "fuse-output",
    "fuse-activation",
    "fuse-residual",
    "fuse-input",
    "fuse-pool",
    "winograd",
    "concat-in-place",
    "strips",
    "share-memory",
    "skip-flat",
    "shortlist",
    "8-bit",
]


class Builder:
    def __init__(self, seed=0, opset=13):
        self.random = np.random.default_rng(seed)
        self.opset = opset
        self.nodes, self.initializers, self.inputs = [], [], []

    def input(self, shape, name="x"):
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def constant(self, array):
        name = f"constant{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.asarray(array), name))
        return name

    def integers(self, *numbers):
        return self.constant(np.array(numbers, np.int64))

    def noise(self, *shape):
        return self.random.standard_normal(shape).astype(np.float32)

    def weights(self, *shape):
        """Scaled so that a layer's output is about as large as its input."""
        return self.constant(self.noise(*shape) / np.float32(np.sqrt(np.prod(shape[1:]))))

    def positive(self, *shape):
        return self.constant(self.random.uniform(0.5, 1.5, shape).astype(np.float32))

    def node(self, op, *inputs, outputs=1, **attributes):
        names = [f"{op}{len(self.nodes)}_{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(op, inputs, names, f"n{len(self.nodes)}", **attributes))
        return names if outputs > 1 else names[0]

    def batchnorm(self, x, channels):
        given = [self.weights(channels) for _ in range(3)]
        return self.node("BatchNormalization", x, *given, self.positive(channels))

    def save(self, path, *outputs):
        declared = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs
        ]
        graph = helper.make_graph(self.nodes, "test", self.inputs, declared, self.initializers)
        opsets = [helper.make_opsetid("", self.opset)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=7), path)
        return path


def mnist(path):
    """As old exporters wrote it: a batch of -1, and the initializers among the inputs."""
    b = Builder(1, opset=8)
    x = b.input([-1, 1, 28, 28])
    for inputs, outputs, pool in [(1, 8, 2), (8, 16, 3)]:
        x = b.node("Conv", x, b.weights(outputs, inputs, 5, 5), auto_pad="SAME_UPPER")
        x = b.node("Relu", b.node("Add", x, b.weights(outputs, 1, 1)))
        x = b.node("MaxPool", x, kernel_shape=[pool, pool], strides=[pool, pool])
    x = b.node("Reshape", x, b.integers(-1, 256))
    x = b.node("Gemm", x, b.weights(10, 256), b.weights(10), transB=1)
    b.inputs += [helper.make_tensor_value_info(t.name, t.data_type, t.dims) for t in b.initializers]
    return b.save(path, x)


def keras(path):
    b = Builder(2, opset=9)
    x = b.node("Transpose", b.input(["N", 6, 11, 3]), perm=[0, 3, 1, 2])
    x = b.node("Conv", x, b.positive(4, 3, 1, 2), b.positive(4), auto_pad="VALID")
    x = b.node("ScaledTanh", x, alpha=0.9, beta=2.0)
    x = b.node("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2], auto_pad="VALID")
    return b.save(path, b.node("Transpose", x, perm=[0, 2, 3, 1]))


def onnxruntime_session(model):
    """It runs each node as written, so that it is an oracle and not a second optimiser."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(str(model), options)


def run_onnxruntime(model, *inputs):
    session = onnxruntime_session(model)
    names = [given.name for given in session.get_inputs()]
    return session.run(None, dict(zip(names, inputs, strict=True)))


def load_outputs(folder):
    count = len(list(folder.glob("output_*.npy")))
    return [np.load(folder / f"output_{index}.npy") for index in range(count)]


def run_cnocrd(cnocrd, folder, model, *inputs, options=()):
    paths = [folder / f"input_{index}.npy" for index in range(len(inputs))]
    for path, array in zip(paths, inputs, strict=True):
        np.save(path, array)
    cnocrd("run", model, *paths, "-o", folder / "out", *options)
    return load_outputs(folder / "out")


def assert_close(outputs, wanted, tolerance=1e-4, message=""):
    """Within a share of each output's largest value."""
    for got, want in zip(outputs, wanted, strict=True):
        assert (got.shape, got.dtype) == (want.shape, want.dtype), message
        allowed = tolerance * np.abs(want).max(initial=1e-3)
        np.testing.assert_allclose(got, want, rtol=0, atol=allowed, err_msg=message)
