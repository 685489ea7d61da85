"""Structure, on pages that Chromium sets; and TSV and hOCR, in the programs that take them."""

import base64
import csv
import io
import random
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import requests
import typeset
from pytesseract.pytesseract import file_to_dict

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
FACE = "'DejaVu Sans'"
PAGES = 4


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def shoot(browser, tmp_path_factory):
    tab, path = browser.new_page(), tmp_path_factory.mktemp("pages") / "page.png"

    def shoot(markup):
        typeset.photograph(tab, markup, path)
        return path.read_bytes()

    return shoot


def read(daemon, picture, **options):
    response = requests.post(f"{daemon.url}/ocr", params=options, data=picture, timeout=60)
    response.raise_for_status()
    return response.text if "format" in options else response.json()


def plain(body, style=""):
    return f'<div id=page style="font:20px/1.5 {FACE};padding:24px;{style}">{body}'


@pytest.mark.parametrize("kind", typeset.KINDS, ids=lambda kind: kind.__name__)
def test_most_pages_keep_their_structure(daemon, shoot, kind):
    """Not all, as the networks may lose a run. tests/unit/layout.c has the exact cases."""
    marks = []
    for seed in range(PAGES):
        rng = random.Random(f"{kind.__name__}{seed}")
        page = kind(rng)
        picture = shoot(page.markup(rng, FACE))
        marks += typeset.marks(page, lambda picture=picture, **o: read(daemon, picture, **o))
    assert sum(marks) >= 0.75 * len(marks)


def test_a_rule_parts_numbers_even_where_no_space_is_allowed(daemon, shoot):
    rows = "".join(
        f"<tr><td align=right>{a}<td>{b}" for a, b in [(744, 4806), (1250, 37), (63, 52019)]
    )
    picture = shoot(plain(f"<table border=1 cellpadding=6 style='border-collapse:collapse'>{rows}"))
    assert read(daemon, picture, alphabet="0123456789")["text"] == "744 4806\n1250 37\n63 52019"


LEFT = ["The baker carries the pans", "to the harbour before the", "first boat leaves at dawn."]
RIGHT = ["Every guest borrows a map", "and walks along the river", "until the rain has ended."]
ACROSS = [f"{left} {right}" for left, right in zip(LEFT, RIGHT, strict=True)]


@pytest.mark.parametrize(
    ("parser", "lines"),
    [
        (None, [" ".join(LEFT), " ".join(RIGHT)]),
        ("multi_para", [" ".join(LEFT), " ".join(RIGHT)]),
        ("multi_line", LEFT + RIGHT),
        ("multi_none", [" ".join(LEFT + RIGHT)]),
        ("single_line", ACROSS),
        ("single_none", [" ".join(ACROSS)]),
        ("none", [line for pair in zip(LEFT, RIGHT, strict=True) for line in pair]),
    ],
)
def test_umi_parsers_order_two_columns(daemon, shoot, parser, lines):
    body = "".join(f"<div>{'<br>'.join(side)}</div>" for side in (LEFT, RIGHT))
    assert parse(daemon, shoot(plain(body, "display:flex;gap:70px")), parser) == lines


def test_umi_parsers_join_a_paragraph_and_keep_indents(daemon, shoot):
    picture = shoot(plain(f"<p>{'<br>'.join(LEFT)}</p><p>{'<br>'.join(RIGHT)}</p>"))
    assert parse(daemon, picture, "single_para") == [" ".join(LEFT), " ".join(RIGHT)]
    code = ["while candle", "    when basket", "        return marble", "    return helmet"]
    picture = shoot(plain("\n".join(code), "white-space:pre;font-family:DejaVu Sans Mono"))
    assert parse(daemon, picture, "single_code") == code


def parse(daemon, picture, parser):
    options = {"tbpu.parser": parser, "data.format": "text"}
    body = {"base64": base64.b64encode(picture).decode(), "options": options}
    return requests.post(f"{daemon.url}/api/ocr", json=body, timeout=60).json()["data"].split("\n")


def test_pytesseract_parses_the_tsv_into_the_replys_words(daemon):
    picture = (SAMPLES / "screen.png").read_bytes()
    table = file_to_dict(read(daemon, picture, format="tsv"), "\t", -1)
    rows = [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]
    assert len(table) == 12
    assert (rows[0]["level"], rows[0]["width"], rows[0]["height"]) == (1, 900, 440)
    assert {row["level"] for row in rows} == {1, 2, 3, 4, 5}
    assert [
        (r["text"], r["block_num"], [r["left"], r["top"], r["left"] + r["width"]])
        for r in rows
        if r["level"] == 5
    ] == [
        (word["text"], line["block"] + 1, word["box"][:3])
        for line in read(daemon, picture)["results"]
        for word in line["words"]
    ]


def hocr_tool(name, path):
    command = [sys.executable, "-W", "ignore", Path(sys.executable).with_name(name), path]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True)


def test_hocr_tools_take_the_hocr_and_markup_stays_text(cnocrd, shoot, tmp_path):
    picture = tmp_path / "a'<b>&;.png"
    picture.write_bytes(shoot(plain("Fish &amp; chips<br>Press &lt;Enter&gt; now")))
    options = ["read", "--models", SAMPLES.parent / "models", picture, SAMPLES / "digits.png"]
    text = cnocrd(*options).stdout
    assert "&" in text
    assert "<" in text
    hocr = tmp_path / "pages.hocr"
    hocr.write_text(cnocrd(*options, "--format", "hocr").stdout, "utf-8")
    assert len(ElementTree.parse(hocr).findall(".//*[@class='ocr_page']")) == 2
    assert hocr_tool("hocr-lines", hocr).stdout == text
    verdicts = hocr_tool("hocr-check", hocr).stderr
    assert verdicts.startswith("ok")
    assert "not ok" not in verdicts
    tsv = io.StringIO(cnocrd(*options, "--format", "tsv").stdout)
    rows = list(csv.DictReader(tsv, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert [row["page_num"] for row in rows if row["level"] == "1"] == ["1", "2"]
    assert [row["text"] for row in rows if row["level"] == "5"] == text.split()
