"""Texts that were once lost, changed or refused on the way from a picture to its lines."""

import random

import pytest
from drawn import THEMES, Canvas, plain
from PIL import Image

WORDS = ["boat", "every", "seven", "crates", "copper", "and", "dozen", "bags"]


@pytest.mark.parametrize("height", [40, 128, 129, 300])
def test_an_areas_height_does_not_change_what_a_pattern_means(daemon, height):
    canvas = Canvas(420, height)
    for x, text in ((10, "Ship biscuit"), (220, "240"), (340, "15")):
        canvas.write(x, 27, text, 17)
    results = canvas.ask(daemon, layout="screen", pattern=r"\d\d\d")["results"]
    assert [(r["text"], r["score"] > 0.5) for r in results] == [("240", True)]
    assert canvas.runs(daemon, pattern=r"\w+\s\w+") == ["Ship biscuit"]
    assert canvas.ask(daemon, pattern=r"[A-Za-z ]+ \d+ \d+")["text"] == "Ship biscuit 240 15"


def test_a_menu_bar_as_wide_as_a_screen(daemon):
    canvas = Canvas(3840, 40, THEMES[1])
    canvas.write(12, 25, "Applications", 13)
    canvas.write(3828, 25, "Monday 14:32", 13, anchor="rs")
    assert canvas.ask(daemon)["text"] == "Applications Monday 14:32"


@pytest.mark.parametrize("layout", ["auto", "line"])
def test_a_long_line_is_read_in_pieces_that_lose_and_repeat_nothing(daemon, layout):
    dice = random.Random(layout)
    text = " ".join(dice.choice([*WORDS, str(dice.randrange(10**5))]) for _ in range(130))
    canvas = Canvas(8000, 26)
    right = canvas.write(6, 19, text, 18)[2]
    reply = canvas.ask(daemon, layout=layout)
    assert reply["text"] == text
    assert reply["results"][0]["words"][-1]["box"][2] == pytest.approx(right, abs=3)


@pytest.mark.parametrize("height", [30, 200])
@pytest.mark.parametrize("shade", ["#444", "#d0d0d0"])
def test_a_rule_parts_two_cells(daemon, height, shade):
    canvas = Canvas(200, height)
    canvas.draw.line((100, 0, 100, height), shade)
    canvas.write(98, 21, "744", 15, anchor="rs")
    canvas.write(103, 21, "4806", 15)
    assert canvas.runs(daemon) == ["744", "4806"]
    assert canvas.ask(daemon)["text"] == "744 4806"


def test_signs_at_the_ends_of_a_run_are_kept(daemon):
    rows = ["-27", ".75", "+4", "_count", "width_", "wait..."]
    for em in (14, 19, 26):
        canvas = Canvas(300, 330)
        for n, row in enumerate(rows):
            canvas.write(40, 45 + 50 * n, row, em, "mono" if "_" in row else "sans")
        assert canvas.runs(daemon) == rows


@pytest.mark.parametrize(("text", "face"), [("ORBITS", "serif"), ("一二三月", "cjk")])
def test_a_plain_shape_that_opens_a_spaced_row_is_read_or_doubted(daemon, text, face):
    for em in range(15, 27):
        canvas = Canvas(520, 200, THEMES[em % len(THEMES)])
        for n, character in enumerate(text):
            pitch = em * (2.5 if face == "cjk" else 1.7)
            canvas.write(round(50 + n * pitch), 100, character, em, face, "ms")
        reply = canvas.ask(daemon)
        assert plain(reply["text"]) == text or reply["score"] < 0.9


def test_moving_a_picture_moves_its_boxes_and_changes_nothing_else(daemon):
    seen = []
    for shift in range(0, 8, 3):
        canvas = Canvas(400, 200)
        for n, row in enumerate(["Quantity 1,250", "Open recent files", "Total -38.5%"]):
            canvas.write(30 + shift, 50 + 40 * n + shift, row, 16)
        results = canvas.ask(daemon)["results"]
        seen.append(
            [(r["text"], [(x - shift, y - shift) for x, y in r["position"]]) for r in results]
        )
    assert len(seen[0]) == 3 and seen == seen[:1] * 3


def test_words_have_the_boxes_of_their_ink(daemon):
    canvas, x, boxes = Canvas(500, 200), 20, []
    for word in ("Bring", "seven", "crates", "home"):
        boxes.append(canvas.write(x, 100, word, 22))
        x = boxes[-1][2] + 7
    (result,) = canvas.ask(daemon)["results"]
    for word, box in zip(result["words"], boxes, strict=True):
        assert word["box"] == pytest.approx(box, abs=3)


def test_red_on_green_of_one_brightness(daemon):
    for height in (40, 200):
        canvas = Canvas(200, height, ("#c00000", "#00c000"))
        canvas.write(20, 28, "Danger 48", 22, "bold")
        assert canvas.ask(daemon)["text"] == "Danger 48"


@pytest.mark.parametrize("models", ["bundled", "upstream"])
def test_an_enlarged_line_is_still_one_row(request, serve, daemon, models):
    if models == "upstream":
        daemon = serve("--models", request.getfixturevalue("shared") / "upstream/models")
    canvas = Canvas(110, 30)
    canvas.write(8, 23, "73/86", 22, "bold")
    canvas.picture = canvas.picture.resize((1100, 300), Image.Resampling.BICUBIC)
    assert plain(canvas.ask(daemon, model="azur_lane")["text"]) == "73/86"


def test_a_narrow_list_is_not_taken_for_a_column(daemon):
    canvas = Canvas(56, 24 * 40)
    for n in range(40):
        canvas.write(6, 18 + 24 * n, "HELP", 16, "mono")
    assert canvas.runs(daemon) == ["HELP"] * 40
