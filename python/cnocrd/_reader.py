from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, overload

from . import _library as lib
from ._interrupts import call_interruptibly
from ._options import pairs_of, texts_of
from ._pictures import source_of
from ._reply import Found, Model, Reply, parse_models, parse_reply

if TYPE_CHECKING:
    from typing import Literal

# An editable install has none, and the library then finds those of the source tree.
_BUNDLED = [folder for folder in [os.path.join(lib.FOLDER, "models")] if os.path.isdir(folder)]


def _in_vain(queries: list[str], place: Found | None, reply: Reply, timeout: float | None) -> str:
    if place:
        return f"{place.query!r} is still at {place.center} after {timeout:g} s"
    seen = f"the last picture read {reply.text[:200]!r}"
    missed = f"{' or '.join(map(repr, queries))} did not appear within {timeout:g} s"
    return "; ".join([missed, *reply.warnings, seen])


class _Handle:
    """A call holds a reference to it, so closing a reader never frees it under that call."""

    pointer = 0

    def __init__(self, folders: list[str], settings: dict[str, Any]) -> None:
        pairs = pairs_of(settings)
        for folder in folders + _BUNDLED:
            pairs += [b"models", lib.encode_path(folder, "bad_option")]
        self._workers_process = None if settings["threads"] in (1, None) else os.getpid()
        self.pointer = lib.call(lib.reader_new, lib.strings(pairs))

    def lost_its_workers(self) -> bool:
        """Threads do not survive a fork."""
        return self._workers_process is not None and self._workers_process != os.getpid()

    def __del__(self, is_finalizing: Any = sys.is_finalizing) -> None:
        # At exit, a daemon thread may still be reading.
        if self.pointer and not is_finalizing() and not self.lost_its_workers():
            lib.reader_free(self.pointer)


class Reader:
    """Holds the models. Make one and keep it; any number of threads may use it at once.

    `models` is a folder, or several, to search before the bundled models. With one of `threads`,
    each call runs on the thread that made it; with more, they share each picture; 0 is one for
    each CPU. docs/library.md lists the other settings.
    """

    def __init__(
        self,
        models: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
        threads: int = 1,
        **settings: str | int | None,
    ) -> None:
        folders = [models] if isinstance(models, (str, os.PathLike)) else models or []
        self._folders = [os.path.abspath(folder) for folder in folders]
        self._settings = {"threads": threads, **settings}
        self._handle: _Handle | None = _Handle(self._folders, self._settings)

    def read(
        self,
        picture: object,
        *,
        bgr: bool = False,
        model: str | None = None,
        area: Iterable[int] | str | None = None,
        layout: str | None = None,
        find: str | Iterable[str] | None = None,
        min_score: float | None = None,
        alphabet: str | None = None,
        pattern: str | None = None,
        choices: Iterable[str] | None = None,
        letter: Iterable[int] | str | None = None,
        format: str | None = None,
        timeout: float | None = None,
        **others: str | float | None,
    ) -> Reply:
        """Reads a path, a file or its bytes, a PIL image, mss's screenshot, or an array of pixels.

        An array is grey, RGB or RGBA, or with `bgr` in OpenCV's order. After `timeout` seconds it
        raises TimeoutError. The other options are those of POST /ocr; `format` is that of the
        reply's `formatted`.
        """
        options = {
            "model": model,
            "area": area,
            "layout": layout,
            "find": find,
            "min_score": min_score,
            "alphabet": alphabet,
            "pattern": pattern,
            "choices": choices,
            "letter": letter,
            "format": format,
            **others,
        }
        handle, source = self._open(), source_of(picture, bool(bgr))
        arguments = (handle.pointer, *source.arguments, lib.strings(pairs_of(options)))
        reply = call_interruptibly(timeout, source.function, *arguments)
        try:
            text = lib.reply_json(reply).decode()
            return parse_reply(text, lib.reply_formatted(reply).decode() if format else text)
        finally:
            lib.reply_free(reply)

    @overload
    def wait_for(
        self,
        grab: Callable[[], object],
        *texts: str | Iterable[str],
        gone: Literal[False] = False,
        **options: Any,
    ) -> Found: ...

    @overload
    def wait_for(
        self, grab: Callable[[], object], *texts: str | Iterable[str], gone: bool, **options: Any
    ) -> Found | None: ...

    def wait_for(
        self,
        grab: Callable[[], object],
        *texts: str | Iterable[str],
        gone: bool = False,
        timeout: float | None = 10,
        interval: float = 0.1,
        **options: Any,
    ) -> Found | None:
        """Reads what `grab()` gives, every `interval` seconds, until one of the texts is there.

        Returns its place: that of the first text, if several are there. With `gone`, it waits until
        none is, and returns None. After `timeout` seconds, unless None, it raises TimeoutError.
        The other options are those of `read`.
        """
        queries = [query for text in texts for query in texts_of("find", text)]
        if not callable(grab):
            raise lib.Error("bad_image", "wait_for needs a function that gives a new picture")
        if not queries:
            raise lib.Error("bad_option", "wait_for needs a text to wait for")
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            started = time.monotonic()
            reply = self.read(grab(), find=queries, **options)
            place = min(reply.found, key=lambda found: queries.index(found.query), default=None)
            if (place is None) == gone:
                return place
            # Only a picture from after the deadline shows that it has passed in vain.
            if started >= deadline:
                raise TimeoutError(_in_vain(queries, place, reply, timeout))
            time.sleep(max(min(started + interval, deadline) - time.monotonic(), 0))

    @property
    def models(self) -> list[Model]:
        handle = self._open()
        return parse_models(lib.reader_models(handle.pointer).decode())

    @property
    def isa(self) -> str:
        """The instruction set that it computes with, such as "avx2"."""
        handle = self._open()
        return str(lib.reader_isa(handle.pointer).decode())

    def close(self) -> None:
        """Frees the models once the running calls have ended. Dropping the reader does so too."""
        self._handle = None

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """For multiprocessing: the other process loads the models again."""
        return {"models": self._folders, **self._settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Reader.__init__(self, **state)

    def _open(self) -> _Handle:
        handle = self._handle
        if handle is None:
            raise lib.Error("bad_request", "the reader is closed")
        if handle.lost_its_workers():
            handle = self._handle = _Handle(self._folders, self._settings)
        return handle
