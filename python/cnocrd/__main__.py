"""The `cnocrd` command: the program that lies in this package, beside the models."""

import os
import signal
import sys

from ._library import FOLDER


def main() -> None:
    if sys.platform == "win32":
        import subprocess

        # Windows cannot replace a process. Ctrl-C reaches the program too, which decides.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([os.path.join(FOLDER, "cnocrd.exe"), *sys.argv[1:]]))
    else:
        program = os.path.join(FOLDER, "cnocrd")
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        try:
            os.execv(program, [program, *sys.argv[1:]])
        except OSError as cause:
            sys.exit(f"cnocrd: cannot run {program}: {cause.strerror}; install the package again")


if __name__ == "__main__":
    main()
