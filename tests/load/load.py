#!/usr/bin/env python3
"""Puts a running daemon under load, prints what it measured, and fails if a promise is broken.

The integration tests run each scenario briefly.
"""

import argparse
import json
import os
import random
import re
import signal
import socket
import struct
import sys
import threading
import time
from base64 import b64encode
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pictures
from client import (
    SAMPLES,
    Client,
    descriptors,
    in_parallel,
    peak_megabytes,
    png,
    resident_megabytes,
    strokes,
    words,
)

# What docs/operations.md promises of a worker's memory.
BYTES_PER_PIXEL, FIXED_MEGABYTES = 15, 100
KINDS = [kind.__name__ for kind in pictures.KINDS]
LAYOUTS = ["layout=auto", "layout=line", "layout=screen"]


def require(condition, broken_promise):
    if not condition:
        sys.exit(f"FAILED: {broken_promise}")


def screenshots(args):
    if args.screens:
        paths = sorted(args.screens.glob("*.png"))
        require(paths, f"{args.screens} holds no PNG file")
        return [path.read_bytes() for path in paths]
    return [pictures.screenshot(*args.screen_size, seed) for seed in range(3)]


def agree(args):
    """Clients with different alphabets get the answers that they get alone, across reloads."""
    images = [(SAMPLES / f"{name}.png").read_bytes() for name in ("digits", "counter", "timer")]
    alphabets = ["0123456789", "01/", "47:", "13", "0123456789/:", "14A", "45", "30:"]
    screens = screenshots(args)

    def ask(client, number, turn):
        options = {"model": "azur_lane", "alphabet": alphabets[number % len(alphabets)]}
        image = images[turn % len(images)]
        if turn % 25 == 24:
            return client.read(screens[number % len(screens)], layout="screen", **options)
        if turn % 4:
            return client.read(image, **options)
        batch = json.dumps({"image": b64encode(image).decode(), "items": [{}, {}]})
        status, reply = client.read(batch, "/ocr/batch", **options)
        return status, reply["items"][1] if status == 200 else reply

    quiet = Client(args.url)
    alone = [[ask(quiet, n, turn) for turn in (3, 1, 2, 24)] for n in range(args.clients)]
    require(all(status == 200 for row in alone for status, _ in row), f"refused alone: {alone}")
    require(len({row[0][1]["text"] for row in alone}) > 1, "the alphabets make no difference")

    done, reloads = threading.Event(), []

    def reload():
        while not done.is_set():
            os.kill(args.pid, signal.SIGHUP)
            reloads.append(done.wait(0.3))

    def count_differences(n):
        client = Client(args.url)
        turns = range(args.requests // args.clients)
        expected = [alone[n][-1 if turn % 25 == 24 else turn % len(images)] for turn in turns]
        return sum(ask(client, n, turn) != expected[turn] for turn in turns)

    threading.Thread(target=reload, daemon=True).start()
    differences = sum(in_parallel(args.clients, count_differences))
    done.set()
    print(f"{args.requests} requests, {len(reloads)} SIGHUPs: {differences} answers differ")
    require(differences == 0, "an answer depends on other requests")


def damaged(image, rng):
    at = rng.randrange(8, len(image) - 12)
    flipped = image[:at] + bytes([image[at] ^ 0x55]) + image[at + 1 :]
    return rng.choice([image[:at], flipped, rng.randbytes(at), b'{"image": "' + image[:at]])


def soak(args):
    """Memory and descriptors stay level over all widths and models, screenshots and damage."""
    images = [strokes(width, seed=width) for width in range(8, args.width)]
    screens = screenshots(args)
    clients = [Client(args.url) for _ in range(args.clients)]
    models = [client.models() for client in clients][0]
    rngs = [random.Random(n) for n in range(args.clients)]

    def send_half(n):
        rng = rngs[n]
        for _ in range(args.requests // args.clients // 2):
            image, is_good = rng.choice(images), rng.random() >= 0.05
            options = rng.choice([{}, {"compat": 1}, {"alphabet": "01"}, {"pattern": r"\d+"}])
            if rng.random() < 0.01:
                image = rng.choice(screens)
                options = rng.choice([{}, {"layout": "screen"}, {"find": "47"}])
            body = image if is_good else damaged(image, rng)
            status, reply = clients[n].read(body, model=rng.choice(models), **options)
            require(status == 200 if is_good else 400 <= status < 500, f"{status}: {reply}")

    levels = []
    for half in ("first", "second"):
        in_parallel(args.clients, send_half)
        time.sleep(1.5)  # or the level would depend on whether a screenshot came last
        levels.append((resident_megabytes(args.pid), descriptors(args.pid)))
        print(f"after the {half} half: {levels[-1][0]:.2f} MB, {levels[-1][1]} descriptors")
    require(levels[1][0] < levels[0][0] * 1.05, "memory grew by 5% or more")
    require(levels[1][1] <= levels[0][1], "descriptors leak")


def overload(args):
    """Give it more clients than workers and queue hold: each request gets a 200 or a 503."""
    line, screens = strokes(args.width), screenshots(args)
    start = threading.Barrier(args.clients)

    def send(n):
        client, statuses = Client(args.url), Counter()
        start.wait()
        for turn in range(args.requests // args.clients):
            image = line if (n + turn) % 20 else screens[n % len(screens)]
            status, _ = client.read(image, model="azur_lane")
            require(status != 503 or client.response.getheader("Retry-After"), "no Retry-After")
            statuses[status] += 1
        return statuses

    statuses = sum(in_parallel(args.clients, send), Counter())
    print(f"{args.clients} clients: {dict(statuses)}")
    require(set(statuses) == {200, 503}, "expected some 200s, some 503s and nothing else")


def slow(args):
    """Connections that stall at every stage do not keep a normal one from being served."""
    address = urlsplit(args.url)
    head = b"POST /ocr HTTP/1.1\r\nHost: test\r\nContent-Length: 30000000\r\n"
    openings = [b"", head[:7], head, head + b"\r\n\x89PNG"]
    stalled = []
    for n in range(args.clients):
        stalled.append(socket.create_connection((address.hostname, address.port)))
        stalled[-1].sendall(openings[n % len(openings)])
    time.sleep(0.5)
    start = time.monotonic()
    status, reply = Client(args.url).read((SAMPLES / "digits.png").read_bytes(), model="azur_lane")
    print(f"{status} in {(time.monotonic() - start) * 1e3:.1f} ms beside {len(stalled)} slow ones")
    require(reply.get("text") == "47113", f"not served: {reply}")
    status, reply = Client(args.url).read(screenshots(args)[0], layout="screen")
    require(status == 200 and reply["results"], f"a screenshot is not served: {reply}")


def excesses():
    """For each default limit, a request just past it: the setting, the path and the body."""
    line = strokes(100)

    def as_json(**fields):
        return json.dumps({"image": b64encode(line).decode(), **fields}).encode()

    yield "max_body", "/ocr", bytes(33 << 20)
    yield "max_body", "/ocr", (bytes(1 << 20) for _ in range(33))
    yield "max_pixels", "/ocr", png(10_000, 10_000, [bytes(10_000)] * 10_000)
    yield "max_pixels", "/ocr", as_json(compat=True, area=[0, 0, 10_000, 10_000])
    yield "max_columns", "/ocr", as_json(image=b64encode(strokes(8193)).decode(), compat=True)
    yield "max_lines", "/ocr", words(lines=600)
    yield "max_items", "/ocr/batch", as_json(items=[{}] * 257)
    yield "max_pattern", "/ocr", as_json(pattern="1" * 1025)
    yield "max_choices", "/ocr", as_json(choices=[str(n) for n in range(10_001)])
    yield "max_choices", "/ocr", b'{"choices": [' + b"{}," * 10_000_000 + b"{}]}"


def limits(args):
    """Input past each limit is refused in words, and memory then returns to its level."""

    def settled_memory():
        # A page, since a worker keeps the detector's memory from one to the next.
        require(Client(args.url).read(words(500), model="azur_lane")[0] == 200, "not serving")
        time.sleep(1.5)  # an idle daemon gives memory back after a second
        return resident_megabytes(args.pid)

    before = settled_memory()
    for limit, path, body in excesses():
        start = time.monotonic()
        status, reply = Client(args.url).read(body, path, model="azur_lane")
        print(f"{limit}: {status} in {(time.monotonic() - start) * 1e3:.0f} ms")
        require(status == 413 and limit in reply["error"]["message"], f"{limit}: {reply}")
    after = settled_memory()
    print(f"{before:.1f} MB before, {after:.1f} MB after")
    require(after < before + 3, "memory did not return to its level")


def failover(args):
    """Through a proxy, no request is lost when the daemon --pid is killed a third of the way."""
    images = [(SAMPLES / "digits.png").read_bytes()] * 3
    images.append(json.dumps({"image": b64encode(images[0]).decode() + " " * 2_000_000}).encode())
    turns = args.requests // args.clients
    screens = screenshots(args)

    def send(n):
        client, texts = Client(args.url), Counter()
        for turn in range(turns):
            if n == 0 and turn == turns // 3:
                os.kill(args.pid, signal.SIGKILL)
            if (n + turn) % 25 == 0:
                status, reply = client.read(screens[n % len(screens)], layout="screen")
                require(status == 200, f"a screenshot was lost: {reply}")
            texts[client.read(images[(n + turn) % 4], model="azur_lane")[1].get("text")] += 1
        return texts

    texts = sum(in_parallel(args.clients, send), Counter())
    print(f"{texts['47113']} of {texts.total()} requests answered")
    require(set(texts) == {"47113"}, "a request was lost")


def measure(args, image, options):
    """The outcome in words, the CPU seconds, and the megabytes above the idle daemon's."""
    client = Client(args.url)
    time.sleep(args.rest)
    peak_megabytes(args.pid)
    idle, start = resident_megabytes(args.pid), client.cpu_seconds()
    status, reply = client.read(image, **options)
    if status == 200:
        outcome = f"{len(reply['results'])} results"
    else:
        limit = re.search(r"\((max_\w+|work_timeout)\)", reply["error"]["message"])
        require(status == 413 and limit, f"{options}: {status} names no limit: {reply}")
        outcome = limit[1]
    return outcome, client.cpu_seconds() - start, peak_megabytes(args.pid) - idle


def faults_in_cost(args, name, files):
    """Prints a row for each query. The files, with their pixels, show one thing at rising sizes."""
    for query in args.options:
        row, times = f"{name} {query}", []
        print(f"{row:32}", end="")
        for image, pixels in files:
            outcome, seconds, megabytes = measure(args, image, dict(parse_qsl(query)))
            rate = megabytes * 1e6 / pixels
            print(f" | {outcome:12} {seconds:6.2f} s {rate:5.1f} B/pixel", end="")
            times.append(seconds / pixels)
            if rate > BYTES_PER_PIXEL and megabytes > FIXED_MEGABYTES:
                yield f"{row}: {rate:.1f} bytes for each of {pixels} pixels"
        print(flush=True)
        if times[-1] > 1.5 * times[0]:
            yield f"{row}: {times[-1] / times[0]:.1f} times as long for a pixel"


def awkward(args):
    """Memory follows the pixels of awkward pictures, and so does time if two sizes are given."""
    faults = []
    for kind in args.kinds:
        files = [pictures.awkward(getattr(pictures, kind), n, args.seed) for n in args.megapixels]
        faults += faults_in_cost(args, kind, files)
    require(not faults, "\n".join(faults))


def cost(args):
    """Memory follows the pixels of the screenshots."""
    faults = []
    for number, image in enumerate(screenshots(args)):
        width, height = struct.unpack(">II", image[16:24])
        faults += faults_in_cost(args, f"{number}: {width}x{height}", [(image, width * height)])
    require(not faults, "\n".join(faults))


def leave(args):
    """The workers stop soon after a client resets a batch of 256 large pictures."""
    image, _ = pictures.awkward(pictures.halftone, args.megapixels[0], args.seed)
    body = json.dumps({"image": b64encode(image).decode(), "items": [{}] * 256})
    watcher, client = Client(args.url), Client(args.url)
    start = watcher.cpu_seconds()
    client.connection.request("POST", "/ocr/batch", body)
    while watcher.cpu_seconds() < start + 0.3:
        time.sleep(0.01)
    require(watcher.metric("cnocrd_workers_busy") > 0, "the batch was over too soon")

    client.connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    start, reset_at = watcher.cpu_seconds(), time.monotonic()
    client.connection.close()
    while watcher.metric("cnocrd_workers_busy") > 0:
        time.sleep(0.01)
    seconds = (watcher.cpu_seconds() - start) / watcher.metric("cnocrd_workers")
    print(f"idle after {time.monotonic() - reset_at:.3f} s, {seconds:.3f} s of CPU for each worker")
    require(seconds < 0.5, "the workers went on")


def stop(args):
    """At SIGTERM, clients that keep their connections get answers, and then a 503."""
    image, answers = (SAMPLES / "digits.png").read_bytes(), [0] * args.clients

    def last_status(number):
        client, status = Client(args.url), 200
        while status == 200:
            if number == 0 and min(answers) >= 5:
                os.kill(args.pid, signal.SIGTERM)
            time.sleep(0.005 * number)
            try:
                status, _ = client.read(image, model="azur_lane")
            except ConnectionRefusedError:  # its last answer told it to close, so nothing was sent
                return 503
            answers[number] += 1
        return status

    statuses = in_parallel(args.clients, last_status)
    require(set(statuses) == {503}, f"the last answers were {statuses}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    scenarios = parser.add_subparsers(required=True, metavar="SCENARIO")
    for run in (agree, soak, overload, slow, limits, failover, awkward, cost, leave, stop):
        scenario = scenarios.add_parser(run.__name__, help=run.__doc__.replace("%", "%%"))
        scenario.set_defaults(run=run)
        scenario.add_argument("url", help="such as http://127.0.0.1:8501")
        scenario.add_argument("--pid", type=int, required=run not in (overload, slow, leave))
        scenario.add_argument("--requests", type=int, default=2000)
        scenario.add_argument("--clients", type=int, default=8)
        scenario.add_argument("--width", type=int, default=200, help="of the widest line")
        scenario.add_argument("--screens", type=Path, help="a folder of PNG screenshots to mix in")
        scenario.add_argument("--screen-size", type=int, nargs=2, default=[1280, 720])
        scenario.add_argument("--seed", type=int, default=0)
        scenario.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
        scenario.add_argument("--megapixels", type=float, nargs="+", default=[4, 40])
        scenario.add_argument("--options", nargs="+", default=LAYOUTS, help="queries to try")
        scenario.add_argument("--rest", type=float, default=1.2, help="seconds before a measure")
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
