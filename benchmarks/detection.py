"""Measures how often ensign catches and places an example model's bugs, and fails its honest builds.

Each block of seeds gets a reference of its own. ensign must be on the PATH. See docs/methods.md.
"""

import argparse
import csv
import json
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any, TypeAlias

Result: TypeAlias = dict[str, Any]  # one of builds[] in the JSON of ensign verify

PLASIM_BUGS = Path(__file__).resolve().parent.parent / "examples/plasim/bugs.csv"
TOLERANCE_DEGREES = {"latitude": 7, "longitude": 16}
HEMISPHERES = {"latitude": ("N", "S"), "longitude": ("E", "W")}


class BenchmarkError(Exception):
    pass


@dataclass
class Bug:
    name: str
    place: dict[str, float]  # by axis, without an axis that the bug spans
    settings: str  # of its build

    def is_at(self, location: Result) -> bool:
        return all(
            location.get(axis) is not None
            and abs((location[axis] - truth + 180) % 360 - 180) <= TOLERANCE_DEGREES[axis]
            for axis, truth in self.place.items()
        )


def plasim_set_up(directory: Path) -> tuple[str, list[Bug]]:
    """The gate's config without its canary, and each bug in the fp32 build."""
    if not (directory / "builds/bugged/plasim.x").exists():
        raise BenchmarkError(f"PlaSim is not built in {directory}. Run examples/plasim/gate on it first.")
    honest, _, canary = (directory / "ensign.toml").read_text().partition("[builds.canary]")
    with PLASIM_BUGS.open(newline="") as file:
        return honest, [
            Bug(
                row["name"],
                {axis: float(row[axis]) for axis in TOLERANCE_DEGREES if row[axis]},
                canary.partition("env =")[0] + f'env = {{ PLASIM_BUG = "{row["name"]}" }}\n',
            )
            for row in csv.DictReader(file)
        ]


def swm_set_up(directory: Path) -> tuple[str, list[Bug]]:
    """The example's config without scores, yardstick or canary, and each bug in each of its builds."""
    if not (directory / "ensign.toml").exists():
        subprocess.run(["ensign", "init", str(directory)], check=True, capture_output=True)
    honest = (directory / "ensign.toml").read_text().partition("[builds.retuned]")[0]
    honest = re.sub(r"^\[scoring\].*?(?=^\[builds)|^(file|seed) = .*?$", "", honest, flags=re.S | re.M)
    return honest, [
        Bug(
            f"{bug}-in-{name}",
            {"latitude": -60} if bug == "local" else {},
            table.replace('["ensign-swm",', f'["ensign-swm", "--bug", "{bug}",', 1),
        )
        for bug in ("off-by-one", "rotation", "leak", "local")
        for name, table in re.findall(r"^\[builds\.(.*?)\](.*?)(?=^\[|\Z)", honest, flags=re.S | re.M)
        if not name.endswith("-fma")
    ]


def verify_block(directory: Path, honest: str, bugs: list[Bug], seed: int) -> list[Result]:
    work = f"block-{seed}"
    config = directory / f"{work}.toml"
    config.write_text(
        honest.replace("[reference]\n", f'[reference]\nseed = {seed}\nfile = "{work}/reference.nc"\n')
        + "".join(f"[builds.{bug.name}]{bug.settings}" for bug in bugs)
        + f'[run]\ndirectory = "{work}/runs"\njobs = 1\n'
    )
    shutil.rmtree(directory / work, ignore_errors=True)
    command = ["ensign", "verify", str(config), "--threads", "1", "--json", "-"]
    done = subprocess.run(command, capture_output=True, text=True)
    try:
        builds: list[Result] = json.loads(done.stdout)["builds"]
    except (json.JSONDecodeError, KeyError):
        raise BenchmarkError(f"ensign verify judged no build of {config}:\n{done.stderr}") from None
    shutil.rmtree(directory / work)
    config.unlink()
    return [build for build in builds if build["verdict"] != "skipped"]


def is_caught(result: Result) -> bool:
    """A crash is a failure too, but no credit to the test."""
    return result["verdict"] == "fail" and result.get("finding") == "inconsistent"


def mean_runs(results: list[Result]) -> str:
    runs = [result["runs"] for result in results if result["verdict"] != "error"]
    return f"{mean(runs):.1f}" if runs else ""


def place_in_words(place: Result) -> str:
    words = []
    for axis, (positive, negative) in HEMISPHERES.items():
        if place.get(axis) is not None:
            degrees = (place[axis] + 180) % 360 - 180
            words.append(f"{abs(degrees):.0f}°{positive if degrees >= 0 else negative}")
    return " ".join(words) or "everywhere"


def bug_row(bug: Bug, results: list[Result]) -> list[str]:
    locations = [result.get("location") or {} for result in results if is_caught(result)]
    places = Counter(f"`{at['variable']}`, {place_in_words(at)}" for at in locations if at)
    return [
        f"`{bug.name}`",
        f"{len(locations)} of {len(results)}",
        mean_runs(results),
        place_in_words(bug.place),
        places.most_common(1)[0][0] if places else "",
        f"{sum(map(bug.is_at, locations))} of {len(locations)}" if bug.place else "",
    ]


def honest_row(name: str, results: list[Result]) -> list[str]:
    verdicts = Counter(result["verdict"] for result in results)
    return [f"`{name}`", f"{verdicts['fail']} of {verdicts['fail'] + verdicts['pass']}", mean_runs(results)]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")


def measure(directory: Path, honest: str, bugs: list[Bug], seeds: range, jobs: int) -> None:
    results: dict[str, list[Result]] = defaultdict(list)
    with ThreadPoolExecutor(jobs) as pool:
        for block in pool.map(lambda seed: verify_block(directory, honest, bugs, seed), seeds):
            for result in block:
                results[result["name"]].append(result)
    errors = [name for name, own in results.items() if any(result["verdict"] == "error" for result in own)]

    if bugs:
        header = ["bug", "caught", "mean runs", "true place", "most often placed at", "placed well"]
        print_table(header, [bug_row(bug, results.pop(bug.name)) for bug in bugs if bug.name in results])
        print()
    print_table(["honest build", "false alarms", "mean runs"], [honest_row(*own) for own in results.items()])
    if errors:
        raise BenchmarkError(f"In at least one block, ensign could not judge {', '.join(errors)}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["swm", "plasim"])
    parser.add_argument("directory", type=Path, help="to work in; for plasim, where its gate has built it")
    parser.add_argument("--blocks", type=int, default=3, help="how many blocks of seeds")
    parser.add_argument("--first", type=int, default=1, help="the first block's number")
    parser.add_argument("--jobs", type=int, default=2, help="blocks at a time")
    parser.add_argument("--honest-only", action="store_true", help="leave out the bugs, for many blocks")
    options = parser.parse_args()
    if options.blocks < 1:
        parser.error("--blocks must be at least 1")
    try:
        honest, bugs = (swm_set_up if options.model == "swm" else plasim_set_up)(options.directory)
        seeds = range(options.first, options.first + options.blocks)
        measure(options.directory, honest, [] if options.honest_only else bugs, seeds, options.jobs)
    except (BenchmarkError, OSError) as error:
        print(f"detection: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
