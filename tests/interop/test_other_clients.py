"""Clients that make the calls which Umi-OCR's and rapidocr_api's own manuals show."""

import base64
import io
import json
import shutil
import time
from pathlib import Path

import pytest
import requests
from PIL import Image

SAMPLES = Path(__file__).resolve().parents[2] / "samples"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def sample(name):
    return (SAMPLES / f"{name}.png").read_bytes()


def page(*placed):
    picture, file = Image.new("RGB", (640, 200), "white"), io.BytesIO()
    for name, corner in placed:
        picture.paste(Image.open(SAMPLES / f"{name}.png"), corner)
    picture.save(file, "PNG")
    return file.getvalue()


TWO_ROWS = page(("cnocr", (20, 20)), ("cnocr", (20, 120)))
WELCOME = "欢迎使用"


def umi(url, image, options=None, query=""):
    body = {"base64": base64.b64encode(image).decode()} | ({"options": options} if options else {})
    response = requests.post(
        f"{url}/api/ocr{query}",
        data=json.dumps(body),
        headers={"Content-Type": "application/json"},
        timeout=60,
    )
    response.raise_for_status()
    return json.loads(response.text)


def rapidocr(url, image, query="", **fields):
    files = {"image_file": ("picture.png", io.BytesIO(image), "image/png")}
    return requests.post(f"{url}/rapidocr/ocr{query}", files=files, data=fields, timeout=60)


def runs(url, image):
    return requests.post(f"{url}/ocr?layout=screen", data=image, timeout=60).json()["results"]


def test_umi_gives_the_runs_of_ocr(daemon):
    before = time.time()
    reply = umi(daemon.url, TWO_ROWS)
    assert reply["code"] == 100
    assert [run["text"] for run in reply["data"]] == [WELCOME, WELCOME]
    assert reply["data"] == [
        {
            "text": run["text"],
            "score": pytest.approx(run["score"], abs=2e-4),
            "box": run["position"],
            "end": "\n",
        }
        for run in runs(daemon.url, TWO_ROWS)
    ]
    assert before - 1 < reply["timestamp"] < reply["timestamp"] + reply["time"] < time.time() + 1


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("models/config_chinese.txt", "cnocr", WELCOME),
        ("models/config_japan.txt", "jp", "研究開始"),
        ("models/config_chinese_cht(v2).txt", "tw", "歡迎光臨"),
        ("简体中文", "cnocr", WELCOME),
        ("日本語", "jp", "研究開始"),
        ("繁體中文(V4)", "tw", "歡迎光臨"),
        ("English", "digits", "47113"),
        ("azur_lane", "digits", "47113"),
    ],
)
def test_umi_reads_each_language_as_text(daemon, language, name, text):
    options = {
        "ocr.language": language,
        "ocr.cls": True,
        "ocr.limit_side_len": 4320,
        "tbpu.parser": "multi_none",
        "data.format": "text",
    }
    assert umi(daemon.url, sample(name), options)["data"] == text


@pytest.mark.parametrize(
    ("language", "model"),
    [("models/config_korean.txt", "ko"), ("한국어", "ko"), ("Русский", "ru"), (None, "auto")],
)
def test_umi_maps_a_language_to_the_bundled_model(serve, tmp_path, language, model):
    """Here that model is one for digits, which cannot read the picture as any other would."""
    shutil.copytree(SAMPLES.parent / "models/azur_lane", tmp_path / model)
    url = serve("--models", tmp_path).url
    read = umi(url, sample("cnocr"), {"ocr.language": language, "data.format": "text"})
    assert read["code"] in (100, 101)
    assert read["data"] != WELCOME
    assert umi(url, sample("digits"), {"ocr.language": language})["data"][0]["text"] == "47113"


def test_umi_takes_a_model_from_the_url_first(daemon):
    options = {"ocr.language": "azur_lane", "data.format": "text"}
    assert umi(daemon.url, sample("jp"), options, "?model=jp")["data"] == "研究開始"


def test_umi_drops_only_runs_wholly_inside_an_ignored_area(daemon):
    def tops(*areas):
        reply = umi(daemon.url, TWO_ROWS, {"tbpu.ignoreArea": areas})
        return reply["code"] if reply["code"] != 100 else [r["box"][0][1] for r in reply["data"]]

    first, second = tops()
    assert tops([[0, 0], [640, 100]]) == [second]
    assert tops([[0, 0], [60, 100]], [[640, 200.0], [0, 100]]) == [first]
    assert tops([[0, 0], [640, 200]]) == 101


@pytest.mark.parametrize(
    ("image", "options", "code", "cause"),
    [
        (page(), None, 101, "no text"),
        (b"not a picture", None, 400, "image"),
        (TWO_ROWS, {"ocr.language": "Klingon"}, 404, "no model 'Klingon'"),
        (TWO_ROWS, {"tbpu.parser": "triple"}, 400, "no value 'triple'"),
        (TWO_ROWS, {"data.format": "xml"}, 400, "dict or text"),
        (TWO_ROWS, {"tbpu.ignoreArea": [[0, 0, 9, 9]]}, 400, "[[x1,y1],[x2,y2]]"),
    ],
    ids=["blank", "image", "language", "parser", "format", "area"],
)
def test_umi_says_the_cause_in_data(daemon, image, options, code, cause):
    reply = umi(daemon.url, image, options)
    assert reply["code"] == code
    assert reply["data"] == reply.get("error", {"message": "no text was found"})["message"]
    assert cause in reply["data"]


def test_umi_takes_every_option_that_it_lists(daemon):
    listed = requests.get(f"{daemon.url}/api/ocr/get_options", timeout=60).json()
    defaults = {key: option["default"] for key, option in listed.items()}
    assert defaults["ocr.language"] == "auto"
    assert umi(daemon.url, sample("cnocr"), defaults)["data"][0]["text"] == WELCOME
    for key, option in listed.items():
        assert option["title"]
        values = [value for value, _ in option.get("optionsList", [])]
        assert (option["default"] in values) == (option["type"] == "enum")
        for value in values:
            assert umi(daemon.url, sample("digits"), {key: value})["code"] == 100


def test_rapidocr_takes_a_file_or_base64(daemon):
    wanted = {
        str(number): {
            "rec_txt": WELCOME,
            "dt_boxes": run["position"],
            "score": pytest.approx(run["score"], abs=2e-4),
        }
        for number, run in enumerate(runs(daemon.url, TWO_ROWS))
    }
    assert len(wanted) == 2
    assert rapidocr(daemon.url, TWO_ROWS).json() == wanted
    form = {"use_det": True, "use_cls": False, "image_data": base64.b64encode(TWO_ROWS)}
    assert requests.post(f"{daemon.url}/rapidocr/ocr", data=form, timeout=60).json() == wanted
    assert rapidocr(daemon.url, page()).json() == {}


def test_rapidocr_leaves_out_what_scores_under_a_half(daemon):
    picture = page(("cnocr", (20, 20)), ("digits", (20, 120)))  # `en` has no Chinese
    reply = requests.post(f"{daemon.url}/ocr?layout=screen&model=en", data=picture, timeout=60)
    assert len(reply.json()["results"]) == 2
    kept = rapidocr(daemon.url, picture, "?model=en").json()
    assert {number: run["rec_txt"] for number, run in kept.items()} == {"0": "47113"}


def test_rapidocr_reads_one_line_without_detection(daemon):
    reply = rapidocr(daemon.url, sample("jp"), "?model=jp", use_det=False, use_rec=True).json()
    width, height = Image.open(SAMPLES / "jp.png").size
    assert reply["0"]["rec_txt"] == "研究開始"
    assert reply["0"]["dt_boxes"] == [[0, 0], [width, 0], [width, height], [0, height]]


def test_rapidocr_names_what_is_missing(daemon):
    response = requests.post(f"{daemon.url}/rapidocr/ocr", data={"use_det": 1}, timeout=60)
    assert response.status_code == 400
    assert "image_file" in response.json()["error"]["message"]


def test_the_token_and_the_limits_apply(serve, tmp_path):
    (tmp_path / "token").write_text("a-token-for-this-test")
    (tmp_path / "token").chmod(0o600)
    url = serve("--token-file", tmp_path / "token", "--max-body", "2K").url
    assert requests.get(f"{url}/api/ocr/get_options", timeout=60).status_code == 401
    for route in ("/api/ocr", "/rapidocr/ocr"):
        assert requests.post(url + route, data="{}", timeout=60).status_code == 401
        headers = {"Authorization": "Bearer a-token-for-this-test"}
        response = requests.post(url + route, data=" " * 3000, headers=headers, timeout=60)
        assert response.status_code == 413
