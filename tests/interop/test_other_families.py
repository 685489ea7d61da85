"""PP-OCR's own files, and a graph from CnOCR 2's own code, served as they come."""

import importlib.metadata
import io
import math
import shutil
import sys
import types
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import requests
import yaml
from PIL import Image, ImageDraw, ImageFont

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
V6 = {"model": "PP-OCRv6_rec_small", "detector": "PP-OCRv6_det_small"}
V4 = {"model": "ch_PP-OCRv4_rec_infer", "detector": "ch_PP-OCRv4_det_infer"}
PAIRS = {
    "v6": V6,
    "v4": V4,
    "our-detector": {"model": V6["model"]},
    "our-recogniser": {"model": "cnocr", "detector": V6["detector"]},
}


def installed(package, path):
    try:
        return Path(importlib.metadata.distribution(package).locate_file(path))
    except importlib.metadata.PackageNotFoundError:
        pytest.skip(f"{package} is not installed: scripts/python-env")


@pytest.fixture(scope="module")
def v4_folder():
    return installed("rapidocr-onnxruntime", "rapidocr_onnxruntime/models")


@pytest.fixture(scope="module")
def ppocr(serve, v4_folder):
    return serve("--models", installed("rapidocr", "rapidocr/models"), "--models", v4_folder)


def ask(daemon, path, **arguments):
    with requests.Session() as session:
        session.trust_env = False
        method = "POST" if "data" in arguments else "GET"
        return session.request(method, daemon.url + path, timeout=120, **arguments).json()


def read(daemon, picture, **options):
    file = io.BytesIO()
    picture.save(file, "PNG")
    return ask(daemon, "/ocr", params={"layout": "screen"} | options, data=file.getvalue())


def drawn(size, *placed, ink="navy", paper="ivory"):
    picture = Image.new("RGB", size, paper)
    for centre, text in placed:
        ImageDraw.Draw(picture).text(centre, text, ink, ImageFont.load_default(22), anchor="mm")
    return picture


def texts(reply):
    return [run["text"] for run in reply["results"]]


def centre_of(run):
    return tuple(np.mean(run["position"], axis=0))


MENU = [((80, 30), "Resume game"), ((280, 30), "Level 12"), ((80, 120), "Cancel")]


def test_lists_both_kinds_and_passes_over_the_classifier(ppocr):
    kinds = {model["name"]: model["kind"] for model in ask(ppocr, "/models")["models"]}
    assert [kinds[name] for name in [*V6.values(), *V4.values()]] == ["recogniser", "detector"] * 2
    assert "cls_mobile.onnx is neither a recogniser nor a detector" in ppocr.log()
    error = ask(ppocr, "/models/ch_ppocr_mobile_v2.0_cls_mobile")["error"]
    assert (error["code"], "passed over" in error["message"]) == ("unknown_model", True)


@pytest.mark.parametrize("pair", PAIRS)
def test_either_detector_goes_with_either_recogniser(ppocr, pair):
    reply = read(ppocr, drawn((360, 150), *MENU), **PAIRS[pair])
    assert [text.replace(" ", "") for text in texts(reply)] == ["Resumegame", "Level12", "Cancel"]
    for run, (centre, _) in zip(reply["results"], MENU, strict=True):
        assert centre_of(run) == pytest.approx(centre, abs=6)


def test_the_last_class_is_a_space_and_constraints_hold(ppocr):
    menu, pair = drawn((360, 150), *MENU), PAIRS["our-detector"]
    assert read(ppocr, menu, **pair)["text"] == "Resume game Level 12\nCancel"
    assert texts(read(ppocr, menu, pattern=r"Level \d+", **pair)) == ["Level 12"]
    assert read(ppocr, menu, find="cancel", **pair)["found"][0]["center"] == pytest.approx(
        [80, 120], abs=6
    )
    word = drawn((120, 36), ((60, 18), "1O5"))
    assert read(ppocr, word, layout="line", alphabet="0123456789", **pair)["text"] == "105"
    assert read(ppocr, word, layout="line", choices=["105", "999"], **pair)["text"] == "105"


@pytest.mark.parametrize("degrees", [12, -35, -90, 90])
@pytest.mark.parametrize("pair", ["v6", "our-recogniser"])
def test_reads_slanted_and_upright_runs(ppocr, pair, degrees):
    level = drawn((240, 240), ((120, 120), "Rainfall 2048"))
    picture = level.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="ivory")
    (run,) = read(ppocr, picture, **PAIRS[pair])["results"]
    assert run["text"].replace(" ", "") == "Rainfall2048"
    (x1, y1), (x2, y2) = run["position"][:2]
    assert math.degrees(math.atan2(y1 - y2, x2 - x1)) == pytest.approx(degrees, abs=4)


def test_one_tall_character_is_read_as_it_stands(ppocr):
    picture = Image.new("RGB", (400, 200), "ivory")
    for x, digit in zip((60, 200, 340), "171", strict=True):
        font = ImageFont.load_default(56)
        ImageDraw.Draw(picture).text((x, 100), digit, "navy", font, anchor="mm")
    reply = read(ppocr, picture, **V6)
    assert texts(reply) == ["1", "7", "1"]
    assert all(run["position"][0][1] == run["position"][1][1] for run in reply["results"])


def test_a_long_picture_loses_nothing_between_its_windows(ppocr):
    # Two windows, which meet in the middle.
    placed = [((200, y), f"Row {y}") for y in (30, 3960, 4000, 4040, 7970)]
    reply = read(ppocr, drawn((400, 8000), *placed), model=V6["model"], detector=V4["detector"])
    assert [text.replace(" ", "") for text in texts(reply)] == [f"Row{y}" for (_, y), _ in placed]


@pytest.mark.parametrize("size", [(1, 1), (3, 500), (5000, 2), (33, 129)], ids=str)
def test_an_awkward_blank_has_no_text(ppocr, size):
    assert read(ppocr, drawn(size), **V4)["text"] == ""


def test_a_dictionary_may_lie_beside_the_model(cnocrd, tmp_path, v4_folder):
    model = onnx.load(v4_folder / f"{V4['model']}.onnx")
    characters = model.metadata_props.pop().value.split("\n")
    onnx.save(model, tmp_path / "rec.onnx")

    def attempt(status, *more):
        arguments = ["--models", tmp_path, "-m", "rec", "--layout=line", SAMPLES / "cnocr.png"]
        done = cnocrd("read", *arguments, *more, status=status)
        return done.stderr if status else done.stdout.strip()

    (tmp_path / "en_dict.txt").write_text("a\nb\n")
    assert "put its dictionary there as rec.txt" in attempt(1)
    (tmp_path / "keys_v1.txt").write_text("\n".join(characters) + "\n", "utf-8-sig", newline="\r\n")
    assert attempt(0) == "欢迎使用"
    (tmp_path / "other.txt").write_text("\n".join(reversed(characters)), "utf-8")
    assert "both keys_v1.txt and other.txt fit" in attempt(1)

    # As PP-OCR's Arabic models do, it now names letters in their order on the screen.
    arabic = dict(zip("欢迎使用", "مالس", strict=True))
    (tmp_path / "rec.txt").write_text("\n".join(arabic.get(c, c) for c in characters), "utf-8")
    assert attempt(0) == "سلام"
    assert attempt(0, "--find", "سلام").endswith("\tسلام")
    assert '"matched"' in attempt(0, "--choices", "سلام", "--format=json")
    assert attempt(0, "--choices", "سلام") == "سلام"


def test_a_stray_file_keeps_no_model_from_being_served(cnocrd, tmp_path, v4_folder):
    (tmp_path / "broken.onnx").write_text("nonsense")
    assert "broken.onnx" in cnocrd("models", "--models", tmp_path, status=1).stderr
    shutil.copy(v4_folder / f"{V4['detector']}.onnx", tmp_path / "finder.ONNX")
    done = cnocrd("models", "--models", tmp_path)
    assert "finder " in done.stdout
    assert "passed over" in done.stderr
    assert "finder " in cnocrd("models", "--models", tmp_path / "finder.ONNX").stdout


def import_cnocr_model(monkeypatch):
    """Its network's modules alone: the rest of the package needs dozens of others."""
    root = installed("cnocr", "cnocr")
    for name, content in {
        "cnocr": {"__path__": [str(root)]},
        "cnocr.models": {"__path__": [str(root / "models")]},
        "cnocr.models.ctc": {"CTCPostProcessor": lambda vocab: None},
        "cnocr.data_utils.utils": {"encode_sequences": None},
    }.items():
        module = types.ModuleType(name)
        vars(module).update(content)
        monkeypatch.setitem(sys.modules, name, module)
    return importlib.import_module("cnocr.models.ocr_model").OcrModel


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["densenet_lite_136-gru", "densenet_lite_114-fc"])
def test_cnocr_2_reads_as_under_onnx_runtime(cnocrd, tmp_path, monkeypatch, name):
    import torch

    labels = list("abcdefghij")
    line = Image.open(SAMPLES / "timer.png").convert("L").resize((131, 32))
    line.save(tmp_path / "line.png")
    inputs = {"x": np.asarray(line, np.float32)[None, None] / 255, "input_lengths": np.array([131])}
    tensors = tuple(map(torch.from_numpy, inputs.values()))

    # Its weights are random: spread them, so that each class is sure of some frames.
    torch.manual_seed(0)
    model = import_cnocr_model(monkeypatch).from_name(name, labels).eval()
    with torch.no_grad():
        logits = model(*tensors)["logits"][0]
        gain = 30 / logits.std(0)
        model.linear.weight *= gain[:, None]
        model.linear.bias.copy_((model.linear.bias - logits.mean(0)) * gain)
        torch.onnx.export(
            model,
            (torch.zeros(1, 1, 32, 280), torch.tensor([280])),
            tmp_path / "cnocr-v2.onnx",
            input_names=list(inputs),
            output_names=["logits", "output_lengths"],
            dynamic_axes={"x": {0: "batch", 3: "width"}, "input_lengths": {0: "batch"}},
        )
    (tmp_path / "label_cn.txt").write_text("\n".join(labels))

    logits, (count,) = onnxruntime.InferenceSession(tmp_path / "cnocr-v2.onnx").run(None, inputs)
    frames = torch.from_numpy(logits[0, :count]).softmax(1)
    blank = len(labels)
    path = [int(frame.argmax()) if frame.max() > 0.5 else blank for frame in frames]
    wanted = "".join(
        labels[c]
        for c, before in zip(path, [blank, *path], strict=False)
        if c not in (blank, before)
    )
    assert len(set(wanted)) > 3
    done = cnocrd("read", "--models", tmp_path, "-m", "cnocr-v2", "--compat", tmp_path / "line.png")
    assert done.stdout.strip() == wanted


@pytest.mark.parametrize("unicode", [True, False])
def test_paddles_own_folders_load_as_they_come(cnocrd, v4_folder, tmp_path, unicode):
    recogniser, detector = (onnx.load(v4_folder / f"{name}.onnx") for name in V4.values())
    characters = {entry.key: entry.value for entry in recogniser.metadata_props}["character"]
    del recogniser.metadata_props[:]
    del detector.graph.output[0].type.tensor_type.shape.dim[:]  # a scalar, as PP-OCRv5 declares
    for name, model in (("rec", recogniser), ("det", detector)):
        (tmp_path / name).mkdir()
        onnx.save(model, tmp_path / name / "inference.onnx")
    step = {"character_dict": characters.splitlines(), "name": "CTCLabelDecode"}
    settings = yaml.dump({"PostProcess": step}, allow_unicode=unicode)
    (tmp_path / "rec/inference.yml").write_text(settings, "utf-8")
    drawn((360, 80), ((180, 40), "It's #1: 50% off")).save(tmp_path / "sale.png")
    given = ["read", "--layout=screen", "--format=text", tmp_path / "sale.png", "--models"]
    wanted = cnocrd(*given, v4_folder, "-m", V4["model"], "--detector", V4["detector"]).stdout
    assert "50%" in wanted
    assert cnocrd(*given, tmp_path, "-m", "rec", "--detector", "det").stdout == wanted
