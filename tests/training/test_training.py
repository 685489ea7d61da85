"""The training program's parts. smoke.sh runs these, from the project's root."""

import itertools
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from training import batches, charsets, export, recipes, render
from training.fonts import FontFile
from training.loss import Loss
from training.network import SIZES, Network
from training.train import Budget, Run

ROOT = Path(__file__).resolve().parents[2]
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
BUNDLED = {
    "azur_lane": charsets.GAME_DIGITS,
    "jp": charsets.japanese(),
    "tw": charsets.traditional(),
    "cnocr": charsets.simplified(),
}


def small_recipe(characters="012 ab"):
    return recipes.custom("test", [FontFile(FONT)], characters, [])


def train_command(*arguments):
    command = [sys.executable, "-m", "training", "custom", "test", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(("name", "count"), [("jp", 6355), ("tw", 5401), ("cnocr", 6763)])
def test_a_character_set_holds_its_whole_standard(name, count):
    assert sum("\u4e00" <= c <= "\u9fff" for c in set(BUNDLED[name])) == count
    assert set(BUNDLED[name]) >= set(map(chr, range(32, 127)))


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_model_matches_its_recipe(name):
    labels = (ROOT / "models" / name / "label_cn.txt").read_text(encoding="utf-8").splitlines()
    assert "".join(labels).replace("<space>", " ") == BUNDLED[name]
    assert len(set(labels)) == len(labels)
    metadata = {
        p.key: p.value for p in onnx.load(ROOT / "models" / name / "model.onnx").metadata_props
    }
    assert metadata["cnocrd.origin"] == "bundled"


@pytest.mark.parametrize("classes", [12, 300])
def test_onnx_runtime_agrees_with_pytorch(classes):
    torch.manual_seed(0)
    network = Network(SIZES["small"], classes)
    for _ in range(100):
        network(torch.rand(2, 1, 32, 16))
    network.eval()
    rows = [0, *range(classes - 1, 2, -1)]
    proto = export.to_onnx(network, rows, recipes.Model("test", ""))
    session = onnxruntime.InferenceSession(proto.SerializeToString())
    for count, width in [(1, 4), (1, 5), (3, 38), (2, 123)]:
        grey = torch.rand(count, 1, 32, width)
        expected = network.head(network(1 - grey))[:, :, rows].log_softmax(2).flatten(0, 1)
        (actual,) = session.run(["softmax_output"], {"data": grey.numpy()})
        np.testing.assert_allclose(np.log(actual), expected.detach().numpy(), atol=0.02)


def test_widths_cover_every_remainder():
    assert {width % 4 for width in render.WIDTHS} == {0, 1, 2, 3}


def test_frame_labels_spell_the_text():
    spans = np.array([[2, 14], [14, 26], [26, 31], [31, 60]], np.float32)
    frames, centres = batches.label_frames(spans, [5, 5, 7, 9], 16)
    decided = [frame for frame in frames if frame != batches.UNDECIDED]
    assert [label for label, _ in itertools.groupby(decided) if label] == [5, 5, 7, 9]
    assert centres == [2, 5, 7, 11]


def test_the_shortlist_keeps_the_loss_of_a_full_softmax(monkeypatch):
    recipe = small_recipe("".join(map(chr, range(33, 127))))
    batch = next(batches.batches(recipe, Random(1)))
    torch.manual_seed(0)
    head = torch.nn.Linear(8, 1095)
    head.bias.data[95:] = -30
    features = torch.randn(*batch.frames.shape, 8)
    loss = Loss(recipe)
    loss.handicaps = torch.zeros(1, 1095)
    short = loss(features, head, batch, 0.5).item()
    monkeypatch.setattr("training.loss.SHORTLIST", 2000)
    assert short == pytest.approx(loss(features, head, batch, 0.5).item(), rel=1e-4)


def test_a_seed_repeats_and_a_checkpoint_resumes(tmp_path):
    def weights(seed, steps, checkpoint=None):
        run = Run(small_recipe(), seed)
        if checkpoint and checkpoint.exists():
            run.resume(checkpoint)
        run.train(Budget(1, steps), checkpoint)
        assert run.progress.steps == steps
        return run.network.head.weight

    first = weights(1, 3, tmp_path / "run.pt")
    assert torch.equal(first, weights(1, 3))
    assert not torch.equal(first, weights(2, 3))
    assert torch.equal(first, weights(2, 3, tmp_path / "run.pt"))
    assert not torch.equal(first, weights(1, 5, tmp_path / "run.pt"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--font", FONT, "--characters", "1艦"], "no font has '艦'"),
        (["--font", __file__, "--characters", "1"], "cannot open face 0"),
        (["--font", FONT, "--characters", "1", "--checkpoint", __file__], "is not a checkpoint"),
    ],
)
def test_bad_input_gets_a_plain_message(tmp_path, arguments, message):
    done = train_command(*arguments, "--steps", 1, "-o", tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
