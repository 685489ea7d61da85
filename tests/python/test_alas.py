"""cnocrd.alas behaves as the zerorpc server does."""

import json

import numpy as np
import pytest
from conftest import refusal, sample
from PIL import Image

from cnocrd.alas import Ocr

DIGITS = sample("digits.png", "L")
WHITE = np.full((1, 1), 255, np.uint8)


@pytest.fixture
def ocr():
    return Ocr("azur_lane")


def test_lines_are_lists_of_characters(ocr):
    assert ocr.ocr_for_single_lines([DIGITS, WHITE]) == [list("47113"), []]
    assert ocr.ocr_for_single_lines([]) == []
    assert Ocr("jp").atomic_ocr_for_single_line(sample("jp.png"), None) == list("研究開始")
    assert Ocr("azur_lane_jp").ocr_for_single_line(DIGITS) == list("47113")


def test_alphabets(ocr):
    ocr.set_cand_alphabet("43")
    assert ocr.atomic_ocr_for_single_lines([DIGITS], "7") == [["7"]]
    assert ocr.atomic_ocr_for_single_line(DIGITS, None) == list("47113")
    with pytest.raises(KeyError, match="é"):
        ocr.set_cand_alphabet("4é")
    assert ocr.ocr_for_single_line(DIGITS) == list("43")
    assert ocr.ocr(DIGITS) == [list("43")]
    ocr.set_cand_alphabet("")
    assert ocr.ocr_for_single_line(DIGITS) == []
    ocr.set_cand_alphabet(None)
    assert ocr.ocr_for_single_line(DIGITS) == list("47113")


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("channels", [None, 1, 3, 4])
def test_a_page_is_split_at_blank_rows(ocr, dark, channels):
    inked = np.flatnonzero((DIGITS < 145).any(1))
    line = DIGITS[inked[0] : inked[-1] + 1]
    gap = np.full((7, line.shape[1]), 255, np.uint8)
    # Nine rows are too few to count, and the first and last lines have no room for a margin.
    page = np.vstack([line, gap, line[:9], gap, line[:, ::-1], gap, line])
    framed = [[line, gap[:2]], [gap[:2], line[:, ::-1], gap[:2]], [gap[:2], line]]
    expected = ocr.ocr_for_single_lines(map(np.vstack, framed))
    assert expected[0]
    page = 255 - page if dark else page
    assert ocr.ocr(np.dstack([page] * channels) if channels else page) == expected


def test_next_to_nothing(ocr):
    assert ocr.ocr(WHITE) == ocr.ocr(DIGITS[:0]) == ""
    assert ocr.ocr(np.full((20, 20), 255, np.uint8)) == [[]]
    assert ocr.debug([DIGITS]) is None
    assert "uint8" in refusal(ocr.debug, [DIGITS / 255])
    assert "uint8" in refusal(ocr.ocr, DIGITS[0])


def test_a_bundled_model_never_stands_in_for_a_missing_one(tmp_path):
    assert "unknown_model: " in refusal(Ocr, "azur_lane", tmp_path)
    (tmp_path / "azur_lane").mkdir()
    (tmp_path / "azur_lane/label_cn.txt").write_text("0\n")
    assert "bad_model: " in refusal(Ocr, "azur_lane", tmp_path)


def test_upstreams_answers(shared):
    rows = (shared / "corpus/cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, rows) if case["set"] == "digits"]
    assert len(cases) == 168
    models = {name: Ocr(name, shared / "upstream/models") for name in {c["model"] for c in cases}}
    for case in cases:
        ocr, line = models[case["model"]], Image.open(shared / "corpus" / case["line"])
        line = np.array(line.convert("L"))
        (text,) = ocr.atomic_ocr_for_single_lines([line], case["alphabet"])
        assert "".join(text) == case["reference"], case["id"]
        assert "".join(ocr.ocr_for_single_line(line)) == case["reference_free"], case["id"]
