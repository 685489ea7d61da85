"""The package's answers are the daemon's, in every field."""

import contextlib
import dataclasses
import json
import os
import socket
import subprocess
import time
import urllib.parse
import urllib.request

import numpy as np
import pytest
from conftest import ROOT, SAMPLES
from PIL import Image

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
MODELS = {"zh": "cnocr", "jp": "jp", "tw": "tw"}


def wait_for(url, process):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), DIRECT.open(f"{url}/health", timeout=5):
            return url
        time.sleep(0.02)
    pytest.fail("the daemon did not become ready")


@pytest.fixture(scope="module")
def url():
    if "TEST_DAEMON_URL" in os.environ:
        yield os.environ["TEST_DAEMON_URL"]
        return
    program = os.environ.get("CNOCRD", str(ROOT / "build/cnocrd"))
    if not os.path.isfile(program):
        pytest.skip("there is no daemon: build it, or set CNOCRD or TEST_DAEMON_URL")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    variables = {k: v for k, v in os.environ.items() if not k.startswith("CNOCRD_")}
    with subprocess.Popen([program, "serve", "--listen", address], env=variables) as process:
        try:
            yield wait_for(f"http://{address}", process)
        finally:
            process.terminate()


def ask(url, path, body=None, **options):
    query = urllib.parse.urlencode(options, doseq=True)
    with DIRECT.open(f"{url}{path}?{query}", body, timeout=120) as answer:
        return json.load(answer)


def fields_of(value):
    """As JSON has them, without those that it leaves out."""
    if isinstance(value, dict):
        given = {k: v for k, v in value.items() if v not in (None, []) and v is not False}
        return {k: fields_of(v) for k, v in given.items() if k not in ("json", "formatted")}
    if dataclasses.is_dataclass(value):
        return fields_of(vars(value))
    return [fields_of(item) for item in value] if isinstance(value, (list, tuple)) else value


def assert_same(reply, expected):
    assert json.loads(reply.json) == expected
    assert fields_of(reply) == fields_of(expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"find": ["研究開始", "absent"]},
        {"choices": ["研究開始", "研究"], "preview": True},
        {"choices": ["研究開始"], "layout": "screen"},
        {"alphabet": "0-9", "compat": True},
        {"layout": "table"},
    ],
    ids="-".join,
)
def test_options(reader, url, options):
    path = SAMPLES / "jp.png"
    expected = ask(url, "/ocr", path.read_bytes(), model="jp", **options)
    assert_same(reader.read(path, model="jp", **options), expected)


@pytest.mark.parametrize("name", ["text", "layout", "tsv", "hocr"])
def test_formats(reader, url, name):
    path = SAMPLES / "screen.png"
    with DIRECT.open(f"{url}/ocr?format={name}", path.read_bytes(), timeout=120) as answer:
        assert reader.read(path, format=name).formatted == answer.read().decode()


def test_models(reader, url):
    """Their bytes depend on which networks have run so far."""
    ours, theirs = fields_of(reader.models), ask(url, "/models")["models"]
    assert [{**model, "bytes": 0} for model in ours] == [{**model, "bytes": 0} for model in theirs]


def test_real_screens(reader, url, shared):
    rows = (shared / "screens/screens.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(rows) >= 24
    for number, screen in enumerate(map(json.loads, rows)):
        path = shared / "screens" / screen["image"]
        options = {"model": MODELS.get(screen["language"], "en"), "layout": "screen"}
        expected = ask(url, "/ocr", path.read_bytes(), **options)
        assert expected["results"]
        assert_same(reader.read(path, **options), expected)
        if path.suffix == ".png" and number % 6 == 0:
            pixels = np.array(Image.open(path).convert("RGB"))
            assert_same(reader.read(pixels[:, :, ::-1].copy(), bgr=True, **options), expected)
