"""The recognisers give ONNX Runtime's probabilities, on each instruction set."""

from pathlib import Path

import numpy as np
import pytest
from graphs import onnxruntime_session, run_cnocrd
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
SHAPES = [(1, width) for width in (4, 5, 7, 13, 82, 100, 191, 280, 1001)] + [(3, 50)]


def lines(batch, width):
    """Text, for probabilities that vary, under some noise."""
    sample = Image.open(ROOT / "samples/timer.png").convert("L").resize((130, 32))
    tiled = np.tile(np.asarray(sample, np.float32) / 255, (1, batch * width // 130 + 1))
    pieces = np.stack([tiled[None, :, n * width : (n + 1) * width] for n in range(batch)])
    noise = np.random.default_rng(width).uniform(0, 0.2, pieces.shape)
    return (0.8 * pieces + noise).astype(np.float32)


def check(cnocrd, folder, model, isa):
    np.save(folder / "probe.npy", lines(1, 8))
    probe = cnocrd("run", model, folder / "probe.npy", "-o", folder, "--isa", isa, status=None)
    if "this CPU cannot run" in probe.stderr:
        pytest.skip(f"this CPU cannot run {isa}")
    session, worst = onnxruntime_session(model), 0
    for x in (lines(*shape) for shape in SHAPES):
        [got] = run_cnocrd(cnocrd, folder, model, x, options=["--isa", isa, "--precision", "float"])
        [want] = session.run(None, {"data": x})
        assert got.shape == want.shape
        worst = np.maximum(worst, np.abs(got - want).max())
    print(f"{model.parent.name} on {isa}: at most {worst:.1e} apart")
    assert worst < 1e-3


each_isa = pytest.mark.parametrize("isa", ["avx512", "avx2", "neon", "blas"])


@each_isa
@pytest.mark.parametrize("name", ["azur_lane", "shared-network"])
def test_bundled(cnocrd, tmp_path, name, isa):
    check(cnocrd, tmp_path, ROOT / "models" / name / "model.onnx", isa)


@each_isa
@pytest.mark.parametrize("name", ["azur_lane", "azur_lane_jp"])
def test_upstream(cnocrd, tmp_path, shared, name, isa):
    check(cnocrd, tmp_path, shared / "upstream/models" / name / "model.onnx", isa)
