"""The commands that pip installs."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

from conftest import SAMPLES

import cnocrd

MODULE = [sys.executable, "-m", "cnocrd"]


def run(*command, **more):
    return subprocess.run(list(map(str, command)), capture_output=True, **{"input": b"", **more})


def test_the_program_reads_with_the_models_of_the_package(tmp_path):
    done = run(*MODULE, "read", "-j1", "--format=json", SAMPLES / "timer.png", cwd=tmp_path)
    assert json.loads(done.stdout)["text"] == "01:30:00"
    folder = Path(cnocrd.__file__).resolve().parent
    assert f"{folder.parent.name}/{folder.name}/models" in run(
        *MODULE, "models"
    ).stdout.decode().replace("\\", "/")


def test_input_and_exit_status_pass_through():
    picture = (SAMPLES / "digits.png").read_bytes()
    assert run(*MODULE, "read", "-", input=picture).stdout.strip() == b"47113"
    assert run(*MODULE, "read", "--must-find", "--find", "OK", "-", input=picture).returncode == 3
    assert run(*MODULE, "fly").returncode == 2


def test_an_extra_that_is_not_installed_is_named():
    for extra, module in (("mcp", "mcp"), ("train", "cv2")):
        code = f"import sys, cnocrd._extras as e; sys.modules['{module}'] = None; e.{extra}()"
        done = run(sys.executable, "-c", code)
        advice = f"pip install 'cnocrd[{extra}]'" if sys.version_info >= (3, 10) else "Python 3.10"
        assert done.returncode == 1 and advice in done.stderr.decode()
        assert b"Traceback" not in done.stderr


def test_the_scripts_are_installed():
    script = Path(sysconfig.get_path("scripts")) / "cnocrd"
    if sys.platform != "win32":  # there, the tests' installer is one for Linux
        assert run(script, "--version").stdout.split() == [b"cnocrd", cnocrd.__version__.encode()]
        assert script.with_name("cnocrd-mcp").exists() and script.with_name("cnocrd-train").exists()
