"""Options, settings, threads and lifetimes."""

import multiprocessing
import os
import pickle
import platform
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, SAMPLES, refusal, sample

import cnocrd

DIGITS = sample("digits.png")
TIMER = sample("timer.png")


def screen_with(*pictures):
    screen = np.full((100 + 80 * len(pictures), 400, 3), 255, np.uint8)
    for row, picture in enumerate(pictures):
        top, (height, width, _) = 40 + 80 * row, picture.shape
        screen[top : top + height, 60 : 60 + width] = picture
    return screen


def test_it_finds_a_text(reader):
    reply = reader.read(screen_with(TIMER, DIGITS), model="en", find=["47113", "absent"])
    assert [result.text for result in reply.results] == ["01:30:00", "47113"]
    ((x, y),) = [found.center for found in reply.found]
    assert 60 < x < 60 + DIGITS.shape[1] and 120 < y < 120 + DIGITS.shape[0]


def test_the_example_finds_cancel(reader, shared):
    reply = reader.read(shared / "hard/buttons.png", model="en", find="Cancel")
    (found,) = reply.found
    assert found.text == "Cancel" and "Cancel" in reply.text
    assert found.box[0] < found.center[0] < found.box[2]


def test_no_text(reader):
    reply = reader.read(np.zeros((30, 90), np.uint8), find="OK")
    assert (reply.text, reply.score, reply.results, reply.found) == ("", None, [], [])


def test_values_as_python_has_them(reader):
    def read(**options):
        return reader.read(DIGITS, model="azur_lane", **options)

    expected = read(area="1,0,60,99", min_score="0.25", luma="yes", letter="#000000")
    assert expected.text
    assert expected == read(area=(1, 0, 60.0, 99), min_score=0.25, luma=True, letter=[0, 0, 0])
    assert expected == read(
        area=np.array([1, 0, 60, 99]),
        min_score=np.float32(0.25),
        luma=np.True_,
        letter=np.zeros(3, np.uint8),
        threshold=None,
    )
    assert read(choices={"47113": 1, "99": 2}.keys()).match.status == "matched"
    assert read(choices='["99"]').match.candidates[0].text == '["99"]'
    assert read(find=[], choices=(), alphabet="") == read()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"modle": "en"}, "bad_option: unknown option 'modle' (did you mean 'model'?)"),
        ({"model": "fr"}, "unknown_model: "),
        ({"area": (1, 2, 3)}, "bad_option: option 'area'"),
        ({"area": (900, 900, 999, 999)}, "bad_area: "),
        ({"find": 12}, "need a str"),
        ({"find": ["a", 12]}, "need a str"),
        ({"find": b"OK"}, "need a str"),
        ({"find": "a\0b"}, "NUL"),
        ({"pattern": "a\0b"}, "NUL"),
        ({"find": "\ud800"}, "not Unicode"),
        ({"alphabet": ["1", "2"]}, "not list"),
        ({"pattern": re.compile("1")}, "need a str"),
        ({"model": "azur_lane", "alphabet": "é"}, "unknown_character: "),
        ({"pixels": "1x1x1"}, "option 'pixels'"),
    ],
    ids=lambda value: "" if isinstance(value, str) else list(value)[-1],
)
def test_wrong_options(reader, options, words):
    assert words in refusal(reader.read, DIGITS, **options)


def test_settings(tmp_path):
    shutil.copytree(ROOT / "models/azur_lane", tmp_path / "模型" / "mine")
    reader = cnocrd.Reader(tmp_path / "模型", default_model="mine", max_pixels=20000)
    assert {"mine", "en", "detector"} <= {model.name for model in reader.models}
    assert reader.read(DIGITS).model == "mine"
    assert "(max_pixels)" in refusal(reader.read, screen_with(DIGITS))
    assert cnocrd.Reader(cache_size=0).read(DIGITS) == cnocrd.Reader(cache_size="1M").read(DIGITS)
    assert "bad_option: option 'cache_size'" in refusal(cnocrd.Reader, cache_size="much")
    assert "bad_config: " in refusal(cnocrd.Reader, [tmp_path / "absent"])
    assert "bad_option: option 'threads'" in refusal(cnocrd.Reader, threads=-1)


@pytest.mark.skipif(not shutil.which("localedef"), reason="there is no localedef")
def test_a_locale_with_decimal_commas(reader, tmp_path):
    (tmp_path / "source").write_text('LC_NUMERIC\ndecimal_point "<U002C>"\nEND LC_NUMERIC\n')
    (tmp_path / "characters").write_text("CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
    # It complains of all that the source leaves out.
    define = "localedef -c -i ./source -f ./characters ./comma"
    subprocess.run(define.split(), cwd=tmp_path, capture_output=True)
    code = """import locale, sys, cnocrd
locale.setlocale(locale.LC_NUMERIC, "comma")
print(ascii(cnocrd.Reader().read(sys.argv[1], model="en", min_score=0.25).json))
assert locale.str(0.5) == "0,5"
"""
    command = [sys.executable, "-c", code, SAMPLES / "digits.png"]
    printed = subprocess.check_output(command, env={**os.environ, "LOCPATH": str(tmp_path)})
    assert printed.decode().strip() == ascii(reader.read(DIGITS, model="en").json)


def test_the_fast_kernels_are_in_use(reader):
    """A library that cannot tell what the CPU has gives the same answers, slowly."""
    cpu = Path("/proc/cpuinfo")  # Wine has it too
    if not cpu.exists() or platform.machine() not in ("x86_64", "AMD64"):
        pytest.skip("there is no list of an x86 CPU's features")
    flags = cpu.read_text().split()
    best = "avx512" if "avx512f" in flags else "avx2" if "avx2" in flags else reader.isa
    assert reader.isa == best


@pytest.mark.parametrize("threads", [1, 3])
def test_eight_threads_get_the_answers_that_they_get_alone(reader, threads):
    calls = [(sample(f"{name}.png"), name) for name in ("jp", "tw", "cnocr")]
    calls += [(DIGITS, "azur_lane"), (screen_with(TIMER, DIGITS, TIMER), "en")]
    alone = [reader.read(picture, model=model) for picture, model in calls]
    with cnocrd.Reader(threads=threads) as busy, ThreadPoolExecutor(8) as pool:
        together = pool.map(lambda call: busy.read(call[0], model=call[1]), calls * 24)
        assert list(together) == alone * 24


def test_other_threads_run_during_a_call_and_may_close_the_reader():
    """With switches this rare, another thread runs only if the call releases the GIL."""
    reader, screen, replies = cnocrd.Reader(), np.tile(screen_with(TIMER), (6, 4, 1)), []
    caller = threading.Thread(target=lambda: replies.append(reader.read(screen, model="en")))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        caller.start()
        was_running = not replies
        reader.close()
    finally:
        sys.setswitchinterval(interval)
    caller.join()
    assert was_running
    assert replies[0].text.split() == ["01:30:00"] * 24
    assert "closed" in refusal(reader.read, DIGITS)


def test_it_goes_through_pickle(reader):
    copy = pickle.loads(pickle.dumps(cnocrd.Reader(only="azur_lane")))
    reply = copy.read(DIGITS)
    assert pickle.loads(pickle.dumps(reply)) == reader.read(DIGITS, model="azur_lane")
    error = pickle.loads(pickle.dumps(cnocrd.Error("bad_image", "why")))
    assert (error.code, str(error)) == ("bad_image", "why")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("threads", [1, 2])
def test_it_works_after_a_fork(threads):
    reader = cnocrd.Reader(threads=threads, only="azur_lane")
    reader.read(DIGITS)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(reader.read(DIGITS).text != "47113"), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc/self/statm")
def test_memory_stays_flat(reader):
    """bench/binding.py makes 100,000 calls. Here, a leak of each reply or reader would show."""

    def resident_after(rounds):
        for _ in range(rounds):
            cnocrd.Reader(only="azur_lane").read(SAMPLES / "digits.png")
            for _ in range(100):
                reader.read(DIGITS[:, :24], model="azur_lane", layout="line", bgr=True)
                refusal(reader.read, b"junk")
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    before = resident_after(5)
    assert resident_after(30) - before < 1 << 20
