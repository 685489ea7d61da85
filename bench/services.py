"""Starting, calling and loading a service on loopback."""

import contextlib
import http.client
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("CNOCRD", ROOT / "build/cnocrd"))


class Service:
    def __init__(self, process: subprocess.Popen[bytes], port: int, started: float) -> None:
        self.process, self.port = process, port
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        while not self.is_ready():
            if process.poll() is not None or time.perf_counter() > started + 60:
                raise RuntimeError(f"{process.args!r} did not start")
            time.sleep(0.001)
        self.ready_ms = (time.perf_counter() - started) * 1e3

    def is_ready(self) -> bool:
        try:
            return self.request("GET", "/health").status == 200
        except ConnectionError:
            return False

    def request(self, method: str, path: str, body: bytes = b"") -> http.client.HTTPResponse:
        try:
            self.connection.request(method, path, body)
            reply = self.connection.getresponse()
        except ConnectionError:
            self.connection.close()
            raise
        reply.read()
        return reply

    def read(self, image: bytes, query: str) -> str:
        """Returns the reply's Server-Timing."""
        try:
            reply = self.request("POST", f"/ocr?{query}", image)
        except ConnectionError:  # it closes a connection that has been idle
            reply = self.request("POST", f"/ocr?{query}", image)
        if reply.status != 200:
            raise RuntimeError(f"/ocr?{query} answered {reply.status}")
        return reply.getheader("Server-Timing", "")

    def resident_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return number_after("VmRSS:", status) * 1024 / 1e6

    def lines_a_second(self, image: bytes, query: str, seconds: int) -> float:
        with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
            body = "".join(f"\\{byte}" for byte in image)
            script.write(f'wrk.method = "POST"\nwrk.body = "{body}"\n')
            script.flush()
            url = f"http://127.0.0.1:{self.port}/ocr?{query}"
            command = ["wrk", "-t1", "-c8", f"-d{seconds}s", "-s", script.name, url]
            report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        if "Non-2xx" in report:
            raise RuntimeError(report)
        return number_after("Requests/sec:", report)


def number_after(label: str, text: str) -> float:
    found = re.search(rf"{re.escape(label)}\s*([\d.]+)", text)
    if not found:
        raise RuntimeError(f"no '{label}' in {text!r}")
    return float(found[1])


@contextlib.contextmanager
def running(*command: object) -> Iterator[Service]:
    """PORT in an argument stands for a free port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    words = [re.sub(r"\bPORT$", str(port), str(word)) for word in command]
    started = time.perf_counter()
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        try:
            yield Service(process, port, started)
        finally:
            process.terminate()


def cnocrd(models: Path, workers: int) -> contextlib.AbstractContextManager[Service]:
    options = ["--listen", "127.0.0.1:PORT", "--models", models, "--workers", workers]
    return running(PROGRAM, "serve", *options)


def python_service(models: Path) -> contextlib.AbstractContextManager[Service]:
    return running(sys.executable, ROOT / "bench/peer_service.py", models, "PORT")
