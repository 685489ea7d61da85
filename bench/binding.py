"""What the Python package adds to the library's time, and whether its memory stays flat.

pip install . numpy pillow && python bench/binding.py [CALLS]
"""

from __future__ import annotations

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import cnocrd
from cnocrd import _library as lib

SAMPLE = Path(__file__).resolve().parents[1] / "samples/digits.png"
ROUND = 100


def cpu_microseconds(call: Callable[[], object]) -> float:
    start = time.thread_time()
    for _ in range(ROUND):
        call()
    return (time.thread_time() - start) / ROUND * 1e6


def resident_kib() -> int:
    if sys.platform == "win32":
        counters = (ctypes.c_size_t * 9)()  # PROCESS_MEMORY_COUNTERS; the third is the working set
        this_process, size = ctypes.c_void_p(-1), ctypes.sizeof(counters)
        if not ctypes.windll.kernel32.K32GetProcessMemoryInfo(this_process, counters, size):
            raise ctypes.WinError()
        return int(counters[2]) // 1024
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 1024


def main() -> None:
    calls = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    crop = np.array(Image.open(SAMPLE).convert("RGB"))
    height, width, _ = crop.shape
    reader = cnocrd.Reader(cache_size=0)
    handle = reader._open()

    # The library alone: two bare calls whose arguments are ready.
    options = (ctypes.c_char_p * 5)(b"model", b"azur_lane", b"alphabet", b"0123456789")
    ready = (handle.pointer, crop.ctypes.data, width, height, lib.RGB, None, options, None)

    def bare() -> None:
        lib.reply_free(lib.read_pixels(*ready))

    def whole() -> None:
        assert reader.read(crop, model="azur_lane", alphabet="0123456789").text == "47113"

    rounds = [(cpu_microseconds(bare), cpu_microseconds(whole)) for _ in range(100)]
    # Not medians: Windows counts CPU time in ticks, about as long as a round.
    alone = statistics.mean(first for first, _ in rounds)
    added = statistics.mean(second - first for first, second in rounds)
    print(f"{width}x{height} on {reader.isa}: library {alone:.0f} us, Python adds {added:.0f} us")

    before = resident_kib()
    for _ in range(calls):
        whole()
    print(f"{calls} calls: resident {before} KiB before, {resident_kib()} KiB after")


if __name__ == "__main__":
    main()
