"""Real crops through upstream's weights. The project cannot hold either, so these may skip."""

import base64
import json
import re
import urllib.request

import pytest

NUMBER_PATTERNS = [r"\d+", r"\d+/\d+", r"\d\d?:\d\d:\d\d"]


@pytest.fixture(scope="module")
def cases(shared):
    rows = (shared / "corpus/cases.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(row) for row in rows]


@pytest.fixture(scope="module")
def ask(serve, shared):
    daemon = serve("--models", shared / "upstream/models")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(file, route="/ocr", **options):
        image = base64.b64encode((shared / "corpus" / file).read_bytes()).decode()
        body = json.dumps({"image": image, **options}).encode()
        with direct.open(daemon.url + route, body, 60) as reply:
            return json.load(reply)

    return ask


def test_compat_gives_upstreams_answers(ask, cases):
    numbers = [case for case in cases if "reference" in case]
    assert numbers
    for case in numbers:
        options = {"model": case["model"], "compat": True}
        assert ask(case["line"], **options)["text"] == case["reference_free"], case["id"]
        options |= {key: case[key] for key in ("alphabet", "letter", "threshold")}
        assert ask(case["image"], **options)["text"] == case["reference"], case["id"]


def test_a_pattern_reads_97_percent_of_numbers(ask, cases):
    right = []
    for case in cases:
        pattern = next((p for p in NUMBER_PATTERNS if re.fullmatch(p, case["text"])), None)
        if case["set"] == "digits" and pattern:
            options = {key: case[key] for key in ("model", "letter", "threshold")}
            right.append(ask(case["image"], pattern=pattern, **options)["text"] == case["text"])
    assert sum(right) / len(right) >= 0.97


def test_areas_of_a_screenshot_equal_the_crops_sent_alone(ask, cases):
    screens = {case["screen"] for case in cases if case.get("screen")}
    assert screens
    for screen in screens:
        crops = [case for case in cases if case.get("screen") == screen]
        items = [{"area": case["area"], "model": case["model"]} for case in crops]
        for case, item in zip(crops, ask(screen, "/ocr/batch", items=items)["items"], strict=True):
            alone = ask(case["image"], model=case["model"])
            assert (item["text"], item["score"]) == (alone["text"], alone["score"]), case["id"]
