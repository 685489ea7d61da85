"""cnocrd export-numpy, with the Python that it writes."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from graphs import Builder, assert_close, keras, mnist, run_onnxruntime
from random_graphs import random_graph
from test_operators import Cases

ROOT = Path(__file__).resolve().parents[2]


def check(folder):
    command = [sys.executable, "-W", "error", folder / "check.py"]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def assert_agrees(folder, model, x):
    assert_close([runpy.run_path(folder / "model.py")["run"](x)], run_onnxruntime(model, x))


def check_recogniser(cnocrd, model, folder):
    cnocrd("export-numpy", model, "-o", folder)
    assert check(folder).returncode == 0
    for shape in [(1, 1, 32, 9), (2, 1, 32, 203)]:
        assert_agrees(folder, model, np.random.default_rng(0).random(shape, np.float32))

    with np.load(folder / "weights.npz") as archive:
        weights = dict(archive)
    name = max(weights, key=lambda name: weights[name].size)
    weights[name].flat[7] += 0.01
    np.savez(folder / "weights.npz", **weights)
    done = check(folder)
    assert (done.returncode, done.stderr) == (1, f"changed weights: {name}\n")


def test_bundled_recogniser(cnocrd, tmp_path):
    check_recogniser(cnocrd, ROOT / "models/azur_lane/model.onnx", tmp_path)


def test_upstream_recogniser(cnocrd, tmp_path, shared):
    check_recogniser(cnocrd, shared / "upstream/models/azur_lane/model.onnx", tmp_path)


@pytest.mark.parametrize("build", [mnist, keras])
def test_the_check_notices_changed_code(cnocrd, tmp_path, build):
    cnocrd("export-numpy", build(tmp_path / "model.onnx"), "-o", tmp_path)
    assert check(tmp_path).returncode == 0
    script = tmp_path / "model.py"
    script.write_text(script.read_text().replace("return Max(*_taps", "return Min(*_taps"))
    assert check(tmp_path).returncode == 1


@pytest.mark.parametrize("seed", range(200, 216))
def test_random_graph(cnocrd, tmp_path, seed):
    model = tmp_path / "model.onnx"
    x = random_graph(seed, model, one_output=True)
    cnocrd("export-numpy", model, "-o", tmp_path)
    assert_agrees(tmp_path, model, x)


class ConstantCases(Cases):
    def data(self, *shape):
        return self.constant(self.noise(*shape))


@pytest.mark.parametrize("opset", [11, 21])
def test_single_operators(cnocrd, tmp_path, opset):
    """Their results are joined into the one output."""
    c = ConstantCases(opset, opset)
    kinds = [c.convolution, c.pooling, c.broadcasting, c.product]
    kinds += [c.activation, c.along_an_axis, c.splitting]
    parts = [c.node("Reshape", kind(), c.integers(-1)) for kind in kinds for _ in range(30)]
    model = c.save(tmp_path / "model.onnx", c.node("Concat", c.input([1]), *parts, axis=0))
    cnocrd("export-numpy", model, "-o", tmp_path)
    assert_agrees(tmp_path, model, c.noise(1))


def test_a_model_s_texts_stay_text(cnocrd, tmp_path):
    b = Builder()
    y = b.node("Relu", b.input([2], "import os"))
    b.nodes[0].name = "\nraise SystemExit(3)\r\\"
    cnocrd("export-numpy", b.save(tmp_path / "model.onnx", y), "-o", tmp_path)
    assert check(tmp_path).returncode == 0


def test_an_operator_that_cannot_be_exported_is_named(cnocrd, tmp_path):
    b = Builder()
    model = b.save(tmp_path / "model.onnx", b.node("Pad", b.input([2]), b.integers(1, 1)))
    done = cnocrd("export-numpy", model, "-o", tmp_path / "out", status=1)
    assert "node 'n0' (Pad)" in done.stderr and not (tmp_path / "out").exists()
