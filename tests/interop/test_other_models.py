"""Recognisers from other exporters: other layouts, strides and kinds of output.

Each is a single convolution that reads a bar code: ink in row n stands for class n.
"""

import json
import shutil
import urllib.request

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

LABELS = "abc"
CLASSES = len(LABELS) + 1


def write_model(
    folder,
    ending="softmax",
    layout="TC",
    stride=4,
    height=32,
    gain=20.0,
    channels=1,
    paper=0.5,
    blank_last=False,
    **metadata,
):
    weights = np.zeros((CLASSES, channels, height, stride), np.float32)
    for label in range(1, CLASSES):
        weights[label, 0, label] = -gain / stride
    shapes = {"TC": [-1, CLASSES], "TNC": [-1, 1, CLASSES], "NTC": [1, -1, CLASSES]}
    constants = {
        "w": weights,
        "b": np.array([gain * paper] + [gain] * len(LABELS), np.float32),
        "shape": np.array(shapes.get(layout, [1, CLASSES, -1])),
        "shift": np.array(-gain, np.float32),
    }
    if blank_last:
        constants |= {name: np.roll(constants[name], -1, axis=0) for name in "wb"}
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
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", channels, height, "W"])],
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
    assert 0.999 <= reply["score"] <= 1
    assert [char["x"] for char in reply["results"][0]["chars"]] == [[0, 8], [16, 24], [32, 40]]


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


def test_a_renamed_copy_leaves_an_alias_to_its_original(cnocrd, tmp_path):
    for folder in ("first/bars", "first/a_copy", "second/bars"):
        write_model(tmp_path / folder, aliases="stripes")
    for first in ("first", "first/a_copy"):
        listing = cnocrd("models", "--models", tmp_path / first, "--models", tmp_path / "second")
        rows = {row.split()[0]: row.split()[2] for row in listing.stdout.splitlines()}
        assert rows["stripes"] == rows["bars"] != rows["a_copy"]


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


def read_bars(cnocrd, folder, picture, *flags, status=0):
    arguments = ["--models", folder, "-m", "bars", "--format=json", *flags, picture]
    done = cnocrd("read", *arguments, status=status)
    return done.stderr if status else json.loads(done.stdout)


def write_spec(folder, **spec):
    (folder / "model.json").write_text(json.dumps(spec), encoding="utf-8-sig", newline="\r\n")


def test_a_spec_gives_the_height_the_blank_and_the_labels(cnocrd, tmp_path):
    write_model(tmp_path / "bars", height=48, blank_last=True)
    (tmp_path / "bars/label_cn.txt").rename(tmp_path / "bars/keys.txt")
    write_spec(tmp_path / "bars", height=48, blank="last", labels="keys.txt")
    pixels = np.full((48, 48), 255, np.uint8)
    pixels[3, :8] = pixels[1, 16:24] = 0
    Image.fromarray(pixels).save(tmp_path / "tall.png")
    assert read_bars(cnocrd, tmp_path, tmp_path / "tall.png", "--compat")["text"] == "ca"


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ({"channels": "rgb"}, "c"),
        ({"channels": "bgr"}, "a"),
        ({"channels": "rgb", "mean": [-0.9, 0, 0]}, ""),
        ({"channels": "rgb", "mean": [-0.9], "std": [2.5, 1, 1]}, "c"),
    ],
    ids=str,
)
def test_a_spec_gives_the_channels_and_their_scale(cnocrd, tmp_path, spec, text):
    """The model sees only its first channel. 'c' lacks red, and 'a' lacks blue."""
    write_model(tmp_path / "bars", channels=3, paper=0.4)
    write_spec(tmp_path / "bars", dark_on_white=False, **spec)
    pixels = np.full((32, 48, 3), 255, np.uint8)
    pixels[3, 4:12, 0] = pixels[1, 20:28, 2] = 0
    pixels[12:24, 8:12] = pixels[12:24, 24:28] = 0
    Image.fromarray(pixels).save(tmp_path / "colour.png")
    assert read_bars(cnocrd, tmp_path, tmp_path / "colour.png", "--layout=line")["text"] == text


def test_margins_come_from_the_spec_or_else_from_the_origin(cnocrd, tmp_path):
    pixels = np.full((100, 160), 255, np.uint8)
    for left in range(40, 120, 10):
        pixels[40:60, left : left + 3] = 0
    Image.fromarray(pixels).save(tmp_path / "strokes.png")

    def seen(name, spec=None, **metadata):
        write_model(tmp_path / name / "bars", **metadata)
        if spec is not None:
            write_spec(tmp_path / name / "bars", **spec)
        (result,) = read_bars(cnocrd, tmp_path / name, tmp_path / "strokes.png")["results"]
        return result["position"]

    snug, roomy = seen("bundled", origin="bundled"), seen("external")
    assert snug != roomy
    assert seen("empty", {}) == roomy
    assert seen("snug", {"ink_percent": 84, "margin_percent": 15}) == snug
    assert seen("roomy", {"ink_percent": 66, "margin_percent": 35}, origin="bundled") == roomy


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "line 1"),
        (b"[]", "must be an object"),
        (b'{\n"height": 32,\n}', "line 3"),
        (b'{"hieght": 32}', "did you mean 'height'"),
        (b'{"height": 32, "height": 32}', "duplicate"),
        (b'{"height": 32, "Height": 32}', "given twice"),
        (b'{"height": 4096}', "outside the range"),
        (b'{"channels": 3}', "must be a string"),
        (b'{"blank": "middle"}', "first, last"),
        (b'{"std": [0]}', "need numbers from"),
        (b'{"mean": [0, 0]}', "one for each"),
        (b'{"mean": [0, 0.5, 0]}', "is grey"),
        (b'{"labels": "../keys.txt"}', "own folder"),
        (b'{"labels": ""}', "is empty"),
        ("{}".encode("utf-16"), "UTF-16"),
    ],
    ids=str,
)
def test_refuses_a_spec_with_a_mistake(cnocrd, tmp_path, content, complaint):
    write_model(tmp_path / "bars")
    (tmp_path / "bars/model.json").write_bytes(content)
    message = cnocrd("models", "--models", tmp_path, status=1).stderr
    assert "bars/model.json" in message
    assert complaint in message


def write_detector(folder, maps, step):
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["x", "w"], ["logits"], strides=[step, step]),
            helper.make_node("Sigmoid", ["logits"], ["y"]),
        ],
        "spots",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", 3, "H", "W"])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.ones((maps, 3, step, step), np.float32), "w")],
    )
    folder.mkdir()
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    onnx.save(model, folder / "model.onnx")


@pytest.mark.parametrize(
    ("output", "maps", "other"), [("dbnet", 1, "bands"), ("bands", 2, "dbnet")]
)
def test_a_detector_needs_no_labels_and_reads_no_text(cnocrd, tmp_path, bars, output, maps, other):
    write_detector(tmp_path / "bars", maps, step=maps)
    write_spec(tmp_path / "bars", kind="detector", channels="rgb", output=output)
    assert "bars" in cnocrd("models", "--models", tmp_path).stdout
    assert "is a detector" in read_bars(cnocrd, tmp_path, bars, status=2)
    write_spec(tmp_path / "bars", kind="detector", channels="rgb", output=other)
    assert f"'output' is {other} gives" in cnocrd("models", "--models", tmp_path, status=1).stderr


def write_family(folder, classes, **members):
    write_model(folder / "shared-network")
    (folder / "shared-network/label_cn.txt").unlink()
    (folder / "shared-network/classes.txt").write_text("\n".join(classes))
    for name, labels in members.items():
        (folder / name).mkdir()
        (folder / name / "label_cn.txt").write_text("\n".join(labels))
        write_spec(
            folder / name,
            network="../shared-network/model.onnx",
            classes="../shared-network/classes.txt",
        )


@pytest.mark.parametrize(
    ("classes", "labels", "text"),
    [("xyz", "zyx", "zxy"), ("xyz", "zy", "zy"), ("xyz", "z", "z"), ("xyz", "x", "x")],
)
def test_a_model_says_only_its_own_classes(cnocrd, tmp_path, bars, classes, labels, text):
    write_family(tmp_path, classes, bars=labels)
    done = cnocrd("read", "--models", tmp_path, "-m", "bars", "--compat", bars)
    assert done.stdout.strip() == text


def test_a_class_that_is_left_out_gives_to_its_closest_lookalike(cnocrd, tmp_path, bars):
    write_family(tmp_path, "0o\N{CYRILLIC SMALL LETTER O}", bars="0o")
    done = cnocrd("read", "--models", tmp_path, "-m", "bars", "--compat", "--format=json", bars)
    reply = json.loads(done.stdout)
    assert reply["text"] == "o0o"
    assert reply["score"] == pytest.approx(1, abs=0.002)


def test_a_shared_network_is_held_once(serve, tmp_path):
    write_family(tmp_path, "xyz", one="xy", two="z")
    url = serve("--models", tmp_path).url
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    models = {m["name"]: m for m in json.load(direct.open(f"{url}/models"))["models"]}
    assert "shared-network" not in models
    assert [(models[name]["kind"], models[name]["classes"]) for name in ("one", "two")] == [
        ("recogniser", 3),
        ("recogniser", 2),
    ]
    metrics = direct.open(f"{url}/metrics").read().decode()
    assert f'bytes{{model="one",origin="external"}} {models["one"]["bytes"]}\n' in metrics
    assert 'bytes{model="two",origin="external"} 0\n' in metrics


def test_refuses_a_label_that_the_network_lacks_and_a_missing_network(cnocrd, tmp_path):
    write_family(tmp_path, "xyz", bars="xq")
    message = cnocrd("models", "--models", tmp_path, status=1).stderr
    assert "bars/label_cn.txt: line 2: 'q' is none of the network's classes" in message
    shutil.rmtree(tmp_path / "shared-network")
    message = cnocrd("models", "--models", tmp_path, status=1).stderr
    assert "names ../shared-network/model.onnx, which is missing" in message
