"""The cache changes no digit of an answer, and spares what did not change."""

import io
import json
import random
import re
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
import pytest
import requests
from onnx import numpy_helper
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parents[2]
OPTIONS = [{}, {}, {"model": "en"}, {"alphabet": "0123456789"}, {"area": "3,5,700,300"}]


def call(daemon, path, **arguments):
    with requests.Session() as session:
        session.trust_env = False
        method = "POST" if "data" in arguments else "GET"
        reply = session.request(method, daemon.url + path, timeout=120, **arguments)
    assert reply.status_code == 200, reply.text
    return reply.text


def read(daemon, picture, options):
    file = io.BytesIO()
    picture.save(file, "BMP")
    text = call(daemon, "/ocr", params={"layout": "screen"} | options, data=file.getvalue())
    return {key: value for key, value in json.loads(text).items() if key != "time_ms"}


def metric(daemon, name):
    found = re.search(rf"^cnocrd_{re.escape(name)} (\S+)$", call(daemon, "/metrics"), re.MULTILINE)
    return float(found[1])


def write(picture, draw, size=14):
    place = draw.randrange(picture.width - 40), draw.randrange(picture.height - 10)
    text = f"{draw.choice(['Gold', 'Level', 'Save as'])} {draw.randrange(10000)}"
    ImageDraw.Draw(picture).text(place, text, "navy", ImageFont.load_default(size))


def frames(seed, size, count):
    """Each is the last with a label more, with one pixel changed, scrolled, or the same."""
    draw = random.Random(seed)
    picture = Image.new("RGB", size, "ivory")
    for height in [14] * 6 + [130]:
        write(picture, draw, height)
    for number in range(count):
        yield picture.copy(), draw.choice(OPTIONS)
        if number % 4 == 0:
            write(picture, draw)
        elif number % 4 == 1:
            picture.putpixel((draw.randrange(size[0]), draw.randrange(size[1])), (0, 0, 0))
        elif number % 8 == 2:
            picture.paste(picture.crop((0, 17, *size)))


@pytest.mark.parametrize("precision", ["auto", "float"])
def test_an_answer_is_the_same_with_the_cache_full_cold_tiny_or_off(serve, precision):
    cases = [*frames(1, (1203, 610), 7), *frames(2, (771, 90), 4)]
    off = serve("--cache-size=0", "--workers=1", "--precision", precision)
    wanted = [read(off, *case) for case in cases]
    assert all(reply["results"] for reply in wanted[:7])
    assert metric(off, "cache_bytes") == metric(off, "cache_hits_total") == 0
    for size in (16 << 20, 30_000):
        daemon = serve(f"--cache-size={size}", "--workers=3", "--precision", precision)
        assert [read(daemon, *case) for case in cases[:6]] == wanted[:6]
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda case, d=daemon: read(d, *case), cases)) == wanted
        assert 0 < metric(daemon, "cache_bytes") <= size


def test_only_what_changed_is_read_again(serve):
    daemon = serve()
    picture, _ = next(frames(3, (1920, 1080), 1))

    def misses():
        before = metric(daemon, "cache_misses_total")
        read(daemon, picture, {})
        return metric(daemon, "cache_misses_total") - before

    first = misses()
    assert misses() == 0
    write(picture, random.Random(4))
    assert 0 < misses() < first / 3


def weaken(path):
    model = onnx.load(path)
    bias = next(t for t in reversed(model.graph.initializer) if len(t.dims) == 1 and t.dims[0] > 4)
    values = numpy_helper.to_array(bias).copy()
    values[1:] -= 1.5
    bias.CopyFrom(numpy_helper.from_array(values, bias.name))
    onnx.save(model, path)


@pytest.mark.parametrize("name", ["detector", "azur_lane"])
def test_a_reload_serves_nothing_of_the_old_weights(serve, tmp_path, name):
    shutil.copytree(ROOT / "models" / name, tmp_path / name)
    case = next(frames(5, (500, 200), 1))[0], {"model": "azur_lane"}
    daemon = serve("--models", tmp_path)
    before = read(daemon, *case)
    weaken(tmp_path / name / "model.onnx")
    daemon.process.send_signal(signal.SIGHUP)
    deadline = time.monotonic() + 60
    while not metric(daemon, 'reloads_total{result="ok"}'):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert read(daemon, *case) == read(serve("--models", tmp_path), *case) != before


def test_a_network_is_packed_from_the_file_as_it_was_loaded(serve, tmp_path):
    shutil.copytree(ROOT / "models/azur_lane", tmp_path / "digits")
    daemon = serve("--models", tmp_path)
    (tmp_path / "digits/model.onnx").write_bytes(b"")
    for compat in ("true", "false"):
        options = {"model": "digits", "layout": "line", "compat": compat}
        assert read(daemon, Image.open(ROOT / "samples/digits.png"), options)["text"] == "47113"
