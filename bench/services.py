"""Starting, calling and loading a service on loopback."""

import base64
import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("CNOCRD", ROOT / "build/cnocrd"))


class Service:
    def __init__(self, process: subprocess.Popen[bytes], port: int, started: float) -> None:
        self.process, self.port = process, port
        self.connection: socket.socket | None = None
        self.library = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        while not self.is_ready():
            if process.poll() is not None or time.perf_counter() > started + 60:
                raise RuntimeError(f"{process.args!r} did not start")
            time.sleep(0.001)
        self.ready_ms = (time.perf_counter() - started) * 1e3

    def is_ready(self) -> bool:
        try:
            self.request("GET /health", b"")
        except ConnectionError:
            return False
        return True

    def request(self, start: str, body: bytes) -> str:
        """Returns the head of a 200. A bare socket, so that little of the time is the client's."""
        if not self.connection:
            self.connection = socket.create_connection(("127.0.0.1", self.port))
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        head = f"{start} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        self.connection.sendall(head.encode() + body)
        reply = b""
        while part := self.connection.recv(1 << 16):
            reply += part
            top, end, rest = reply.partition(b"\r\n\r\n")
            if end and len(rest) == number_after("Content-Length:", top.decode()):
                if not top.startswith(b"HTTP/1.1 200"):
                    raise RuntimeError(f"{start} answered {reply!r}")
                return top.decode()
        raise RuntimeError(f"{start}: the connection was closed")

    def read(self, image: bytes, query: str) -> str:
        return self.request(f"POST /ocr?{query}", image)

    def post(self, route: str, body: bytes, content_type: str = "image/*") -> tuple[int, bytes]:
        self.library.request("POST", route, body, {"Content-Type": content_type})
        reply = self.library.getresponse()
        return reply.status, reply.read()

    def read_with_library(self, image: bytes, query: str) -> bytes:
        status, body = self.post(f"/ocr?{query}", image)
        if status != 200:
            raise RuntimeError(f"/ocr?{query} answered {body!r}")
        return body

    def ask(self, image: bytes, options: dict[str, Any]) -> dict[str, Any]:
        """The reply, or the error."""
        self.library.close()  # the daemon may have hung up while a slow peer had its turn
        body = json.dumps(options | {"image": base64.b64encode(image).decode()})
        return dict(json.loads(self.post("/ocr", body.encode(), "application/json")[1]))

    def ask_plainly(self, image: bytes, options: dict[str, Any]) -> dict[str, Any]:
        """The same, with the file as the body."""
        self.library.close()
        return dict(json.loads(self.post(f"/ocr?{urlencode(options)}", image)[1]))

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


def megabytes(pid: int, field: str) -> float:
    """VmRSS is the resident memory now, and VmHWM its peak."""
    return number_after(f"{field}:", Path(f"/proc/{pid}/status").read_text()) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    """User and system time, of all threads."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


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


def cnocrd(
    models: Path, workers: int, *settings: object, program: Path = PROGRAM
) -> contextlib.AbstractContextManager[Service]:
    """The cache is off, unless a setting says otherwise: a first look must not come from it."""
    options = ["--listen", "127.0.0.1:PORT", "--models", models, "--workers", workers]
    if not any(str(setting).startswith("--cache-size") for setting in settings):
        options.append("--cache-size=0")
    return running(program, "serve", *options, *settings)


def python_service(models: Path) -> contextlib.AbstractContextManager[Service]:
    return running(sys.executable, ROOT / "bench/peer_service.py", models, "PORT")
