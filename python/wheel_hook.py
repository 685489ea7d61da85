"""Puts libcnocrd, the program, the models and training into the wheel. Hatchling calls it.

It compiles against this system's libraries, unless scripts/build-wheel sets these variables:

WHEEL_BINARIES   a folder with libcnocrd.so and cnocrd, or cnocrd.dll and cnocrd.exe, already built
WHEEL_PLATFORM   the platform tag that they honour; else this machine's
WHEEL_LICENCES   a folder with the licences of what is linked into them
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each with its package in Debian and Ubuntu.
TOOLS = {
    "autoreconf": "autoconf",
    "automake": "automake",
    os.environ.get("CC", "gcc").split()[0]: "gcc libc6-dev",
    "make": "make",
    "pkg-config": "pkgconf",
    "protoc-c": "protobuf-c-compiler",
}
LIBRARIES = {
    "jansson": "libjansson-dev",
    "libdeflate": "libdeflate-dev",
    "libjpeg": "libjpeg-dev",
    "libprotobuf-c": "libprotobuf-c-dev",
    "libwebp": "libwebp-dev",
    "libxxhash": "libxxhash-dev",
    "stb": "libstb-dev",
}


def has_library(name: str) -> bool:
    if name == "stb":  # one header, which not every system describes to pkg-config
        compiler = f"{os.environ.get('CC', 'gcc')} {os.environ.get('CPPFLAGS', '')} -E -"
        test, source = compiler.split(), b"#include <stb/stb_image.h>\n"
    else:
        test, source = ["pkg-config", "--exists", name], b""
    if not shutil.which(test[0]):
        return False
    return subprocess.run(test, input=source, capture_output=True).returncode == 0


def check_system() -> None:
    """configure would stop at the first thing that is missing. This names them all."""
    if sys.platform != "linux":
        sys.exit("cnocrd: it builds from source on Linux only. For Windows x64, install the wheel.")
    missing = {name: package for name, package in TOOLS.items() if not shutil.which(name)}
    missing.update((name, package) for name, package in LIBRARIES.items() if not has_library(name))
    if missing:
        sys.exit(
            f"cnocrd: building from source needs {', '.join(missing)}. On Debian or Ubuntu:\n\n"
            f"    sudo apt-get install {' '.join(missing.values())}\n\n"
            "The wheel for x86-64 needs none of these."
        )


def compile_binaries(root: Path, work: Path) -> Path:
    """In a copy, so that the checkout stays as it is. Each server needs its libraries."""
    check_system()
    for name in ("Makefile.am", "configure.ac"):
        shutil.copy(root / name, work)
    for name in ("include", "src"):
        shutil.copytree(root / name, work / name, ignore=shutil.ignore_patterns("*.o", ".deps"))
    jobs = os.environ.get("JOBS", len(os.sched_getaffinity(0)))
    for command in (
        ["autoreconf", "-i"],
        ["./configure", "--enable-daemon=auto", "--disable-dependency-tracking"],
        ["make", f"-j{jobs}", "library"],
        ["make", f"-j{jobs}", "program"],
    ):
        if subprocess.run(command, cwd=work, env={"CFLAGS": "-O2", **os.environ}).returncode != 0:
            sys.exit(f"cnocrd: '{' '.join(command)}' failed; its output is above.")
    (work / "libcnocrd.so.0").rename(work / "libcnocrd.so")
    return work


class WheelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        self.work = tempfile.TemporaryDirectory()
        folder = Path(
            os.environ.get("WHEEL_BINARIES") or compile_binaries(root, Path(self.work.name))
        )
        is_windows = os.environ.get("WHEEL_PLATFORM", "").startswith("win")
        binaries = ["cnocrd.dll", "cnocrd.exe"] if is_windows else ["libcnocrd.so", "cnocrd"]
        if version == "editable":
            for name in binaries:
                shutil.copy(folder / name, root / "python/cnocrd")
            return
        here = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{os.environ.get('WHEEL_PLATFORM') or here}"
        build_data["pure_python"] = False
        included = build_data["force_include"]
        included.update({str(folder / name): f"cnocrd/{name}" for name in binaries})
        included[str(root / "models")] = "cnocrd/models"
        for path in (root / "training").rglob("*.py"):
            included[str(path)] = f"cnocrd/{path.relative_to(root).as_posix()}"
        if os.environ.get("WHEEL_LICENCES"):
            included[os.environ["WHEEL_LICENCES"]] = "cnocrd/licenses"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
