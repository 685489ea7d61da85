"""Lets a time limit, Ctrl-C or any signal whose handler raises end a call to the library."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Generator
from typing import Any

from . import _library as lib


def _watch(seconds: float, raised: list[BaseException]) -> Generator[int, object, None]:
    """Python runs the pending handlers as soon as this is resumed.

    In a plain function that would be before any `try`, and ctypes would swallow what they raise.
    """
    deadline = time.monotonic() + seconds
    try:
        yield 0
        while time.monotonic() < deadline:
            yield 0
        raise TimeoutError(f"reading takes longer than {seconds:g} s")
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    yield 1


def call_interruptibly(timeout: float | None, function: Any, *arguments: Any) -> int:
    # Only the main thread gets signals.
    if timeout is None and threading.current_thread() is not threading.main_thread():
        return lib.call(function, *arguments)
    raised: list[BaseException] = []
    watch = _watch(math.inf if timeout is None else timeout, raised)
    next(watch)
    should_stop = lib.SHOULD_STOP(watch.send)
    try:
        lib.interrupt_with(should_stop, None)
        reply = lib.call(function, *arguments)
    except lib.Error:
        if not raised:
            raise
        reply = 0
    finally:
        lib.interrupt_with(lib.SHOULD_STOP(), None)
    if raised:
        lib.reply_free(reply)
        raise raised.pop()
    return reply
