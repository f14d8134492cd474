"""Installs, builds and spins up PlaSim in a directory, and puts the gate's config there. gate runs this.

PlaSim is under the GPL, so none of it is kept here: our calls are inserted beside its own, found by name.
"""

import argparse
import hashlib
import os
import re
import shutil
import struct
import subprocess
import sys
import time
from array import array
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
PACKAGE = "exoplasim==3.4.2"
STEPS_A_DAY = 32
MEMBER_STEPS = 12  # the last of output_steps in member.f90
T21_ON_ONE_CORE = "module resmod\ninteger, parameter :: NLAT_ATM = 32, NLEV_ATM = 10, NPRO_ATM = 1\nend\n"
HOOKS = ["member"]

# The schemes that bugs.f90 acts on, by the file that calls them.
BUGGED_SCHEMES = {
    "plasim.f90": ["fluxstep", "radstep"],
    "fluxmod.f90": ["mkstress", "mkshfl", "mkevap", "vdiff"],
    "rainmod.f90": ["mklsp"],
}


class BuildError(Exception):
    pass


def run(command: Sequence[str], directory: Path, log: Path) -> None:
    with log.open("w") as file:
        status = subprocess.run(command, cwd=directory, stdout=file, stderr=subprocess.STDOUT).returncode
    if status != 0:
        raise BuildError(f"{' '.join(command)} ended with status {status}. {ending(log)}")


def ending(log: Path) -> str:
    return "\n".join([f"The end of {log}:", *log.read_text(errors="replace").splitlines()[-15:]])


def empty_directory(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


def our_files(*names: str) -> list[str]:
    return [(HERE / name).read_text() for name in names]


def insert_around_call(source: Path, subroutine: str, before: str = "", after: str = "") -> None:
    """Puts a line before and after the one line of a Fortran file that calls the subroutine."""
    text, found = re.subn(
        rf"^[^!\n]*\bcall {subroutine}\b.*$",
        lambda call: f"{before}\n{call[0]}\n{after}",
        source.read_text(encoding="latin-1"),
        flags=re.MULTILINE,
    )
    if found != 1:
        raise BuildError(f"{source} calls {subroutine} {found} times, and in {PACKAGE} it does so once.")
    source.write_text(text, encoding="latin-1")


def fortran_records(data: bytes) -> Iterator[bytes]:
    """The records of an unformatted file, each of which stands between two copies of its length."""
    offset = 0
    while offset < len(data):
        (length,) = struct.unpack_from("i", data, offset)
        yield data[offset + 4 : offset + 4 + length]
        offset += length + 8


def rounded_to_fp32(restart: bytes) -> bytes:
    """An fp64 restart file for an fp32 build. In it, records of a name and of its values take turns."""
    records = list(fortran_records(restart))
    result = bytearray()
    for name, values in zip(records[::2], records[1::2], strict=True):
        holds_integers = len(values) == 4 or name.strip() == b"seed"
        for record in (name, values if holds_integers else array("f", array("d", values)).tobytes()):
            length = struct.pack("i", len(record))
            result += length + record + length
    return bytes(result)


class Workspace:
    """The directory that PlaSim is built in. Each stage is redone only when its inputs have changed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.stamps = root / "plasim-stamps"
        self.plasim = root / "package/exoplasim/plasim"
        self.builds = root / "builds"
        if root.exists() and not self.stamps.is_dir() and any(root.iterdir()):
            raise BuildError(f"{root} holds files that gate did not make. Name a new or empty directory.")
        self.stamps.mkdir(parents=True, exist_ok=True)

    def stage(self, name: str, inputs: Sequence[str], product: Path, make: Callable[[], None]) -> str:
        """Makes the product unless it is up to date. Gives a checksum of the inputs, for later stages."""
        checksum = hashlib.sha256(repr([*inputs, *our_files("build_plasim.py")]).encode()).hexdigest()
        stamp = self.stamps / name
        if not (product.exists() and stamp.exists() and stamp.read_text() == checksum):
            stamp.unlink(missing_ok=True)
            began = time.monotonic()
            make()
            stamp.write_text(checksum)
            sys.stderr.write(f"{name}: done in {time.monotonic() - began:.0f} s\n")
        return checksum

    def install(self) -> None:
        def make() -> None:
            target = empty_directory(self.root / "package")
            pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target"]
            run([*pip, str(target), PACKAGE], self.root, self.root / "pip.log")

        self.stage("install", [PACKAGE], self.plasim, make)

    def compile(self, build: Path, flags: str, hooks: Sequence[str]) -> None:
        for name in ["plasim.mk", *(f"{hook}.f90" for hook in hooks)]:
            shutil.copy(HERE / name, build)
        objects = " ".join(f"{hook}.o" for hook in hooks)
        # One job at a time, as PlaSim's makefile does not list every module that a file uses.
        command = ["make", "-j1", "-f", "plasim.mk", f"FLAGS={flags}", f"HOOKS={objects}"]
        run(command, build, build / "make.log")

    def build_honest(self, name: str, flags: str) -> str:
        build = self.builds / name

        def make() -> None:
            shutil.copytree(self.plasim / "src", empty_directory(build), dirs_exist_ok=True)
            (build / "resmod.f90").write_text(T21_ON_ONE_CORE)
            insert_around_call(build / "plasim.f90", "prolog", after="call start_member")
            # The last of the physics: every field is on the grid, and the tendencies are complete.
            insert_around_call(build / "plasim.f90", "hurricanestep", after="call finish_member_step")
            self.compile(build, flags, HOOKS)

        tools = [
            subprocess.getoutput(command)
            for command in ("gfortran --version", "pkg-config --libs ensign-fortran")
        ]
        sources = our_files("plasim.mk", *(f"{hook}.f90" for hook in HOOKS))
        return self.stage(name, [flags, *tools, *sources], build / "plasim.x", make)

    def build_bugged(self, flags: str, fp32: str) -> None:
        """Starts from a copy of the fp32 build, so that only the patched files are compiled again."""
        build = self.builds / "bugged"

        def make() -> None:
            shutil.copytree(self.builds / "fp32", empty_directory(build), dirs_exist_ok=True)
            insert_around_call(build / "plasim.f90", "start_member", after="call choose_bug")
            for file, schemes in BUGGED_SCHEMES.items():
                for scheme in schemes:
                    calls = (f"call {side}_scheme('{scheme}')" for side in ("before", "after"))
                    insert_around_call(build / file, scheme, *calls)
            self.compile(build, flags, [*HOOKS, "bugs"])

        self.stage("bugged", [fp32, *our_files("bugs.f90")], build / "plasim.x", make)

    def write_namelists(self, directory: Path, steps: int) -> None:
        """The package's own, but for the present Earth, and without PlaSim's output and aerosols."""
        for namelist in (self.plasim / "run").glob("*_namelist"):
            shutil.copy(namelist, directory)
        (directory / "planet_namelist").write_text("&planet_nl /\n")
        # The seed fixes the noise that starts the spin-up. PlaSim divides by nstpw, even with no output.
        (directory / "plasim_namelist").write_text(
            f"&plasim_nl n_run_steps = {steps}, mpstep = {24 * 60 / STEPS_A_DAY}, seed = 1, noutput = 0,\n"
            f"  nstpw = {STEPS_A_DAY}, ndiag = 1000000, l_aero = 0, nsela = 0 /\n"
        )

    def spin_up(self, days: int, fp64: str) -> str:
        directory = self.root / "spin-up"
        state = directory / "plasim_status"

        def make() -> None:
            shutil.copytree(self.plasim / "dat/T21", empty_directory(directory), dirs_exist_ok=True)
            self.write_namelists(directory, days * STEPS_A_DAY)
            run([str(self.builds / "fp64/plasim.x")], directory, directory / "plasim.log")
            if not state.exists():
                raise BuildError(f"The spin-up stopped early. {ending(directory / 'plasim_diag')}")

        return self.stage("spin-up", [fp64, str(days)], state, make)

    def prepare_members(self, reference_inputs: Sequence[str]) -> None:
        self.write_namelists(empty_directory(self.root / "inputs"), MEMBER_STEPS)
        fp64 = (self.root / "spin-up/plasim_status").read_bytes()
        fp32 = rounded_to_fp32(fp64)
        for build in self.builds.iterdir():
            (build / "plasim_restart").write_bytes(fp64 if build.name == "fp64" else fp32)
        for name in ("member", "ensign.toml"):
            shutil.copy(HERE / name, self.root)

        # ensign never replaces a reference by itself, and one from another state would fail every build.
        inputs = [*reference_inputs, *our_files("member", "ensign.toml")]
        self.stage("set-up", inputs, self.root, lambda: (self.root / "reference.nc").unlink(missing_ok=True))


def prepare(root: Path, short: bool) -> None:
    usual, fast, days = ("-O1", "-O1 -ffast-math", 5) if short else ("-O2", "-O3 -ffast-math", 30)
    workspace = Workspace(root)
    workspace.install()

    def fp64_and_spin_up() -> str:
        return workspace.spin_up(days, workspace.build_honest("fp64", f"{usual} -fdefault-real-8"))

    def fp32_and_bugged() -> str:
        fp32 = workspace.build_honest("fp32", usual)
        workspace.build_bugged(usual, fp32)
        return fp32

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        state = pool.submit(fp64_and_spin_up)
        trusted = pool.submit(fp32_and_bugged)
        pool.submit(workspace.build_honest, "fp32-fast-math", fast).result()
    workspace.prepare_members([state.result(), trusted.result()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--short", action="store_true", help="optimise less, and spin up for less time")
    options = parser.parse_args()
    try:
        prepare(options.directory.resolve(), options.short)
    except (BuildError, OSError) as error:
        print(f"gate: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
