"""Runs clang-tidy on every C++ file of a build: tidy.py BUILD_DIRECTORY."""

import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"


def tidy(entry: dict[str, str]) -> bool:
    source = Path(entry["file"])
    name = source.name
    if source.parent.name == "Unity":
        name = source.parent.parent.stem
        # The static analyzer looks into included source files only under this name.
        source = source.with_name("UnifiedSource" + (".c" if source.suffix == ".c" else ".cpp"))
        source.write_text(Path(entry["file"]).read_text())
    words = shlex.split(entry["command"])
    flags = [word for word in words[1 : words.index("-o")] if word != "-Werror"]
    began = time.monotonic()
    ran = subprocess.run(
        ["clang-tidy", "--quiet", f"--config-file={CONFIG}", str(source), "--", *flags],
        cwd=entry["directory"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    findings = f"\n{ran.stdout}" if ran.returncode != 0 else ""
    print(f"{time.monotonic() - began:5.0f} s  {name}{findings}", flush=True)
    return ran.returncode == 0


def main() -> int:
    entries = json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text())
    # clang cannot read the headers of a CUDA toolkit newer than itself; nvcc's warnings are errors instead.
    entries = [entry for entry in entries if not entry["file"].endswith((".cu", ".f90"))]
    entries = [entry for entry in entries if "CMakeFiles/nanobind" not in entry["command"]]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(tidy, entries))
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
