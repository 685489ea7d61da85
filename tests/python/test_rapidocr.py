"""cnocrd.rapidocr beside the real one, on the same pictures."""

import inspect

import numpy as np
import pytest
from conftest import ROOT, SAMPLES, need, sample
from PIL import Image

from cnocrd import rapidocr
from cnocrd.rapidocr import LangRec, LoadImageError, RapidOCR

PAGE = ROOT / "tests/images/page.png"
EMPTY = np.full((60, 200, 3), 255, np.uint8)
FIELDS = ["boxes", "txts", "scores", "word_results", "img"]
# What one call sets holds for the next, so each sets them all.
PLAIN = {
    "use_det": True,
    "use_rec": True,
    "return_word_box": False,
    "return_single_char_box": False,
    "text_score": 0.5,
}


@pytest.fixture(scope="module")
def real():
    engine = need("rapidocr").RapidOCR(params={"Det.limit_side_len": 160})
    return lambda picture, **options: engine(picture, **{**PLAIN, **options})


def shape_of(value):
    """The types and sizes, all the way down, with the texts."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape
    if isinstance(value, (list, tuple)):
        return type(value), [shape_of(item) for item in value]
    if isinstance(value, dict):
        return {key: shape_of(item) for key, item in value.items()}
    return value if isinstance(value, str) else type(value)


@pytest.mark.parametrize(
    ("picture", "options"),
    [
        (PAGE, {}),
        (str(PAGE), {"return_word_box": True}),
        (PAGE.read_bytes(), {"return_word_box": True, "return_single_char_box": True}),
        (Image.open(SAMPLES / "cnocr.png"), {"return_word_box": True}),
        (EMPTY, {}),
        (EMPTY, {"use_rec": False}),
        (PAGE, {"text_score": 1.1}),
    ],
    ids=["path", "words", "characters", "Chinese", "empty", "empty boxes", "all too weak"],
)
def test_the_same_output(real, picture, options):
    ours, theirs = RapidOCR()(picture, **options), real(picture, **options)
    assert (type(ours).__name__, len(ours)) == (type(theirs).__name__, len(theirs))
    for name in FIELDS:
        assert shape_of(getattr(ours, name)) == shape_of(getattr(theirs, name)), name
    assert shape_of(ours.to_json()) == shape_of(theirs.to_json())
    assert len(ours.elapse_list) == len(theirs.elapse_list)
    if len(ours):
        assert np.abs(ours.boxes - theirs.boxes).max() <= 10
        assert (ours.img == theirs.img).all()


@pytest.mark.parametrize(
    ("picture", "off", "fields"),
    [
        (sample("timer.png"), "use_det", ["txts", "scores", "word_results"]),
        (EMPTY, "use_det", ["txts", "scores", "word_results", "imgs"]),
        (PAGE, "use_rec", ["boxes", "scores"]),
    ],
    ids=["line", "empty line", "boxes"],
)
def test_the_same_output_of_one_stage(real, picture, off, fields):
    ours, theirs = RapidOCR()(picture, **{off: False}), real(picture, **{off: False})
    assert (type(ours).__name__, len(ours)) == (type(theirs).__name__, len(theirs))
    for name in fields:
        assert shape_of(getattr(ours, name)) == shape_of(getattr(theirs, name)), name
    assert ours.vis().shape[2] == 3


def test_the_same_names():
    real = need("rapidocr")
    for method in ("__init__", "__call__"):
        ours, theirs = (inspect.signature(getattr(c, method)) for c in (RapidOCR, real.RapidOCR))
        assert list(ours.parameters) == list(theirs.parameters)
    for name in ("EngineType", "LangCls", "LangDet", "LangRec", "ModelType", "OCRVersion"):
        ours, theirs = ({m.name: m.value for m in getattr(p, name)} for p in (rapidocr, real))
        assert ours == theirs


def test_vis(tmp_path):
    """RapidOCR's own would download a font."""
    output = RapidOCR()(PAGE)
    drawn = output.vis(tmp_path / "vis.png")
    assert drawn.shape == (120, 400, 3) and drawn.dtype == np.uint8
    assert (np.array(Image.open(tmp_path / "vis.png"))[:, :, ::-1] == drawn).all()
    assert (drawn[:, :200] != output.img).any() and drawn[:, 200:].min() == 0
    assert RapidOCR()(PAGE, return_word_box=True).vis().shape == drawn.shape
    assert RapidOCR()(EMPTY).vis() is None
    assert output.to_markdown() == "47113\n14/15\n01:30:00"


def test_params():
    japanese = sample("jp.png")
    assert RapidOCR(params={"Rec.lang_type": LangRec.JAPAN})(japanese).txts == ("研究開始",)
    english = RapidOCR(params={"Rec.lang_type": "en", "Global.use_det": False})
    assert "研" not in english(japanese).txts[0]
    assert english(PAGE, use_det=True).txts == english(PAGE).txts == ("47113", "14/15", "01:30:00")


def test_what_cannot_be_honoured_is_named():
    for name, value in [("Rec.lang_type", LangRec.TH), ("Det.model_path", "det.onnx")]:
        with pytest.raises(ValueError, match=name):
            RapidOCR(params={name: value})
    with pytest.raises(ValueError, match="config_path"):
        RapidOCR("config.yaml")
    with pytest.raises(ValueError, match="unclip_ratio"):
        RapidOCR()(PAGE, unclip_ratio=2)
    for picture, words in [
        ("absent.png", "absent"),
        (b"junk", "not an image"),
        ("http://example.invalid/a.png", "no URL"),
    ]:
        with pytest.raises(LoadImageError, match=words):
            RapidOCR()(picture)
