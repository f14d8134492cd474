"""The programs that come with the package."""

import os
import signal
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent

if (PACKAGE / "eccodes").is_dir():
    # A name of our own, since the usual one would turn any other ecCodes in this process to these tables.
    os.environ["ENSIGN_ECCODES_DEFINITIONS"] = str(PACKAGE / "eccodes")


def program(name: str) -> str:
    return str(PACKAGE / "bin" / name)


def environment() -> dict[str, str]:
    """A config may name ensign-swm, which must be found even if pip's folder is not on the PATH."""
    path = os.environ.get("PATH", os.defpath) + os.pathsep + program("")
    return {"ENSIGN_PYTHON": sys.executable, **os.environ, "PATH": path}


def replace_by(name: str) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a new program would inherit that
    os.execve(program(name), [name, *sys.argv[1:]], environment())


def run_ensign() -> None:
    replace_by("ensign")


def run_swm() -> None:
    replace_by("ensign-swm")
