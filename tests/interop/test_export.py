"""cnocrd export-c, with a real C compiler."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from graphs import Builder, keras, mnist, run_onnxruntime
from random_graphs import random_graph

ROOT = Path(__file__).resolve().parents[2]
STRICT = ["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror"]


def check_passes(folder, level="-O2"):
    sources = sorted(folder.glob("*.c"))
    subprocess.run(["cc", level, *STRICT, *sources, "-lm", "-o", folder / "check"], check=True)
    status = subprocess.run([folder / "check"], timeout=60).returncode
    assert status in (0, 1)
    return status == 0


def export(cnocrd, model, shape, folder):
    cnocrd("export-c", model, "--shape", "x".join(map(str, shape)), "-o", folder)
    return folder


def check_recogniser(cnocrd, model, folder):
    assert check_passes(export(cnocrd, model, (1, 1, 32, 120), folder))
    source = (folder / "model.c").read_text()
    assert re.findall(r"#include (\S+)", source) == ['"model.h"', "<math.h>"]
    changed, count = re.subn(r"(weights\[\] = \{\s+)(\S+),", r"\1\2 + 0.5f,", source, count=1)
    assert count == 1
    (folder / "model.c").write_text(changed)
    assert not check_passes(folder)


def test_bundled_recogniser(cnocrd, tmp_path):
    check_recogniser(cnocrd, ROOT / "models/azur_lane/model.onnx", tmp_path)


def test_upstream_recogniser(cnocrd, tmp_path, shared):
    check_recogniser(cnocrd, shared / "upstream/models/azur_lane/model.onnx", tmp_path)


@pytest.mark.parametrize("build, shape", [(mnist, (4, 1, 28, 28)), (keras, (1, 6, 11, 3))])
def test_the_function_agrees_with_onnxruntime(cnocrd, tmp_path, build, shape):
    model = build(tmp_path / "model.onnx")
    folder = export(cnocrd, model, shape, tmp_path / "new/folder")
    assert check_passes(folder)
    subprocess.run(
        ["cc", "-shared", "-fPIC", "model.c", "-lm", "-o", "m.so"], cwd=folder, check=True
    )
    x = np.random.default_rng(0).random(shape, np.float32) - 0.5
    [want] = run_onnxruntime(model, x)
    got = np.empty_like(want)
    np.ctypeslib.load_library("m", folder).model_run(*map(np.ctypeslib.as_ctypes, (x, got)))
    np.testing.assert_allclose(got, want, atol=1e-5)


@pytest.mark.parametrize("seed", range(100, 116))
def test_random_graph(cnocrd, tmp_path, seed):
    x = random_graph(seed, tmp_path / "model.onnx", one_output=True)
    assert check_passes(export(cnocrd, tmp_path / "model.onnx", x.shape, tmp_path), "-O0")


def test_a_node_name_stays_a_comment(cnocrd, tmp_path):
    b = Builder()
    y = b.node("ReduceMean", b.input([2, 3, 4]), axes=[1])
    b.nodes[0].name = "*/ broken /*\n#error ??/\\"
    cnocrd("export-c", b.save(tmp_path / "model.onnx", y), "-o", tmp_path)
    assert check_passes(tmp_path)


def test_an_operator_that_cannot_be_exported_is_named(cnocrd, tmp_path):
    b = Builder()
    model = b.save(tmp_path / "model.onnx", b.node("Pad", b.input([2]), b.integers(1, 1)))
    done = cnocrd("export-c", model, "-o", tmp_path / "out", status=1)
    assert "node 'n0' (Pad)" in done.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("shape", [[], ["--shape", "1x"], ["--shape", "1x0x3"], ["--shape", "a"]])
def test_a_missing_or_malformed_shape_is_wrong_usage(cnocrd, tmp_path, shape):
    done = cnocrd("export-c", mnist(tmp_path / "model.onnx"), *shape, "-o", tmp_path, status=2)
    assert "shape" in done.stderr
