"""cnocrd.pytesseract beside the real one, on the same pictures."""

import inspect
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT, SAMPLES, need, sample
from PIL import Image

from cnocrd import pytesseract
from cnocrd.pytesseract import Output, TesseractError

TIMER = Image.open(SAMPLES / "timer.png")
EMPTY = Image.new("RGB", (200, 60), "white")
FUNCTIONS = ["image_to_string", "image_to_data", "image_to_boxes"]
# In pixels. A line's box has margins here, and in Tesseract none.
SLACK = {"left": 10, "top": 10, "right": 10, "bottom": 10, "width": 20, "height": 20}


@pytest.fixture(scope="module")
def real():
    return need("pytesseract", "tesseract")


def test_the_same_signatures(real):
    def parameters(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    for name in [*FUNCTIONS, "image_to_pdf_or_hocr"]:
        assert parameters(getattr(pytesseract, name)) == parameters(getattr(real, name))
    assert all(getattr(Output, n) == v for n, v in vars(real.Output).items() if n.isupper())
    assert type(pytesseract.get_tesseract_version()) is type(real.get_tesseract_version())
    assert "eng" in set(pytesseract.get_languages()) & set(real.get_languages())


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("form", [Output.STRING, Output.BYTES, Output.DICT])
def test_an_empty_picture_gives_the_same(real, name, form):
    ours, theirs = (getattr(m, name)(EMPTY, output_type=form) for m in (pytesseract, real))
    assert ours == theirs


@pytest.mark.parametrize(
    "config", ["", "--psm 6", "--oem 1 --psm 7", "--psm 11", "-c tessedit_char_whitelist=0123:"]
)
def test_the_same_string(real, config):
    for picture in (TIMER, np.array(TIMER), str(SAMPLES / "timer.png")):
        assert pytesseract.image_to_string(picture, config=config) == "01:30:00\n"
    assert real.image_to_string(TIMER, config=config) == "01:30:00\n"


@pytest.mark.parametrize("name", ["image_to_data", "image_to_boxes"])
def test_the_same_columns_and_nearly_the_same_places(real, name):
    padded = Image.new("L", (200, 90), 255)
    padded.paste(TIMER, (30, 10))
    ours, theirs = (getattr(m, name)(padded, output_type=Output.DICT) for m in (pytesseract, real))
    assert list(ours) == list(theirs)
    for key, column in theirs.items():
        assert list(map(type, ours[key])) == list(map(type, column))
        if key in SLACK:
            assert np.abs(np.subtract(ours[key], column)).max() <= SLACK[key], key
        elif key != "conf":
            assert ours[key] == column


def test_the_same_data_frame(real):
    need("pandas")
    for picture in (TIMER, EMPTY):
        ours, theirs = (
            m.image_to_data(picture, output_type="data.frame") for m in (pytesseract, real)
        )
        assert ours.shape == theirs.shape and ours.dtypes.equals(theirs.dtypes)


def test_the_same_classes_in_hocr(real):
    def classes(module):
        page = ElementTree.fromstring(module.image_to_pdf_or_hocr(TIMER, extension="hocr"))
        return [(e.get("class"), (e.text or "").strip()) for e in page.iter() if e.get("class")]

    assert classes(pytesseract) == classes(real)


def test_languages():
    for lang, name, text in [
        ("jpn", "jp", "研究開始"),
        ("chi_sim", "cnocr", "欢迎使用"),
        ("eng+chi_tra", "tw", "歡迎光臨"),
        ("jpn+chi_sim", "cnocr", "欢迎使用"),
    ]:
        assert pytesseract.image_to_string(sample(f"{name}.png"), lang) == f"{text}\n"
    assert "研" not in pytesseract.image_to_string(sample("jp.png"))
    assert pytesseract.image_to_string(sample("jp.png"), config="-l jpn") == "研究開始\n"
    for lang in pytesseract.get_languages():
        assert pytesseract.image_to_string(TIMER, lang, "--psm 13") == "01:30:00\n"


def test_modes_and_lists_of_characters():
    def read(picture, config):
        return pytesseract.image_to_string(picture, config=config)

    page = ROOT / "tests/images/page.png"
    assert read(page, "--psm 6") == "47113\n14/15\n01:30:00\n"
    assert read(page, "--psm 11") == "47113\n\n14/15\n\n01:30:00\n"
    assert read(page, "--psm 7").count("\n") <= 1
    assert re.fullmatch(r"[\d.-]+\n", read(TIMER, "outputbase digits"))
    assert re.fullmatch(r"[013]+\n", read(TIMER, "-c tessedit_char_whitelist=013"))
    assert re.fullmatch(r"01[^:]*30[^:]*00\n", read(TIMER, "-c tessedit_char_blacklist=:]^"))
    assert re.search(
        r"compass {2,}25", read(SAMPLES / "screen.png", "-c preserve_interword_spaces=1")
    )


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"lang": "eng+ara"}, "'ara'"),
        ({"config": "--psm 0"}, "--psm 0"),
        ({"config": "--psm"}, "--psm"),
        ({"config": "--user-words words.txt"}, "--user-words"),
        ({"config": "-c textord_heavy_nr=1"}, "textord_heavy_nr"),
        ({"config": "-c tessedit_char_whitelist=研"}, "研"),
    ],
    ids=lambda value: "",
)
def test_what_cannot_be_honoured_is_named(options, name):
    with pytest.raises(TesseractError) as caught:
        pytesseract.image_to_string(TIMER, **options)
    assert name in caught.value.message


def test_the_rest_of_the_module():
    pytesseract.pytesseract.tesseract_cmd = "anywhere"
    for function, name in [
        (pytesseract.image_to_osd, "osd"),
        (pytesseract.image_to_pdf_or_hocr, "pdf"),
    ]:
        with pytest.raises(TesseractError, match=name):
            function(TIMER)
    with pytest.raises(RuntimeError, match="timeout"):
        pytesseract.image_to_string(np.tile(sample("screen.png", "L"), (8, 8)), timeout=1e-9)
