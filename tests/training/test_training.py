"""The training program's parts. smoke.sh runs these, from the project's root."""

import json
import string
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from torch.nn import functional

from training import charsets
from training.detector import showing
from training.detector.network import UNIT_HEIGHT, Detector
from training.drawing import lettering, numbers
from training.drawing.dice import Dice, Urn
from training.drawing.fonts import FontFile
from training.drawing.lines import WIDTHS, Line, fit
from training.drawing.scenery import Scenery
from training.drawing.scenes import Scene, Scenes
from training.errors import TrainingError
from training.graph import restore, stored_tensors
from training.recogniser import bundled, custom, files, loss, rehearsal, splicing
from training.recogniser.crops import read_crops
from training.recogniser.head import Head
from training.recogniser.network import SMALL, Recogniser
from training.recogniser.proxies import fit_proxy
from training.recogniser.tuning import TEMPERATURE, likely_unseen
from training.train import Budget, Run

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "models"
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
BUNDLED = bundled.languages() | {"azur_lane": charsets.GAME_DIGITS}

torch.set_num_threads(1)


def small_course(characters="012 ab"):
    return custom.course("test", None, [FontFile(FONT)], None, characters, None, Dice("test"))


def train_command(*arguments):
    command = [sys.executable, "-m", "training", "custom", "test", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)


def crop(text):
    image = Image.new("L", (14 * len(text) + 12, 30), 255)
    ImageDraw.Draw(image).text((6, 3), text, 0, ImageFont.truetype(FONT, 20))
    return image


def run_onnx(model, pixels):
    session = onnxruntime.InferenceSession(model)
    return session.run(None, {session.get_inputs()[0].name: pixels.numpy()})[0]


@pytest.mark.parametrize(("name", "count"), [("jp", 6355), ("tw", 5401), ("cnocr", 6763)])
def test_a_character_set_holds_its_whole_standard(name, count):
    assert sum("\u4e00" <= c <= "\u9fff" for c in set(BUNDLED[name])) >= count
    assert set(BUNDLED[name]) >= set(map(chr, range(32, 127)))


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_model_matches_its_recipe(name):
    folder = MODELS / name
    labels = files.read_labels(folder / "label_cn.txt")
    assert labels == BUNDLED[name]
    assert len(set(labels)) == len(labels)
    assert set(labels) < set(files.classes_of(folder))
    network = onnx.load(folder / json.loads((folder / "model.json").read_text())["network"])
    assert {p.key: p.value for p in network.metadata_props}["cnocrd.origin"] == "bundled"


def test_an_exported_recogniser_agrees_with_pytorch():
    torch.manual_seed(0)
    network = Recogniser(SMALL, 30)
    model = files.to_onnx(network, {}).SerializeToString()
    for count, width in [(1, 4), (1, 5), (3, 38), (2, 123)]:
        grey = torch.rand(count, 1, 32, width)
        expected = network.head(network(grey)).log_softmax(2).flatten(0, 1)
        np.testing.assert_allclose(np.log(run_onnx(model, grey)), expected.detach(), atol=0.02)


def test_the_bundled_detector_is_its_own_checkpoint():
    path, network = MODELS / "detector" / "model.onnx", Detector()
    restore(network, stored_tensors(path), path)
    rgb = torch.rand(1, 3, 64, 96, generator=torch.Generator().manual_seed(0))
    expected = network(rgb).detach()
    np.testing.assert_allclose(run_onnx(path, rgb), expected, atol=0.01)
    again = network.to_onnx({}).SerializeToString()
    np.testing.assert_allclose(run_onnx(again, rgb), expected, atol=0.01)


def test_a_course_starts_from_the_bundled_rows_of_its_characters():
    course = custom.course("test", MODELS / "en", [FontFile(FONT)], None, "Ω7410", None, Dice(""))
    assert course.read(Line(fit(np.asarray(crop("4071"))), "", [])) == "4071"


def test_widths_cover_every_remainder():
    assert {width % 4 for width in WIDTHS} == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("shown", "label"),
    [
        ("Production Times 1", "1"),
        ("LV.30", "LV30"),
        ("Lv. 30", "30"),
        ("12,345 / 6", "12345/6"),
        ("4.9", "4\ufffd9"),
        ("12k", "12\ufffd"),
    ],
)
def test_game_figures_pass_over_words_but_not_over_what_changes_a_value(shown, label):
    assert "".join(lettering.as_game_figures(shown)) == label


def test_other_scripts_are_labelled_unknown_and_variants_plain():
    label = lettering.as_itself(set(charsets.japanese()))
    assert "".join(label("Ａ１ Ⅲ ｶﾞ Пжд")) == "A1 III ガ " + "\ufffd" * 3


@pytest.mark.parametrize("is_column", [False, True])
def test_a_band_lies_in_the_middle_of_its_run_and_knows_its_thickness(monkeypatch, is_column):
    monkeypatch.setattr(showing, "_placing", lambda *_: np.eye(2, 3))
    boxes = ([], [(40, 20, 64, 100)]) if is_column else ([(20, 40, 100, 64)], [])
    planes = showing.show(Scene(np.zeros((256, 256, 3), np.uint8), *boxes), Dice("test"))[1]
    own, other = (showing.COLUMN, showing.ROW) if is_column else (showing.ROW, showing.COLUMN)
    across, along = np.nonzero((planes[own].T if is_column else planes[own]) > 0.5)
    assert (across.mean() + 0.5, along.mean() + 0.5) == (26, 30)
    assert across.max() - across.min() < 6 and not planes[other].any()
    thickness = np.exp(planes[showing.THICKNESS][planes[own] > 0]) * UNIT_HEIGHT
    np.testing.assert_allclose(thickness, 24, rtol=1e-5)


def test_the_boxes_of_a_scene_hold_something_and_a_seed_repeats_it():
    kind = lettering.Lettering(numbers.number, Urn({FontFile(FONT): 1}), "figures")
    scenes = Scenes(Urn({kind: 1}), Scenery(), 160)
    drawn = [scenes.draw(Dice(str(seed))) for seed in range(12)]
    assert np.array_equal(drawn[0].rgb, scenes.draw(Dice("0")).rgb)
    insides = [
        scene.rgb[round(y1) : round(y2), round(x1) : round(x2)]
        for scene in drawn
        for x1, y1, x2, y2 in scene.rows
        if min(x1, y1) >= 0 and max(x2, y2) <= 160
    ]
    assert len(insides) > 5
    assert all(np.ptp(inside, axis=(0, 1)).max() > 15 for inside in insides)


def test_the_cheap_ctc_is_pytorchs():
    torch.manual_seed(0)
    logits, lengths = torch.randn(12, 3, 20), torch.tensor([4, 0, 2])
    labels = torch.tensor([[5, 5, 7, 5], [0, 0, 0, 0], [19, 1, 0, 0]])
    expected = functional.ctc_loss(
        logits.log_softmax(2), labels, [12] * 3, lengths.tolist(), reduction="sum"
    )
    assert loss.ctc(logits, labels, lengths)[0].item() == pytest.approx(expected.item(), rel=1e-4)


def test_a_proxy_wins_every_frame_that_needs_its_script_and_few_others():
    torch.manual_seed(1)
    features = torch.randn(6000, 8)
    others = 10 + features[:, 1]
    own = others - 16 + 6 * features[:, 0] + torch.randn(6000)
    row = fit_proxy(features[:4000], own[:4000], others[:4000])
    wins = (features @ row[:-1] + row[-1] >= others)[4000:]
    needs = (own > others - 4)[4000:]
    assert needs.sum() > 20
    assert wins[needs].all()
    assert wins.float().mean() < 0.25


def test_the_shortlist_keeps_the_loss_of_a_full_softmax(monkeypatch):
    batch = next(small_course(charsets.ASCII).batches(Dice("test")))
    torch.manual_seed(0)
    head = Head(8, 1200)
    head.bias.data[100:] = -30
    features = torch.randn((batch["pixels"].shape[2] + 3) // 4, len(batch["pixels"]), 8)
    short = loss.line_loss(features, head, batch).item()
    monkeypatch.setattr(loss, "SHORTLIST", 2000)
    assert short == pytest.approx(loss.line_loss(features, head, batch).item(), rel=1e-4)


def test_a_seed_repeats_and_a_checkpoint_resumes(tmp_path):
    def weights(seed, steps, checkpoint=None):
        torch.manual_seed(0)
        run = Run(small_course(), seed)
        if checkpoint and checkpoint.exists():
            run.resume(checkpoint)
        run.train(Budget(1, steps), checkpoint)
        assert run.progress.steps == steps
        return run.network.head.weight

    first = weights(1, 2, tmp_path / "run.pt")
    assert torch.equal(first, weights(1, 2))
    assert not torch.equal(first, weights(2, 2))
    assert torch.equal(first, weights(2, 2, tmp_path / "run.pt"))
    assert not torch.equal(first, weights(1, 3, tmp_path / "run.pt"))


@pytest.mark.parametrize(
    "labels",
    [
        b"a.png\t1,5 e\xcc\x81\n",
        b"\xef\xbb\xbfa.png\t1,5 \xc3\xa9\r\n\r\n",
        b'a.png\t"1,5 \xc3\xa9"\t\r',
        '"file"\t"text"\r\n"a.png"\t"1,5 é"\r\n\t\r\n'.encode(),
        "a.png\t1,5 é\r\n".encode("utf-16"),
    ],
)
def test_labels_read_alike_however_they_were_saved(tmp_path, labels):
    crop("1,5 é").save(tmp_path / "a.png")
    (tmp_path / "labels.tsv").write_bytes(labels)
    assert [c.text for c in read_crops(tmp_path)] == ["1,5 é"]


@pytest.mark.parametrize(
    ("field", "text"),
    [('"OK"', "OK"), ('"""OK"" go"', '"OK" go'), ('5" disk', '5" disk'), ('"a" "b"', '"a" "b"')],
)
def test_quotation_marks_are_a_spreadsheets_only_around_a_whole_field(tmp_path, field, text):
    crop(text).save(tmp_path / "a.png")
    (tmp_path / "labels.tsv").write_text(f"a.png\t{field}\n")
    assert [c.text for c in read_crops(tmp_path)] == [text]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("a.png\té".encode("latin-1"), "is not UTF-8"),
        (b"a.png\t1\na.png 1", "labels.tsv:2: expected"),
        (b"b.png\t1", "labels.tsv:1: cannot read b.png"),
        (b"a.png\t" + b"12" * 20, "too narrow"),
        (b"\n", "names no crops"),
    ],
)
def test_bad_labels_are_named(tmp_path, labels, message):
    crop("1").save(tmp_path / "a.png")
    (tmp_path / "labels.tsv").write_bytes(labels)
    with pytest.raises(TrainingError, match=message):
        read_crops(tmp_path)


def save_crops(folder, texts):
    for number, text in enumerate(texts):
        crop(text).save(folder / f"{number}.png")
    (folder / "labels.tsv").write_text("".join(f"{n}.png\t{t}\n" for n, t in enumerate(texts)))


@pytest.fixture
def tuning(tmp_path, monkeypatch):
    """A course on crops, on a machine without any font."""
    monkeypatch.setattr(rehearsal, "FONT_FOLDERS", [])
    save_crops(tmp_path, ["Lamp 47", "Bow 15", "Wood 90"])
    course = custom.course("test", MODELS / "en", [], tmp_path, "", None, Dice("test"))
    course.learn_from(course.all_crops, may_splice=True)
    return course


def test_the_best_path_places_each_character():
    frames = np.log(np.eye(3, dtype=np.float32)[[0, 1, 0, 1, 1, 0, 0, 2]] + 1e-3)
    assert splicing.middles(frames, [1, 1, 2]) == [1.5 / 8, 4 / 8, 7.5 / 8]


def test_spliced_lines_say_what_their_labels_do(tuning):
    dice = Dice("test")
    spliced = [tuning.draw.splicer.crop(dice) for _ in range(60)]
    plain = [c for c in spliced if c and charsets.UNKNOWN not in c.text]
    assert len({c.text for c in plain}) > 10 and len(plain) < len(spliced)
    assert len(tuning.misreadings(plain)) < len(plain) / 3


def test_every_letter_is_rehearsed_without_any_font(tuning):
    (draw,), dice = tuning.draw.others, Dice("test")
    lines = [draw(dice) for _ in range(250)]
    assert set("".join(line.text for line in lines)) >= set(string.ascii_letters + string.digits)
    assert sum(tuning.read(line) == line.text for line in lines[:40]) > 15


def test_the_rows_of_characters_that_no_crop_shows_stay_as_they_were(tuning):
    before = tuning.network.head.weight.detach().clone()
    Run(tuning, 1).train(Budget(1, 1), None)
    moved = (tuning.network.head.weight != before).any(1)
    assert {c for c in tuning.classes if moved[tuning.rows[c]]} == {*"Lamp 47Bow15Wod90\ufffd"}


def test_unseen_letters_get_credit_only_where_more_crops_would_show_more(tuning, tmp_path):
    assert likely_unseen(["Lamp", "Bow", "Wood"], "LSé7z") == {"S", "z"}
    assert likely_unseen(["0123456789"] * 3 + ["x1"], charsets.ASCII) == set()
    before = tuning.network.head.bias.detach().clone()
    tuning.export(tmp_path)
    gains = stored_tensors(tmp_path / "test/model.onnx")["head.bias"] * TEMPERATURE - before
    assert gains[tuning.rows["S"]] > 3 and abs(gains[tuning.rows["L"]]) < 0.01


def test_crops_in_another_script_keep_all_the_networks_characters(tmp_path):
    Image.open(ROOT / "samples/jp.png").save(tmp_path / "a.png")
    (tmp_path / "labels.tsv").write_text("a.png\t研究開始\n")
    course = custom.course("test", MODELS / "en", [], tmp_path, "", None, Dice("test"))
    assert set(course.models["test"]) >= set(files.read_labels(MODELS / "jp" / "label_cn.txt"))


def test_crops_alone_make_a_model_with_the_starts_characters_and_an_honest_figure(tmp_path):
    save_crops(tmp_path, ["4071", "12", "365", "88", "509"])
    done = train_command("--crops", tmp_path, "--steps", 2, "-o", tmp_path)
    assert done.returncode == 0, done.stderr
    figures = [line for line in done.stdout.splitlines() if "read exactly" in line]
    assert figures == ["1 of 1 crops that were held out so far read exactly"]
    assert set(files.read_labels(tmp_path / "test" / "label_cn.txt")) == set(
        files.read_labels(MODELS / "en" / "label_cn.txt")
    )
    spec = json.loads((tmp_path / "test" / "model.json").read_text())
    assert spec.keys() >= {"ink_percent", "margin_percent"}
    assert spec["dark_on_white"] is False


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
