import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypeAlias

from . import _core
from ._arrays import Array, Grid, library_of, named_arrays
from ._jobs import File
from ._recorder import Recording
from ._results import VerifyResult, result_of

Fields: TypeAlias = Mapping[str, Array]
Model: TypeAlias = Callable[[int, float], Fields | Iterable[Fields]]


@dataclass(frozen=True)
class Build:
    """A model, with the keys that a build has in a config."""

    model: Model
    precision: str | None = None
    parent: str | None = None
    yardstick: str | None = None
    dithered: bool | None = None
    exclude: Sequence[str] | None = None
    expect: Literal["pass", "fail"] | None = None


def table(name: str, keys: Mapping[str, object]) -> str:
    """JSON writes these values as TOML does."""
    given = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in keys.items()
        if value is not None
    )
    return f"[{name}]\n" + "".join(given)


def gate(
    reference: Model,
    builds: Mapping[str, Model | Build],
    *,
    latitude: Array = None,
    longitude: Array = None,
    area: Array = None,
    trusted: Sequence[str] = (),
    amplitude: float = 1e-4,
    members: int | None = None,
    seed: int = 1,
    file: File | None = None,
    frozen: bool = False,
    **test: object,
) -> VerifyResult:
    """Does what `ensign verify` does, for models that run in this process.

    A model is a function of a seed and an amplitude. It returns a dict of fields, or yields one at each step.
    The reference model is the build "reference". With a `file`, its accepted runs are kept there, and later
    calls judge it against them too. Further keyword arguments are the keys of a config's [test].
    """
    if "reference" in builds:
        raise _core.Error('a build is named "reference", as the reference model is. Give it another name.')
    grid = None if latitude is None and longitude is None else Grid(latitude, longitude, area)
    named = {"reference": reference, **builds}
    known = {name: build if isinstance(build, Build) else Build(build) for name, build in named.items()}

    def run(name: str, seed: int, amplitude: float) -> _core.RecordedRun:
        recording = Recording(f"{name} with seed {seed}", grid)
        output = known[name].model(seed, amplitude)
        is_one_step = (
            isinstance(output, Mapping) or library_of(output) == "xarray" or hasattr(output, "shape")
        )
        for step, fields in enumerate([output] if is_one_step else output, 1):
            for variable, array in named_arrays(fields, None):
                recording.add(variable, array, step)
        return recording.finish()

    with TemporaryDirectory(prefix="ensign-") as scratch:
        ensemble = {"build": "reference", "members": members, "amplitude": amplitude, "seed": seed}
        kept = {
            "trusted": [trusted] if isinstance(trusted, str) else trusted,
            "file": file and os.path.abspath(file),
        }
        text = table("reference", ensemble | kept) + table("test", test)
        for name, build in known.items():
            # The config asks for a command, which the function replaces.
            keys = {
                **vars(build),
                "model": None,
                "command": ["python", "{seed}", "{amplitude}"],
                "output": "none",
            }
            text += table(f"builds.{json.dumps(name, ensure_ascii=False)}", keys)
        config = Path(scratch, "gate.toml")
        config.write_text(text, "utf-8")
        return result_of(VerifyResult, *_core.verify(config, run, frozen))
