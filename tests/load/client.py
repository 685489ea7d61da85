"""A keep-alive client, pictures to send with it, and a look at the daemon's process."""

import http.client
import json
import os
import random
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode, urlsplit

SAMPLES = Path(__file__).resolve().parents[2] / "samples"


class Client:
    def __init__(self, url):
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)

    def send(self, method, path, body=None):
        """The status and the JSON. A connection that breaks is an exception, never a retry."""
        self.connection.request(method, path, body)
        self.response = self.connection.getresponse()
        return self.response.status, json.loads(self.response.read())

    def read(self, image, path="/ocr", **options):
        return self.send("POST", f"{path}?{urlencode(options)}", image)

    def models(self):
        models = self.send("GET", "/models")[1]["models"]
        return [model["name"] for model in models if model["kind"] == "recogniser"]

    def metric(self, series):
        self.connection.request("GET", "/metrics")
        lines = self.connection.getresponse().read().decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(series + " "))

    def cpu_seconds(self):
        return self.metric("process_cpu_seconds_total")


def in_parallel(count, function):
    """The results of function(0), function(1) and so on, each called on a thread of its own."""
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(function, range(count)))


def png(width, height, rows, channels=1, depth=8):
    """A PNG file of grey, RGB or RGBA."""

    def chunk(kind, data):
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    packer, rows = zlib.compressobj(1), iter(rows)
    bands = iter(lambda: list(islice(rows, 1 + 100_000 // width)), [])
    data = b"".join(packer.compress(b"\0".join([b"", *band])) for band in bands) + packer.flush()
    header = struct.pack(">IIBBBBB", width, height, depth, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


def strokes(width, lines=1, seed=0):
    """Lines of upright strokes, like "Il1": not blank, so the network has to run."""
    rng = random.Random(seed)
    blank = b"\xff" * width
    stripes = b"".join(b"\xff" * rng.randint(5, 12) + b"\0\0\0" for _ in range(width // 8 + 1))
    return png(width, 32 * lines, ([blank] * 6 + [stripes[:width]] * 20 + [blank] * 6) * lines)


def words(lines):
    """The word HELP on each line."""
    art = ["#...#.####.#....###.", "#...#.#....#....#..#", "#...#.#....#....#..#"]
    art += ["#####.###..#....###.", *["#...#.#....#....#..."] * 2, "#...#.####.####.#..."]
    rows = [bytes(255 * (c != "#") for c in f"....{row}...." for _ in range(2)) for row in art]
    line = [row for row in rows for _ in range(2)] + [b"\xff" * 56] * 10
    return png(56, 24 * lines, line * lines)


def resident_megabytes(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6


def peak_megabytes(pid):
    """The most that was resident since the last call."""
    status = Path(f"/proc/{pid}/status").read_text()
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))
