"""Waiting for a text, the value beside a label, and ending a call early."""

import os
import signal
import sys
import threading
import time

import numpy as np
import pytest
from conftest import SAMPLES, refusal, sample

import cnocrd

DIGITS, TIMER = sample("digits.png"), sample("timer.png")
BLANK = np.full((30, 90, 3), 255, np.uint8)


def frames(*pictures):
    """A screen that shows each picture once, and then stays as it is."""
    left = list(pictures)
    return lambda: left.pop(0) if len(left) > 1 else left[0]


def test_it_waits_until_a_text_is_there(reader):
    place = reader.wait_for(frames(BLANK, TIMER, DIGITS), "47113", interval=0, timeout=None)
    assert place == reader.read(DIGITS, find="47113").found[0]
    for texts in (["47113", "01:30:00"], [["47113", "01:30:00"]]):
        assert reader.wait_for(frames(BLANK, TIMER), *texts, timeout=60).query == "01:30:00"


def test_it_waits_until_all_are_gone(reader):
    grab = frames(DIGITS, TIMER, BLANK, DIGITS)
    assert reader.wait_for(grab, "47113", "01:30:00", gone=True, timeout=60) is None
    assert grab() is DIGITS


def test_a_wait_in_vain_says_what_it_saw(reader):
    with pytest.raises(TimeoutError, match="'Done' did not appear within 0.2 s.*'47113'"):
        reader.wait_for(frames(DIGITS), "Done", timeout=0.2)
    with pytest.raises(TimeoutError, match="'47113' is still at"):
        reader.wait_for(frames(DIGITS), "47113", gone=True, timeout=0)
    with pytest.raises(TimeoutError):
        wide = np.hstack([DIGITS, 0 * DIGITS + 255])
        reader.wait_for(frames(wide), "47113", area=(DIGITS.shape[1], 0, 999, 99), timeout=0)


def test_mistakes_in_waiting(reader):
    assert "needs a function" in refusal(reader.wait_for, DIGITS, "47113")
    assert "needs a text" in refusal(reader.wait_for, frames(DIGITS))
    assert "need a str" in refusal(reader.wait_for, frames(DIGITS), "47113", 10)


def test_the_text_beside_and_under_a_label(reader):
    labels = ["Lamp oil", "Brass compass", "Level", "8,750"]
    reply = reader.read(SAMPLES / "screen.png", model="en", find=labels)
    oil, compass, level, last = (next(f for f in reply.found if f.query == q) for q in labels)
    assert reply.right_of(compass).text == "25"
    assert reply.right_of(reply.right_of(compass)).text == "8,750"
    assert reply.below(oil).text == "Spare sail"
    assert reply.below(reply.right_of(oil).box).text == "14"
    assert reply.right_of((9000, last.box[1], 9050, last.box[3])) is None
    assert reply.below((0, 9000, 900, 9020)) is None
    rest = reply.right_of(level)
    assert rest.text == "12" and rest.box[0] >= level.box[2] - 2
    assert "need a found place" in refusal(reply.right_of, "Name")


@pytest.fixture(scope="module")
def heavy():
    """Without a cache, many seconds of work."""
    return np.tile(sample("screen.png", "L"), (8, 8))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_time_limit_ends_a_call(heavy, threads):
    reader = cnocrd.Reader(threads=threads, cache_size=0, max_lines=9999)
    with pytest.raises(TimeoutError):
        reader.read(heavy, timeout=0)
    assert reader.read(DIGITS, timeout=60).text == "47113"


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot send itself a Ctrl-C")
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_call_at_once(heavy, threads):
    """The whole work is measured in CPU time, which a busy machine does not stretch."""
    reader = cnocrd.Reader(threads=threads, cache_size=0, max_lines=9999)
    started = time.process_time()
    reader.read(sample("screen.png", "L"))
    whole = 64 * (time.process_time() - started)

    def interrupt_soon():
        while time.process_time() < started + whole / 20:
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with SIGINT ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    started = time.process_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=interrupt_soon).start()
            reader.read(heavy)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert time.process_time() - started < whole / 2
    assert reader.read(DIGITS).text == "47113"
