"""8-bit convolutions and the shortlist of classes, against ONNX Runtime's floats."""

import platform
from pathlib import Path

import numpy as np
import onnx
import pytest
from graphs import Builder, assert_close, run_cnocrd, run_onnxruntime

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="no 8-bit kernels here")
ROOT = Path(__file__).resolve().parents[2]
ISAS = [[], ["--isa", "avx2"]]


@pytest.fixture
def picture():
    """Flat panels, with a patch of noise."""
    x = np.full((1, 3, 300, 210), 0.8, np.float32)
    x[:, 1, 120:, 40:] = 0.2
    x[:, :, 50:90, 100:170] = np.random.default_rng(0).random((3, 40, 70))
    return x


@pytest.fixture
def ranged(tmp_path, monkeypatch, picture):
    monkeypatch.syspath_prepend(ROOT / "training")
    from ranges import add_ranges

    b = Builder()
    x = b.node("Mul", b.input([1, 3, "H", "W"]), b.constant(np.float32(2)))
    x = b.node("Sub", x, b.constant(np.float32(1)))
    for inputs, outputs, size, stride in [(3, 16, 4, 2), (16, 40, 3, 2), (40, 32, 3, 1)]:
        given = b.weights(outputs, inputs, size, size), b.weights(outputs)
        x = b.node("Relu", b.node("Conv", x, *given, pads=[1] * 4, strides=[stride] * 2))
    x = b.node("Add", x, b.node("Conv", x, b.weights(32, 32, 1, 3), pads=[0, 1, 0, 1]))
    path = b.save(tmp_path / "model.onnx", b.node("Conv", x, b.weights(5, 32, 1, 1)))
    model = onnx.load(path)
    add_ranges(model, [picture])
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("isa", ISAS)
def test_convolutions(cnocrd, tmp_path, ranged, picture, isa):
    def run(*options):
        return run_cnocrd(cnocrd, tmp_path, ranged, picture, options=[*isa, *options])

    [want], [got] = run_onnxruntime(ranged, picture), run()
    assert 1e-4 < (got - want).std() / want.std() < 0.04
    assert_close([got], [want], 0.1)
    assert_close(run("--disable", "8-bit"), [want])
    assert_close(run("--precision", "float"), [want])
    np.testing.assert_array_equal(run("--disable", "skip-flat")[0], got)


def test_a_malformed_range_is_refused(cnocrd, tmp_path, ranged, picture):
    model = onnx.load(ranged)
    model.metadata_props[0].value = "-1.0 1.0"
    onnx.save(model, ranged)
    np.save(tmp_path / "x.npy", picture)
    done = cnocrd("run", ranged, tmp_path / "x.npy", "-o", tmp_path, status=1)
    assert "two whole numbers" in done.stderr


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("op, axis", [("Gemm", 1), ("MatMul", -1), ("MatMul", 1)])
def test_shortlist(cnocrd, tmp_path, op, axis, isa):
    b, shape = Builder(), [37, 64] if op == "Gemm" else [2, 19, 64]
    w, bias = b.noise(3001, 64) * 0.6 + b.noise(64), b.constant(b.noise(3001))
    if op == "Gemm":
        y = b.node(op, b.input(shape), b.constant(w), bias, transB=1)
    else:
        y = b.node("Add", b.node(op, b.input(shape), b.constant(w.T)), bias)
    model, x = b.save(tmp_path / "model.onnx", b.node("Softmax", y, axis=axis)), b.noise(*shape)
    [want], [got] = run_onnxruntime(model, x), run_cnocrd(cnocrd, tmp_path, model, x, options=isa)
    likely = want > 2e-4
    np.testing.assert_allclose(got[likely], want[likely], rtol=1e-3)
    np.testing.assert_allclose(got, want, rtol=0.6, atol=1e-30)
    assert (axis == 1 and op == "MatMul") == np.allclose(got, want, rtol=1e-3, atol=1e-30)
    [exact] = run_cnocrd(cnocrd, tmp_path, model, x, options=["--disable", "shortlist"])
    np.testing.assert_allclose(exact, want, rtol=1e-3, atol=1e-30)
