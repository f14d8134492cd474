"""Times ensign beside its peers on the same cores, and prints medians as a Markdown table."""

import argparse
import importlib
import os
import platform
import re
import sys
from pathlib import Path

from benchmarks.harness import DEFAULT_JOBS, JOBS, Bench, BenchmarkError, Row, Timing, Unavailable

HEADINGS = ["job", "ensign", "peak memory", "peer", "peer's time", "times faster", "target", "note"]


def hardware(bench: Bench) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{bench.cores} cores of {model[1] if model else platform.machine()}"


def duration(timing: Timing) -> str:
    return f"{timing.seconds:.3g} s (CPU {timing.cpu_seconds:.3g} s)"


def cells(row: Row) -> list[str]:
    comparison = ["", "", ""]
    if row.theirs is not None:
        ratio = row.theirs.seconds / row.ours.seconds
        target = (
            "" if row.target is None else f"{row.target:.3g}, {'met' if ratio >= row.target else 'MISSED'}"
        )
        comparison = [duration(row.theirs), f"{ratio:.3g}", target]
    return [row.job, duration(row.ours), f"{row.ours.peak_mb:.0f} MB", row.peer, *comparison, row.note]


def print_row(texts: list[str]) -> None:
    print(f"| {' | '.join(texts)} |", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run", description=__doc__, epilog="Example: taskset -c 0-3 benchmarks/run summarize"
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the CMake build directory")
    parser.add_argument("--data", type=Path, help="where inputs are kept (default: BUILD/benchmark-data)")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each command (default: 5)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.jobs if name not in JOBS]:
        parser.error(f"there is no job {unknown[0]}; the jobs are {', '.join(JOBS)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def main() -> int:
    for module in sorted((Path(__file__).parent / "jobs").glob("*.py")):
        importlib.import_module(f"benchmarks.jobs.{module.stem}")
    arguments = parse_arguments()
    data = arguments.data or arguments.build / "benchmark-data"
    bench = Bench(arguments.build.resolve(), data.resolve(), arguments.repeats)

    print(f"Medians of {bench.repeats} runs on {hardware(bench)}; load {os.getloadavg()[0]:.1f} before.\n")
    print_row(HEADINGS)
    print_row(["---"] * len(HEADINGS))
    status = 0
    for name in arguments.jobs or DEFAULT_JOBS:
        try:
            for row in JOBS[name](bench):
                print_row(cells(row))
        except Unavailable as reason:
            print(f"{name} is skipped: {reason}", file=sys.stderr)
        except BenchmarkError as error:
            print(f"{name} failed: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
