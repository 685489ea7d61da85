"""Graphs other than ours, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
from graphs import PASSES, Builder, assert_close, keras, mnist, run_cnocrd, run_onnxruntime
from random_graphs import random_graph, random_picture_graph


def test_mnist(cnocrd, tmp_path):
    model = mnist(tmp_path / "model.onnx")
    x = np.random.default_rng(0).random((4, 1, 28, 28), np.float32)
    assert_close(run_cnocrd(cnocrd, tmp_path, model, x), run_onnxruntime(model, x), 1e-5)


def test_keras_style(cnocrd, tmp_path):
    model = keras(tmp_path / "model.onnx")
    x = np.random.default_rng(0).random((2, 6, 11, 3), np.float32) / 10 - 0.05
    [got], [want] = run_cnocrd(cnocrd, tmp_path, model, x), run_onnxruntime(model, x)
    np.testing.assert_allclose(got, want, rtol=1e-5, strict=True)


@pytest.mark.parametrize("seed", range(40))
def test_random_graph_with_each_pass_on_and_off(cnocrd, tmp_path, seed):
    model = tmp_path / "model.onnx"
    x = random_graph(seed, model)
    wanted = run_onnxruntime(model, x)
    settings = [[], ["--isa", "blas"]] + [["--disable", name] for name in [*PASSES, "all"]]
    for options in settings:
        outputs = run_cnocrd(cnocrd, tmp_path, model, x, options=options)
        assert_close(outputs, wanted, message=" ".join(options))


@pytest.mark.parametrize("seed", range(16))
def test_random_graph_on_a_picture(cnocrd, tmp_path, seed):
    model = tmp_path / "model.onnx"
    x = random_picture_graph(seed, model)
    assert_close(run_cnocrd(cnocrd, tmp_path, model, x), run_onnxruntime(model, x))


def test_external_data_is_read_only_beside_the_model(cnocrd, tmp_path):
    whole = mnist(tmp_path / "whole.onnx")
    x = np.random.default_rng(0).random((1, 1, 28, 28), np.float32)
    model = tmp_path / "folder/model.onnx"
    data = model.with_name("model.onnx.data")
    model.parent.mkdir()
    options = {"save_as_external_data": True, "location": data.name, "size_threshold": 0}
    onnx.save(onnx.load(whole), model, **options)
    assert_close(run_cnocrd(cnocrd, tmp_path, model, x), run_onnxruntime(whole, x))

    def refusal():
        return cnocrd("run", model, tmp_path / "input_0.npy", "-o", tmp_path, status=1).stderr

    outside = data.rename(tmp_path / data.name)
    assert data.name in refusal()
    data.write_bytes(outside.read_bytes()[:-1])
    assert "cut short" in refusal()
    data.unlink()
    data.symlink_to(outside)
    assert "beside the model" in refusal()
    for location in [f"../{data.name}", str(outside)]:
        graph = onnx.load(model, load_external_data=False)
        graph.graph.initializer[0].external_data[0].value = location
        model.write_bytes(graph.SerializeToString())
        assert f"beside the model, not in '{location}'" in refusal()


def test_every_pass_is_tried(cnocrd):
    done = cnocrd("run", "--disable", "none", "model.onnx", "-o", "out", status=2)
    assert f"there are {', '.join(PASSES)}, and all" in done.stderr


@pytest.mark.parametrize("op, gates, states", [("GRU", 3, 1), ("LSTM", 4, 2)])
def test_recurrent_lengths_and_states(cnocrd, tmp_path, op, gates, states):
    b = Builder()
    given = [b.weights(2, gates * 5, 4), b.weights(2, gates * 5, 5), b.weights(2, gates * 10)]
    given += [b.constant(np.array([6, 2, 4], np.int32))]
    given += [b.weights(2, 3, 5) for _ in range(states)] + [b.weights(2, 15)] * (states - 1)
    options = {"outputs": 1 + states, "hidden_size": 5, "direction": "bidirectional"}
    model = b.save(tmp_path / "model.onnx", *b.node(op, b.input([6, 3, 4]), *given, **options))
    x = b.noise(6, 3, 4)
    assert_close(run_cnocrd(cnocrd, tmp_path, model, x), run_onnxruntime(model, x))


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect"])
def test_pad_after_a_convolution(cnocrd, tmp_path, mode):
    b = Builder()
    y = b.node("Conv", b.input([2, 3, 5, 6]), b.weights(4, 3, 1, 1))
    y = b.node("Pad", y, b.integers(0, 1, 2, -1, 0, 0, 3, 2), mode=mode)
    model, x = b.save(tmp_path / "model.onnx", y), b.noise(2, 3, 5, 6)
    assert_close(run_cnocrd(cnocrd, tmp_path, model, x), run_onnxruntime(model, x))


def test_every_float16_is_widened_exactly(cnocrd, tmp_path):
    b = Builder()
    halves = np.arange(65536, dtype=np.uint16).view(np.float16)
    model = b.save(tmp_path / "model.onnx", b.node("Cast", b.constant(halves), to=1))
    np.testing.assert_array_equal(run_cnocrd(cnocrd, tmp_path, model)[0], halves.astype("f4"))


def test_weights_stored_as_bytes(cnocrd, tmp_path):
    b = Builder()
    stored = b.constant(np.arange(-128, 128, dtype=np.int8).reshape(16, 4, 2, 2))
    w = b.node("Mul", b.node("Cast", stored, to=1), b.positive(16, 1, 1, 1))
    model = b.save(tmp_path / "model.onnx", b.node("Conv", b.input([1, 4, 3, 3]), w))
    x = b.noise(1, 4, 3, 3)
    assert_close(run_cnocrd(cnocrd, tmp_path, model, x), run_onnxruntime(model, x))


@pytest.mark.parametrize("saved", [np.asfortranarray, lambda x: x.astype(">f4")])
def test_npy_in_another_order(cnocrd, tmp_path, saved):
    b = Builder()
    model = b.save(tmp_path / "model.onnx", b.node("Identity", b.input(None)))
    x = b.noise(2, 3, 4)
    np.testing.assert_array_equal(run_cnocrd(cnocrd, tmp_path, model, saved(x))[0], x)


@pytest.mark.parametrize(
    "build, words",
    [
        (lambda b, x: b.node("Cos", x), "node 'n0' (Cos): this operator is not supported"),
        (lambda b, x: b.node("Relu", x, slope=2), "attribute 'slope' is not supported"),
        (lambda b, x: b.node("Softmax", x, axis=1.5), "attribute 'axis' has the wrong type"),
        (lambda b, x: b.node("Relu", "nothing"), "no earlier node makes its input 'nothing'"),
        (lambda b, x: b.node("Conv", x, b.weights(4, 2, 1, 1)), "need 2 channels"),
        (lambda b, x: b.node("Conv", x, b.weights(4, 3, 9, 9)), "smaller than the window"),
        (lambda b, x: b.node("Reshape", x, b.integers(7, -1)), "cannot reshape [1,3,4,4]"),
        (lambda b, x: b.node("Gather", x, b.integers(1)), "has no index 1"),
        (lambda b, x: b.node("Expand", x, b.integers(2**40, 1, 1, 1)), "past the limit"),
        (lambda b, x: b.node("Reshape", x, b.node("Cast", x, to=7)), "not from data"),
    ],
)
def test_a_faulty_graph_is_refused_by_file_and_node(cnocrd, tmp_path, build, words):
    b = Builder()
    model = b.save(tmp_path / "model.onnx", build(b, b.input([1, 3, 4, 4])))
    np.save(tmp_path / "x.npy", b.noise(1, 3, 4, 4))
    done = cnocrd("run", model, tmp_path / "x.npy", "-o", tmp_path, status=1)
    assert f"{model}: node 'n" in done.stderr and words in done.stderr


@pytest.mark.parametrize(
    "x, words",
    [
        (np.zeros((1, 1, 28, 28)), "the type '<f8' is not supported"),
        (np.zeros((1, 28, 28), "f4"), "is float32 [1,28,28], need float32 [?,1,28,28]"),
    ],
)
def test_a_wrong_input_is_refused(cnocrd, tmp_path, x, words):
    np.save(tmp_path / "x.npy", x)
    model = mnist(tmp_path / "model.onnx")
    assert words in cnocrd("run", model, tmp_path / "x.npy", "-o", tmp_path, status=1).stderr
