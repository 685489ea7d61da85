"""Which of the library's calls reads a picture, and with what. It imports no numpy or Pillow."""

from __future__ import annotations

import ctypes
import io
import os
import sys
from typing import Any, NamedTuple

from . import _library as lib
from ._library import Error

_Strides = ctypes.c_ssize_t * 3
_ORDERS = {1: (lib.GREY, lib.GREY), 3: (lib.RGB, lib.BGR), 4: (lib.RGBA, lib.BGRA)}


class Source(NamedTuple):
    function: Any
    arguments: tuple[Any, ...]
    owner: object = None  # of the memory that the arguments point to


def _pin(data: Any) -> tuple[Any, int]:
    """A pointer that keeps a buffer from being freed or resized, and the buffer's size."""
    if isinstance(data, bytes):
        return data, len(data)
    view = memoryview(data)
    if view.readonly or not view.c_contiguous or not view.nbytes:
        return view.tobytes(), view.nbytes
    return ctypes.byref(ctypes.c_char.from_buffer(view)), view.nbytes


def _pixels(
    start: Any, shape: tuple[int, ...], strides: tuple[int, ...] | None, bgr: bool, owner: object
) -> Source:
    channels = shape[2] if len(shape) == 3 else 1
    if len(shape) not in (2, 3) or channels not in _ORDERS:
        raise Error(
            "bad_image", f"the shape is {shape}; need (height, width) or (height, width, 1, 3 or 4)"
        )
    steps = _Strides(*strides) if strides else None
    order = _ORDERS[channels][bgr]
    return Source(lib.read_pixels, (start, shape[1], shape[0], order, steps), owner)


def _file(data: Any, bgr: bool) -> Source:
    _refuse_bgr(bgr)
    return Source(lib.read_bytes, _pin(data))


def _refuse_bgr(bgr: bool) -> None:
    if bgr:
        raise Error("bad_option", "option 'bgr' is for arrays of pixels, and this is none")


def _from_array(array: Any, interface: dict[str, Any], bgr: bool) -> Source:
    if interface["typestr"][1:] not in ("u1", "b1"):
        kind = getattr(array, "dtype", interface["typestr"])
        raise Error("bad_image", f"the array holds {kind}; need uint8, from 0 to 255, or bool")
    shape, data = tuple(interface["shape"]), interface.get("data")
    if len(shape) == 1:  # as from cv2.imencode
        return _file(array, bgr)
    if isinstance(data, tuple):
        return _pixels(data[0], shape, interface.get("strides"), bgr, array)
    start, size = _pin(array if data is None else data)
    needed = 1
    for length in shape:
        needed *= length
    if size != needed or interface.get("strides"):
        raise Error("bad_image", f"the array's {size} bytes are not packed pixels of {shape}")
    return _pixels(start, shape, None, bgr, array)


def _from_deep_grey(image: Any) -> Source:
    """Pillow's own conversion would clip all but the darkest of 16 bits to white."""
    image = image.convert("I")
    least, most = image.getextrema() or (0, 0)
    if least < 0 or most > 0xFFFF:
        raise Error("bad_image", "the image has over 16 bits a sample; convert it to 'L'")
    scale = 255 / max(most, 255)
    return _from_pillow(image.point(lambda sample: sample * scale).convert("L"))


def _from_pillow(image: Any) -> Source:
    if image.mode == "F":
        raise Error("bad_image", "the image holds floats; scale it to 0..255 and convert it to 'L'")
    if image.mode.startswith("I"):
        return _from_deep_grey(image)
    if "transparency" in image.info or image.mode in ("LA", "PA", "P", "RGBa"):
        image = image.convert("RGBA")
    elif image.mode not in ("L", "RGB", "RGBA"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    return _pixels(image.tobytes(), (image.height, image.width, len(image.mode)), None, False, None)


def _from_file_object(file: Any, bgr: bool) -> Source:
    """All of it, as Pillow takes it: one that was just saved to stands at its end."""
    if isinstance(file, io.TextIOBase):
        raise Error("bad_image", "the file is open as text; open it with 'rb'")
    try:
        if hasattr(file, "seekable") and file.seekable():
            file.seek(0)
        data = file.read()
    except (OSError, ValueError) as cause:
        raise Error("bad_image", f"the file cannot be read: {cause}") from cause
    if not isinstance(data, (bytes, bytearray)):
        raise Error("bad_image", f"its read() gives {type(data).__name__}, not a file's bytes")
    return _file(data, bgr)


def source_of(picture: Any, bgr: bool) -> Source:
    if isinstance(picture, (str, os.PathLike)):
        _refuse_bgr(bgr)
        return Source(lib.read_file, (lib.encode_path(picture, "bad_image"),))
    if isinstance(picture, getattr(sys.modules.get("PIL.Image"), "Image", ())):
        _refuse_bgr(bgr)
        try:
            return _from_pillow(picture)
        except (OSError, ValueError) as cause:  # Pillow decodes a file only now
            raise Error("bad_image", f"Pillow cannot give the pixels: {cause}") from cause
    bgr = bgr or isinstance(picture, getattr(sys.modules.get("mss.screenshot"), "ScreenShot", ()))
    interface = getattr(picture, "__array_interface__", None)
    if interface is not None:
        return _from_array(picture, interface, bgr)
    try:
        view = memoryview(picture)
    except TypeError:
        if hasattr(picture, "read"):
            return _from_file_object(picture, bgr)
        kind = type(picture).__name__
        raise Error(
            "bad_image", f"need a path, a file or its bytes, a PIL image or an array, not {kind}"
        ) from None
    if view.ndim < 2:
        return _file(picture, bgr)
    kind = "|u1" if view.format.endswith("B") else f"format '{view.format}'"
    return _from_array(view, {"typestr": kind, "shape": view.shape}, bgr)
