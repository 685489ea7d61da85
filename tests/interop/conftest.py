"""Fixtures for the tests that set cnocrd beside other people's software.

scripts/python-env && .venv/bin/pytest tests/interop

CNOCRD names the program; the default is build/cnocrd.
"""

import contextlib
import importlib.util
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
PROGRAM = Path(os.environ.get("CNOCRD", ROOT / "build/cnocrd")).resolve()
# The daemon would take CNOCRD_* variables for settings.
ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith("CNOCRD")}


def pytest_configure(config):
    config.addinivalue_line("markers", "torch: needs PyTorch (scripts/python-env --torch)")


def pytest_runtest_setup(item):
    if item.get_closest_marker("torch") and not importlib.util.find_spec("torch"):
        pytest.skip("PyTorch is not installed: scripts/python-env --torch")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Daemon:
    process: subprocess.Popen
    url: str
    log_file: Path

    def log(self):
        return self.log_file.read_text(errors="replace")

    def wait_until_ready(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), direct.open(f"{self.url}/health", timeout=5):
                return
            time.sleep(0.02)
        pytest.fail(f"the daemon did not become ready:\n{self.log()}")


@contextlib.contextmanager
def running_daemon(folder, *options):
    address = f"127.0.0.1:{free_port()}"
    command = [PROGRAM, "serve", "--listen", address, *map(str, options)]
    with open(folder / "log", "wb") as log:
        process = subprocess.Popen(command, stderr=log, env=ENVIRONMENT)
    daemon = Daemon(process, f"http://{address}", folder / "log")
    try:
        daemon.wait_until_ready()
        yield daemon
        process.terminate()
        assert process.wait(30) == 0, daemon.log()
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def program():
    """The path of cnocrd."""
    if not PROGRAM.is_file():
        pytest.fail(f"{PROGRAM} is missing: build it, or set CNOCRD")
    return PROGRAM


@pytest.fixture(scope="session")
def cnocrd(program):
    """cnocrd("run", model, ..., status=0) runs a command, and checks its exit status."""

    def run(*arguments, status=0):
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, timeout=120)
        assert status is None or done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def serve(program, tmp_path_factory):
    """serve(OPTION...) starts a daemon on a free port. It must stop cleanly after the module."""
    with contextlib.ExitStack() as daemons:
        yield lambda *options: daemons.enter_context(
            running_daemon(tmp_path_factory.mktemp("daemon"), *options)
        )


@pytest.fixture(scope="module")
def daemon(serve):
    """A daemon with the bundled models."""
    return serve("--models", ROOT / "models")


@pytest.fixture(scope="session")
def shared():
    """Upstream's models and real crops, which the project cannot hold."""
    if not (SHARED / "upstream/models").is_dir():
        pytest.skip("there is no ../shared with upstream's models")
    return SHARED


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        assert os.environ.get("CI") != "true", "chromium is not installed"
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
