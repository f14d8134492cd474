"""Measures how often ensign catches and places the bugs of examples/plasim, and fails its honest builds.

Run examples/plasim/gate on the directory first. ensign must be on the PATH. See docs/plasim.md.
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any, TypeAlias

Result: TypeAlias = dict[str, Any]  # one of builds[] in the JSON of ensign verify

BUGS = Path(__file__).resolve().parent.parent / "examples/plasim/bugs.csv"
TOLERANCE_DEGREES = {"latitude": 7, "longitude": 16}
HEMISPHERES = {"latitude": "NS", "longitude": "EW"}
REFERENCE = "benchmark-reference.nc"


class BenchmarkError(Exception):
    pass


@dataclass
class Bug:
    name: str
    place: dict[str, float]  # by axis, without an axis that the bug spans

    def is_at(self, location: Result) -> bool:
        return all(
            location.get(axis) is not None
            and abs((location[axis] - truth + 180) % 360 - 180) <= TOLERANCE_DEGREES[axis]
            for axis, truth in self.place.items()
        )


def read_bugs() -> list[Bug]:
    with BUGS.open(newline="") as file:
        return [
            Bug(row["name"], {axis: float(row[axis]) for axis in TOLERANCE_DEGREES if row[axis]})
            for row in csv.DictReader(file)
        ]


def config_for(gate_config: str, seed: int, bugs: list[Bug]) -> str:
    """The gate's config with a reference of its own, and a build for each bug in place of the canary."""
    honest, canary, _ = gate_config.partition("[builds.canary]")
    if not canary or "[reference]\n" not in honest:
        raise BenchmarkError("The directory's ensign.toml is not the example's. Run gate on it again.")
    config = honest.replace("[reference]\n", f'[reference]\nseed = {seed}\nfile = "{REFERENCE}"\n')
    for bug in bugs:
        config += (
            f"[builds.{bug.name}]\n"
            'inherits = "fp32"\n'
            'command = ["./member", "{config_dir}/builds/bugged/plasim.x", "{seed}", "{amplitude}"]\n'
            f'env = {{ PLASIM_BUG = "{bug.name}" }}\n\n'
        )
    return config + '[run]\ndirectory = "benchmark-work"\n'


def verify_block(directory: Path, seed: int, bugs: list[Bug]) -> list[Result]:
    config = directory / "benchmark.toml"
    config.write_text(config_for((directory / "ensign.toml").read_text(), seed, bugs))
    (directory / REFERENCE).unlink(missing_ok=True)
    done = subprocess.run(["ensign", "verify", str(config), "--json", "-"], capture_output=True, text=True)
    try:
        builds: list[Result] = json.loads(done.stdout)["builds"]
    except (json.JSONDecodeError, KeyError):
        raise BenchmarkError(f"ensign verify judged no build of {config}:\n{done.stderr}") from None
    return builds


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


def measure(directory: Path, blocks: int, bugs: list[Bug]) -> None:
    if not (directory / "builds/bugged/plasim.x").exists():
        raise BenchmarkError(f"PlaSim is not built in {directory}. Run examples/plasim/gate on it first.")
    if not shutil.which("ensign"):
        raise BenchmarkError("ensign is not on the PATH.")

    results: dict[str, list[Result]] = defaultdict(list)
    for seed in range(1, blocks + 1):
        print(f"Block {seed} of {blocks}", file=sys.stderr)
        for result in verify_block(directory, seed, bugs):
            results[result["name"]].append(result)
    errors = [name for name, own in results.items() if any(result["verdict"] == "error" for result in own)]

    if bugs:
        header = ["bug", "caught", "mean runs", "true place", "most often placed at", "placed well"]
        print_table(header, [bug_row(bug, results.pop(bug.name)) for bug in bugs])
        print()
    print_table(["honest build", "false alarms", "mean runs"], [honest_row(*own) for own in results.items()])
    if errors:
        raise BenchmarkError(f"In at least one block, ensign could not judge {', '.join(errors)}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where examples/plasim/gate has built PlaSim")
    parser.add_argument("--blocks", type=int, default=3, help="blocks of seeds, each with its own reference")
    parser.add_argument("--honest-only", action="store_true", help="leave out the bugs, for many blocks")
    options = parser.parse_args()
    if options.blocks < 1:
        parser.error("--blocks must be at least 1")
    try:
        measure(options.directory, options.blocks, [] if options.honest_only else read_bugs())
    except (BenchmarkError, OSError) as error:
        print(f"plasim_bugs: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
