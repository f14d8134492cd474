"""Each command as a function. Keyword arguments are its flags: `pcs=4` is `--pcs 4`, `twins=True` `--twins`.

A job runs the package's own `ensign` program, so other threads go on, and Ctrl-C stops it as in a terminal.
"""

import os
import signal
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from ._core import Error
from ._programs import environment, program
from ._results import BisectResult, Kind, Result, ScoreResult, TestResult, VerifyResult, result_of

File: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = File | Iterable[File]
Option: TypeAlias = (
    Files | bool | float | Iterable[float] | Mapping[str, str | float | Iterable[float]] | None
)


def words(value: Option) -> list[str]:
    if isinstance(value, str | os.PathLike):
        return [os.fspath(value)]
    if isinstance(value, Mapping):
        return [f"{key}={','.join(words(item)) or 'none'}" for key, item in value.items()]
    if isinstance(value, Iterable):
        return [word for item in value for word in words(item)]
    return [] if value is None else [str(value)]


def flags(options: Mapping[str, Option]) -> list[str]:
    given = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool):
            given += [flag] * value
        else:
            given += [f"{flag}={word}" for word in words(value)]
    return given


def wait_for(process: subprocess.Popen[str]) -> str:
    """Returns what it wrote to standard error."""
    try:
        while True:
            # Waking now and then lets a notebook's interrupt through, which need not be a signal.
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=0.2)[1]
    except BaseException:
        process.send_signal(signal.SIGINT)
        process.communicate()
        raise


def run_job(kind: type[Kind], command: str, arguments: Files, **options: Option) -> Kind:
    with TemporaryDirectory(prefix="ensign-") as scratch:
        report = Path(words(options.pop("json", None) or f"{scratch}/report.json")[0])
        page = Path(words(options.pop("html", None) or f"{scratch}/report.html")[0])
        given = flags({**options, "json": report, "html": page})
        paths = [f"./{word}" if word.startswith("-") else word for word in words(arguments)]
        process = subprocess.Popen(
            [program("ensign"), command, *paths, *given],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            env=environment(),
        )
        log = wait_for(process)
        if process.returncode < 0 or not report.exists():
            raise Error(log.strip() or f"ensign {command} ended with status {process.returncode}")
        return result_of(kind, report.read_text("utf-8"), page.read_text("utf-8") if page.exists() else "")


def summarize(runs: Files, output: File, *, trusted: Files | None = None, **options: Option) -> Result:
    """Makes a reference from the members' runs."""
    return run_job(Result, "summarize", runs, output=output, trusted=trusted, **options)


def test(reference: File, runs: Files, *, twins: bool = False, **options: Option) -> TestResult:
    """Tests whether the runs come from the same model as the reference."""
    return run_job(TestResult, "test", runs, reference=reference, twins=twins, **options)


test.__test__ = False  # type: ignore[attr-defined]  # for pytest, which goes by the name


def reference(config: File = "ensign.toml", **options: Option) -> Result:
    """Runs a config's ensemble, and writes its reference."""
    return run_job(Result, "reference", config, **options)


def verify(config: File = "ensign.toml", *, frozen: bool = False, **options: Option) -> VerifyResult:
    """Runs, tests and scores the builds of a config."""
    return run_job(VerifyResult, "verify", config, frozen=frozen, **options)


def bisect(
    config: File = "ensign.toml", *, build: str, good: str, bad: str, **options: Option
) -> BisectResult:
    """Finds the first commit at which a build fails."""
    return run_job(BisectResult, "bisect", config, build=build, good=good, bad=bad, **options)


def calibrate(references: Files, **options: Option) -> Result:
    """Measures the rules' false alarms on your own ensemble."""
    return run_job(Result, "calibrate", references, **options)


def compare(reference: Files, candidate: Files, **options: Option) -> Result:
    """Tests two ensembles cell by cell."""
    return run_job(Result, "compare", [], reference=reference, candidate=candidate, **options)


def score(forecast: Files | None = None, truth: Files | None = None, **options: Option) -> ScoreResult:
    """Scores forecasts, or stored sums, against a truth."""
    return run_job(ScoreResult, "score", [], forecast=forecast, truth=truth, **options)


def scorecard(control: Files, candidate: Files, **options: Option) -> Result:
    """Judges whether the candidate forecasts as well as the control."""
    return run_job(Result, "scorecard", [], control=control, candidate=candidate, **options)


def climatology(truth: Files, output: File, **options: Option) -> Result:
    """Makes the climatology that ACC needs."""
    return run_job(Result, "climatology", truth, output=output, **options)


def inspect(files: Files, **options: Option) -> Result:
    """Says how ensign reads these files."""
    return run_job(Result, "inspect", files, **options)


def perturb_file(state: File, output: File, **options: Option) -> Result:
    """Writes a perturbed copy of an initial state."""
    return run_job(Result, "perturb", state, output=output, **options)


def init(directory: File = ".", **options: Option) -> Result:
    """Writes a config to start from."""
    return run_job(Result, "init", directory, **options)


def project(timings: Files, **options: Option) -> Result:
    """Projects run times to other node counts."""
    return run_job(Result, "project", timings, **options)


def probe(**options: Option) -> Result:
    """Measures this node's speed."""
    return run_job(Result, "probe", [], **options)
