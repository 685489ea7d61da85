"""Graphs from PyTorch's exporter."""

import json
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from graphs import assert_close, run_cnocrd, run_onnxruntime
from PIL import Image

pytestmark = pytest.mark.torch
ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("name", ["resnet50", "resnext50_32x4d"])
def test_backbone(cnocrd, tmp_path, monkeypatch, name):
    monkeypatch.syspath_prepend(ROOT / "bench")
    import backbone

    model = tmp_path / "model.onnx"
    backbone.export(name, model)
    for shape in [(1, 3, 64, 96), (2, 3, 45, 33)]:
        x = np.random.default_rng(0).standard_normal(shape, np.float32)
        outputs = run_cnocrd(cnocrd, tmp_path, model, x)
        assert len(outputs) == 4
        assert_close(outputs, run_onnxruntime(model, x))


def export_crnn(path, classes):
    import torch
    from torch import nn

    class Crnn(nn.Module):
        def __init__(self):
            super().__init__()
            layers = []
            for inputs, outputs, pool in [(1, 16, 2), (16, 32, 2), (32, 32, (8, 1))]:
                layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs)]
                layers += [nn.LeakyReLU(0.2), nn.MaxPool2d(pool)]
            self.features = nn.Sequential(*layers)
            self.lstm = nn.LSTM(32, 24, num_layers=2, bidirectional=True)
            self.classify = nn.Linear(48, classes)

        def forward(self, x):
            frames = self.features(x)
            batch, channels, height, width = frames.shape
            frames = frames.view(batch, channels * height, width).permute(2, 0, 1)
            return self.classify(self.lstm(frames)[0]).softmax(2).flatten(0, 1)

    torch.manual_seed(0)
    crnn = Crnn().eval()
    for weight in crnn.parameters():  # large enough to be sure of some character in each frame
        if weight.dim() > 1:
            nn.init.normal_(weight, std=2 / weight[0].numel() ** 0.5)
    crnn.classify.weight.data *= 10
    axes = {"data": {0: "batch", 3: "width"}}
    options = {"input_names": ["data"], "dynamic_axes": axes, "opset_version": 13}
    torch.onnx.export(crnn, (torch.zeros(1, 1, 32, 40),), path, **options)


def test_crnn_is_served(cnocrd, serve, tmp_path):
    labels = ["", *"abcdefghij"]
    folder = tmp_path / "models/crnn"
    folder.mkdir(parents=True)
    (folder / "label_cn.txt").write_text("\n".join(labels[1:]))
    export_crnn(folder / "model.onnx", len(labels))
    line = Image.open(ROOT / "samples/timer.png").convert("L").resize((131, 32))
    line.save(tmp_path / "line.png")
    x = np.asarray(line, np.float32)[None, None] / 255

    pair = np.concatenate([x, 1 - x])
    got = run_cnocrd(cnocrd, tmp_path, folder / "model.onnx", pair)
    assert_close(got, run_onnxruntime(folder / "model.onnx", pair))

    [frames] = run_onnxruntime(folder / "model.onnx", x)
    best = np.where(frames.max(axis=1) > 0.5, frames.argmax(axis=1), 0)
    wanted = "".join(labels[n] for n, before in zip(best, [0, *best], strict=False) if n != before)
    assert len(wanted) > 2
    url = f"{serve('--models', folder.parent).url}/ocr?model=crnn&compat=1"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, (tmp_path / "line.png").read_bytes(), 30) as reply:
        assert json.load(reply)["text"] == wanted


@pytest.mark.parametrize("opset", [13, 20])
def test_lengths_in_and_out(cnocrd, tmp_path, opset):
    """As CnOCR 2 has them: divided rounding down, then used to pack the sequences."""
    import torch
    from torch import nn
    from torch.nn.utils import rnn

    class Reader(nn.Module):
        def __init__(self):
            super().__init__()
            self.features = nn.Sequential(nn.Conv2d(1, 8, 8, 8), nn.GELU(), nn.PReLU(8))
            self.gru = nn.GRU(32, 12, batch_first=True, bidirectional=True)
            self.norm = nn.LayerNorm(24)

        def forward(self, x, lengths):
            frames = self.features(x).flatten(1, 2).transpose(1, 2)
            lengths = torch.div(lengths, 8, rounding_mode="floor")
            packed = rnn.pack_padded_sequence(frames, lengths, True, enforce_sorted=False)
            frames = rnn.pad_packed_sequence(self.gru(packed)[0], True)[0]
            value, gate = self.norm(frames).split(12, 2)
            return value * gate.sigmoid(), lengths

    torch.manual_seed(0)
    model, example = tmp_path / "model.onnx", (torch.zeros(1, 1, 32, 80), torch.tensor([80]))
    axes = {"x": {0: "batch", 3: "width"}, "lengths": {0: "batch"}}
    options = {"input_names": list(axes), "dynamic_axes": axes, "opset_version": opset}
    torch.onnx.export(Reader().eval(), example, model, **options)
    x = np.random.default_rng(0).random((4, 1, 32, 100), np.float32)
    inputs = x, np.array([31, 100, 64, 25])
    assert_close(run_cnocrd(cnocrd, tmp_path, model, *inputs), run_onnxruntime(model, *inputs))
