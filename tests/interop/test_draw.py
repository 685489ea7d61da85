"""What `cnocrd read --draw` writes, as Pillow reads it."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
SHOP = ROOT / "samples/screen.png"
PINK = (0xFF, 0x3D, 0xCB)


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"))


def test_boxes_surround_the_results_and_all_else_stays(cnocrd, tmp_path):
    drawn = tmp_path / "drawn.png"
    options = "-m", "en", "--find", "Cancel", "--area", "630,340,880,420", "--format", "json"
    reply = json.loads(cnocrd("read", *options, "--draw", drawn, SHOP).stdout)
    assert [result["text"] for result in reply["results"]] == ["Cancel", "Buy"]
    changed = (pixels(drawn) != pixels(SHOP)).any(axis=2)
    for result in reply["results"]:
        (x1, y1), _, (x2, y2), _ = result["position"]
        assert not changed[y1:y2, x1:x2].any()
        assert changed[y1 - 2, x1:x2].all() and changed[y1:y2, x2 + 1].all()
        changed[y1 - 4 : y2 + 4, x1 - 4 : x2 + 4] = False
    assert not changed.any()
    x, top = reply["found"][0]["center"][0], reply["found"][0]["box"][1]
    assert tuple(pixels(drawn)[top - 2, x]) == PINK


@pytest.mark.parametrize(
    "name", ["digits-1-bit.png", "digits-exif-6.jpg", "digits-black-on-transparent.png"]
)
def test_any_picture_comes_out_upright_and_in_colour(cnocrd, tmp_path, name):
    cnocrd("read", "--layout", "line", "--draw", tmp_path / "a.png", ROOT / "tests/images" / name)
    drawn = pixels(tmp_path / "a.png")
    assert drawn.shape[1] > drawn.shape[0]
    assert np.ptp(drawn[0, drawn.shape[1] // 2]) > 100


def test_refuses_what_it_cannot_write(cnocrd, tmp_path):
    assert "2 files" in cnocrd("read", "--draw", tmp_path / "a.png", SHOP, SHOP, status=2).stderr
    digits = ROOT / "samples/digits.png"
    assert "--draw" in cnocrd("read", "--draw", tmp_path / "no/a.png", digits, status=1).stderr
    assert not list(tmp_path.iterdir())
