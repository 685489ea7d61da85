"""Time cnocrd beside its peers, taking turns, and print Markdown."""

import argparse
import os
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import matplotlib.pyplot as plt
import numpy as np
from folders import network_of, recognisers
from labelled import png
from peers import with_onnxruntime, with_openvino
from PIL import Image
from services import PROGRAM, ROOT, Service, cnocrd, megabytes, number_after, python_service
from tables import print_table

BUNDLED, CORES = ROOT / "models", len(os.sched_getaffinity(0))
SAMPLES = {"auto": "jp", "azur_lane": "timer", "cnocr": "cnocr", "jp": "jp", "tw": "tw"}
WHOLE_SCREEN = "model=en&layout=screen"
NAMES, WIDTHS = ["azur_lane", "cnocr"], [100, 280, 1000]
REQUEST, NETWORK, LIBRARY = "cnocrd, request", "cnocrd, network", "cnocrd, by http.client"
RUNTIME, OPENVINO, PYTHON = "ONNX Runtime, network", "OpenVINO, network", "Python, request"
Times = dict[str, float]


def line_of_text(width: int) -> Image.Image:
    pieces = []
    for name in ("timer", "counter", "digits"):
        sample = Image.open(ROOT / f"samples/{name}.png").convert("L")
        pieces.append(np.asarray(sample.resize((sample.width * 32 // sample.height, 32))))
    row = np.concatenate(pieces, axis=1)
    return Image.fromarray(np.tile(row, width // row.shape[1] + 1)[:, :width])


def screen_of(args: argparse.Namespace, width: int, height: int) -> bytes:
    """The screenshot, repeated or cut to that size."""
    tile = np.asarray(Image.open(args.screenshot).convert("RGB"))
    repeats = -(-height // tile.shape[0]), -(-width // tile.shape[1]), 1
    return png(Image.fromarray(np.tile(tile, repeats)[:height, :width]))


def query(name: str) -> str:
    """compat=1 gives the network the picture at exactly its width, as the peers get it."""
    return f"model={name}&compat=1"


def milliseconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - start) * 1e3


def time_model(folder: Path, ours: Service, theirs: Service, rounds: int) -> dict[str, Times]:
    runtime, openvino = (load(network_of(folder)) for load in (with_onnxruntime, with_openvino))
    cases, order = {}, random.Random(0)
    for width in WIDTHS:
        line = line_of_text(width)
        image, x = png(line), np.asarray(line, np.float32)[None, None] / np.float32(255)
        turns: list[tuple[str, Callable[[], object]]] = [
            (REQUEST, partial(ours.read, image, query(folder.name))),
            (LIBRARY, partial(ours.read_with_library, image, query(folder.name))),
            (RUNTIME, partial(runtime, x)),
            (OPENVINO, partial(openvino, x)),
            (PYTHON, partial(theirs.read, image, query(folder.name))),
        ]
        samples = defaultdict(list)
        for _ in range(rounds):
            order.shuffle(turns)  # whoever follows the most wasteful one finds the coldest caches
            for key, turn in turns:
                start = time.perf_counter()
                reply = turn()
                samples[key].append((time.perf_counter() - start) * 1e3)
                if key == REQUEST:
                    samples[NETWORK].append(number_after("network;dur=", str(reply)))
        cases[f"{folder.name} {width}"] = {key: median(times) for key, times in samples.items()}
    return cases


def plot(cases: dict[str, Times], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(9, 3.8), layout="constrained")
    for index, key in enumerate([REQUEST, OPENVINO, RUNTIME, PYTHON]):
        speeds = [times[RUNTIME] / times[key] for times in cases.values()]
        bars = axes.bar(np.arange(len(cases)) + (index - 1.5) * 0.21, speeds, 0.2, label=key)
        axes.bar_label(bars, fmt="%.1f", fontsize=8)
    axes.set_xticks(range(len(cases)), list(cases))
    axes.set(xlabel="model and line width", ylabel="speed (ONNX Runtime = 1)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


def latency(args: argparse.Namespace) -> None:
    cases: dict[str, Times] = {}
    with cnocrd(args.models, 1) as ours, python_service(args.models) as theirs:
        for name in NAMES:
            cases |= time_model(args.models / name, ours, theirs, args.rounds)
    keys = [RUNTIME, NETWORK, REQUEST, LIBRARY, OPENVINO, PYTHON]
    rows = [[case, *(times[key] for key in keys)] for case, times in cases.items()]
    speeds = [geometric_mean(row[RUNTIME] / row[key] for row in cases.values()) for key in keys]
    print_table(["Model and width; ms", *keys], [*rows, ["Speed, geometric mean", *speeds]])
    if args.plot:
        plot(cases, args.plot)


def take_turns(rounds: int, *contestants: Callable[[], float]) -> list[float]:
    results = [[contestant() for contestant in contestants] for _ in range(rounds)]
    return [median(column) for column in zip(*results, strict=True)]


def timer(service: Service, name: str, width: int) -> Callable[[], float]:
    image = png(line_of_text(width))
    return lambda: milliseconds(service.read, image, query(name))


def long_lines(args: argparse.Namespace) -> None:
    rows = []
    with cnocrd(args.models, 1) as ours:
        for name in NAMES:
            short, long = take_turns(11, timer(ours, name, 800), timer(ours, name, 8000))
            rows.append([name, short / 0.8, long / 8, long / short / 10])
    print_table(["Microseconds a column", "Width 800", "Width 8,000", "Ratio"], rows)


def crops(args: argparse.Namespace) -> None:
    """The bundled models, as a user calls them."""
    rows = []
    with ExitStack() as stack:
        daemons = {"Default": cnocrd(BUNDLED, 1), "Float": cnocrd(BUNDLED, 1, "--precision=float")}
        if args.baseline:
            program = args.baseline / "build/cnocrd"
            daemons["Baseline"] = cnocrd(args.baseline / "models", 1, program=program)
        services = [stack.enter_context(daemon) for daemon in daemons.values()]
        for name, sample in SAMPLES.items():
            image = png(Image.open(ROOT / f"samples/{sample}.png").resize((120, 32)))
            turns = [partial(milliseconds, s.read, image, f"model={name}") for s in services]
            rows.append([name, *take_turns(args.rounds, *turns)])
    print_table(["A crop of 120x32, request to reply; ms", *daemons], rows)


def idle_workers(args: argparse.Namespace) -> None:
    image = screen_of(args, 1920, 1080)
    with cnocrd(BUNDLED, 1) as one, cnocrd(BUNDLED, CORES) as many:
        turns = [partial(milliseconds, s.read, image, WHOLE_SCREEN) for s in (one, many)]
        alone, together = take_turns(15, *turns)
    head = ["Request to reply; ms", "1 worker", f"{CORES} workers", "Ratio"]
    print_table(head, [["1920x1080", alone, together, alone / together]])


def throughput(args: argparse.Namespace) -> None:
    image = png(line_of_text(100))

    def loader(service: Service) -> Callable[[], float]:
        return lambda: service.lines_a_second(image, query("azur_lane"), 2)

    daemons = [
        ("cnocrd, 1 worker", cnocrd(args.models, 1)),
        (f"cnocrd, {CORES} workers", cnocrd(args.models, CORES)),
        ("Python", python_service(args.models)),
    ]
    if args.baseline:
        models = args.baseline / "models" if args.models == BUNDLED else args.models
        program = args.baseline / "build/cnocrd"
        daemons.append((f"Baseline, {CORES} workers", cnocrd(models, CORES, program=program)))
    with ExitStack() as stack:
        rates = take_turns(3, *(loader(stack.enter_context(daemon)) for _, daemon in daemons))
    rows = [[d[0], round(rate), rate / rates[0]] for d, rate in zip(daemons, rates, strict=True)]
    print_table(["azur_lane at width 100", "Lines a second", "Ratio"], rows)


def ready_and_resident(
    start: Callable[[], AbstractContextManager[Service]], models: Path, screens: list[bytes]
) -> list[int]:
    names, chance = [folder.name for folder in recognisers(models)], random.Random(0)
    widths = [chance.randint(14, 500) for _ in range(300)] + [1000] * 20 + [8000] * 2
    traffic = [(png(line_of_text(width)), query(chance.choice(names))) for width in widths]
    traffic += [(screen, WHOLE_SCREEN) for screen in screens]
    chance.shuffle(traffic)
    ready = []
    for _ in range(4):
        with start() as service:
            ready.append(service.ready_ms)
    with start() as service:
        for request in traffic:
            service.read(*request)
        service.lines_a_second(png(line_of_text(500)), query("cnocr"), 1)  # every worker
        resident = megabytes(service.process.pid, "VmRSS")
        return [round(median([*ready, service.ready_ms])), round(resident)]


def memory(args: argparse.Namespace) -> None:
    screens = [screen_of(args, 1920, 1080)] * 10
    rows = [["cnocrd", *ready_and_resident(partial(cnocrd, BUNDLED, 2), BUNDLED, screens)]]
    for title, start in (
        ("cnocrd, --models", partial(cnocrd, args.models, 2)),
        ("Python, --models", partial(python_service, args.models)),
    ):
        rows.append([title, *ready_and_resident(start, args.models, [])])
    print_table(["Service", "Ready, ms", "Resident after mixed traffic, MB"], rows)
    peaks = []
    for width, height in (1920, 1080), (3840, 2160):
        with cnocrd(BUNDLED, 1) as service:
            service.read(screen_of(args, width, height), WHOLE_SCREEN)
            peaks.append([f"{width}x{height}", round(megabytes(service.process.pid, "VmHWM"))])
    print_table(["One screenshot", "Peak resident, MB"], peaks)


def screenshot(args: argparse.Namespace) -> None:
    image, (width, height) = args.screenshot.read_bytes(), Image.open(args.screenshot).size
    area = f"model=azur_lane&area={width // 2},{height - 30},{width // 2 + 80},{height}"
    decoder = PROGRAM.parent / "stb_decode"
    subprocess.run(["cc", "-O2", ROOT / "bench/stb_decode.c", "-lm", "-o", decoder], check=True)
    with cnocrd(BUNDLED, 1) as service:
        ours, stb = take_turns(
            21,
            lambda: milliseconds(service.read, image, area),
            lambda: float(subprocess.check_output([decoder, args.screenshot, "3"])),
        )
    row = [f"{width}x{height}, {len(image) // 1000} kB", ours, stb, ours / stb]
    print_table(["One small area; ms", "cnocrd, request", "stb_image, decoding", "Ratio"], [row])


def graph(args: argparse.Namespace) -> None:
    x = np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)
    runtime = with_onnxruntime(args.graph)
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", x)
        command = [str(PROGRAM), "run", args.graph, f"{folder}/x.npy", "-o", folder, "--repeat=5"]
        ours, theirs = take_turns(
            5,
            lambda: median(map(float, subprocess.check_output(command).split())),
            lambda: median(milliseconds(runtime, x) for _ in range(5)),
        )
        want = runtime(x)
        apart = np.abs(np.load(f"{folder}/output_0.npy") - want).max() / np.abs(want).max()
    row = [args.graph.name, ours, theirs, theirs / ours, f"{apart:.0e}"]
    print_table(["At 1x3x224x224; ms", "cnocrd", "ONNX Runtime", "Ratio", "Difference"], [row])


def main() -> None:
    parts = [crops, idle_workers, screenshot, memory, latency, long_lines, throughput, graph]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--models", type=Path, default=BUNDLED, help="those to run beside the peers"
    )
    parser.add_argument("--only", action="append", choices=[part.__name__ for part in parts])
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--plot", type=Path, help="where to draw the latencies, as PNG")
    parser.add_argument("--screenshot", type=Path, default=ROOT / "samples/screen.png")
    parser.add_argument("--baseline", type=Path, help="another version's source tree, built")
    parser.add_argument("--graph", type=Path, help="a model of RGB images; see backbone.py")
    args = parser.parse_args()
    for part in parts:
        if (part is not graph or args.graph) and (not args.only or part.__name__ in args.only):
            part(args)


if __name__ == "__main__":
    main()
