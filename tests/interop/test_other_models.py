"""Recognisers from other exporters: other layouts, strides and kinds of output.

Each is a single convolution that reads a bar code: ink in row n stands for class n.
"""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

LABELS = "abc"
CLASSES = len(LABELS) + 1


def write_model(folder, ending="softmax", layout="TC", stride=4, height=32, gain=20.0, **metadata):
    weights = np.zeros((CLASSES, 1, height, stride), np.float32)
    for label in range(1, CLASSES):
        weights[label, 0, label] = -gain / stride
    shapes = {"TC": [-1, CLASSES], "TNC": [-1, 1, CLASSES], "NTC": [1, -1, CLASSES]}
    constants = {
        "w": weights,
        "b": np.array([gain / 2] + [gain] * len(LABELS), np.float32),
        "shape": np.array(shapes.get(layout, [1, CLASSES, -1])),
        "shift": np.array(-gain, np.float32),
    }
    last = {
        "softmax": helper.make_node("Softmax", ["logits"], ["y"], axis=-1),
        "wrong_axis": helper.make_node("Softmax", ["logits"], ["y"], axis=0),
        "logits": helper.make_node("Identity", ["logits"], ["y"]),
        "negative": helper.make_node("Add", ["logits", "shift"], ["y"]),
    }
    nodes = [
        helper.make_node("Conv", ["x", "w", "b"], ["map"], strides=[1, stride]),
        helper.make_node(
            "Transpose",
            ["map"],
            ["turned"],
            perm=[3, 0, 2, 1] if layout in shapes else [0, 1, 2, 3],
        ),
        helper.make_node("Reshape", ["turned", "shape"], ["logits"]),
        last[ending],
    ]
    graph = helper.make_graph(
        nodes,
        "bars",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", 1, height, "W"])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    helper.set_model_props(model, {f"cnocrd.{key}": text for key, text in metadata.items()})
    folder.mkdir(parents=True)
    onnx.save(model, folder / "model.onnx")
    (folder / "label_cn.txt").write_text("\n".join(LABELS))


@pytest.fixture
def bars(tmp_path):
    """'cab', with a bar of 8 columns in every 16."""
    pixels = np.full((32, 48), 255, np.uint8)
    for place, letter in enumerate("cab"):
        pixels[LABELS.index(letter) + 1, 16 * place : 16 * place + 8] = 0
    Image.fromarray(pixels).save(tmp_path / "bars.png")
    return tmp_path / "bars.png"


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"layout": "TNC"},
        {"layout": "NTC"},
        {"stride": 8},
        {"stride": 1},
        {"ending": "logits"},
        {"ending": "negative"},
    ],
    ids=str,
)
def test_reads_with_another_exporters_model(cnocrd, tmp_path, bars, form):
    write_model(tmp_path / "bars", **form)
    done = cnocrd("read", "--models", tmp_path, "-m", "bars", "--compat", "--format=json", bars)
    reply = json.loads(done.stdout)
    assert (reply["text"], reply["origin"]) == ("cab", "external")
    assert 0.999 < reply["score"] <= 1
    assert [char["x"] for char in reply["results"][0]["chars"]] == [[0, 12], [12, 28], [28, 44]]


@pytest.mark.parametrize(
    ("form", "complaint"),
    [
        ({"ending": "wrong_axis"}, "do not add up to 1"),
        ({"layout": "NCT"}, "must be [frames, classes]"),
        ({"height": 48}, "must be [N,1,32,W]"),
        ({"gain": float("nan"), "ending": "logits"}, "weights are damaged"),
    ],
    ids=str,
)
def test_refuses_what_it_would_misread(cnocrd, tmp_path, form, complaint):
    write_model(tmp_path / "bars", **form)
    message = cnocrd("models", "--models", tmp_path, status=1).stderr
    assert "bars/model.onnx" in message
    assert complaint in message


def test_an_alias_outlives_its_shadowed_name(cnocrd, tmp_path):
    write_model(tmp_path / "first/bars")
    write_model(tmp_path / "second/bars", origin="bundled", aliases="stripes, lines")
    write_model(tmp_path / "third/stripes")
    folders = [f"--models={tmp_path / name}" for name in ("first", "second", "third")]
    rows = {
        row.split()[0]: row.split()[1:3] for row in cnocrd("models", *folders).stdout.splitlines()
    }
    assert rows["bars"] == ["external", f"{tmp_path}/first/bars"]
    assert rows["stripes"] == rows["lines"] == ["bundled", f"{tmp_path}/second/bars"]
