"""Time cnocrd beside its peers, taking turns, and print Markdown."""

import argparse
import io
import os
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import matplotlib.pyplot as plt
import numpy as np
from peers import with_onnxruntime, with_openvino
from PIL import Image
from services import PROGRAM, ROOT, Service, cnocrd, number_after, python_service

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


def png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def query(name: str) -> str:
    """compat=1 gives the network the picture at exactly its width, as the peers get it."""
    return f"model={name}&compat=1"


def milliseconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - start) * 1e3


def print_table(head: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print("|", " | ".join(f"{x:.2f}" if isinstance(x, float) else str(x) for x in row), "|")
    print(flush=True)


def time_model(folder: Path, ours: Service, theirs: Service, rounds: int) -> dict[str, Times]:
    runtime, openvino = (load(folder / "model.onnx") for load in (with_onnxruntime, with_openvino))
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


def bundled(args: argparse.Namespace) -> None:
    rows, image = [], png(line_of_text(120))

    def network(service: Service, name: str) -> Callable[[], float]:
        return lambda: number_after("network;dur=", service.read(image, query(name)))

    with cnocrd(args.models, 1) as other, cnocrd(ROOT / "models", 1) as own:
        for name in sorted(file.parent.name for file in ROOT.glob("models/*/model.onnx")):
            turns = [timer(own, name, 120), timer(other, name, 120)]
            times = take_turns(args.rounds, *turns, network(own, name), network(other, name))
            rows.append([name, *times[:2], times[0] / times[1], times[2] / times[3]])
    head = ["Request at width 120; ms", "Bundled", "From --models", "Ratio", "Ratio, network alone"]
    print_table(head, rows)


def throughput(args: argparse.Namespace) -> None:
    cores, image = len(os.sched_getaffinity(0)), png(line_of_text(100))

    def loader(service: Service) -> Callable[[], float]:
        return lambda: service.lines_a_second(image, query("azur_lane"), 2)

    with cnocrd(args.models, 1) as one, cnocrd(args.models, cores) as many:  # noqa: SIM117
        with python_service(args.models) as theirs:
            rates = take_turns(3, loader(one), loader(many), loader(theirs))
    names = ["cnocrd, 1 worker", f"cnocrd, {cores} workers", "Python"]
    rows = [[name, round(rate), rate / rates[0]] for name, rate in zip(names, rates, strict=True)]
    print_table(["azur_lane at width 100", "Lines a second", "Ratio"], rows)


def memory(args: argparse.Namespace) -> None:
    names = [file.parent.name for file in args.models.glob("*/model.onnx")]
    chance, rows = random.Random(0), []
    widths = [chance.randint(14, 500) for _ in range(300)] + [1000] * 20 + [8000] * 2
    traffic = [(png(line_of_text(width)), query(chance.choice(names))) for width in widths]
    chance.shuffle(traffic)
    starts = {"cnocrd": lambda models: cnocrd(models, 2), "Python": python_service}
    for title, start in starts.items():
        ready = []
        for _ in range(4):
            with start(args.models) as service:
                ready.append(service.ready_ms)
        with start(args.models) as service:
            for request in traffic:
                service.read(*request)
            service.lines_a_second(png(line_of_text(500)), query("cnocr"), 1)  # every worker
            rows.append([title, round(median([*ready, service.ready_ms])), service.resident_mb()])
    print_table([f"{len(names)} models", "Ready, ms", "Resident after mixed traffic, MB"], rows)


def screenshot(args: argparse.Namespace) -> None:
    image, (width, height) = args.screenshot.read_bytes(), Image.open(args.screenshot).size
    area = f"model=azur_lane&area={width // 2},{height - 30},{width // 2 + 80},{height}"
    command = [PROGRAM.parent / "stb_decode", args.screenshot, "3"]
    with cnocrd(args.models, 1) as service:
        ours, stb = take_turns(
            21,
            lambda: milliseconds(service.read, image, area),
            lambda: float(subprocess.check_output(command)),
        )
    row = [f"{width}x{height}, {len(image) // 1000} kB", ours, stb, ours / stb]
    print_table(["Screenshot; ms", "cnocrd, request", "stb_image, decoding", "Ratio"], [row])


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
    parts = [latency, long_lines, throughput, memory, bundled, screenshot, graph]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--models", type=Path, default=ROOT / "models")
    parser.add_argument("--only", action="append", choices=[part.__name__ for part in parts])
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--plot", type=Path, help="where to draw the latencies, as PNG")
    parser.add_argument("--screenshot", type=Path, help="a PNG to read one small area of")
    parser.add_argument("--graph", type=Path, help="a model of RGB images; see backbone.py")
    args = parser.parse_args()
    applies = {bundled: args.models != ROOT / "models", screenshot: args.screenshot}
    applies[graph] = args.graph
    for part in parts:
        if applies.get(part, True) and (not args.only or part.__name__ in args.only):
            part(args)


if __name__ == "__main__":
    main()
