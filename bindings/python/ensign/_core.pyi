from collections.abc import Callable, Sequence
from os import PathLike

class Error(Exception): ...

class Coordinates:
    def __init__(
        self, latitudes: Sequence[float], longitudes: Sequence[float], areas: Sequence[float], /
    ) -> None: ...

class Field:
    def __init__(self, name: str, values: object, grid_rank: int, stream: int, /) -> None: ...

class RecordedRun:
    def save(self, path: str | PathLike[str], /) -> None: ...

class Recording:
    def __init__(self, name: str, grid: Coordinates, is_regular: bool, /) -> None: ...
    def add(self, name: str, field: Field, step: int, units: str, /) -> None: ...
    def is_idle(self) -> bool: ...
    def finish(self) -> RecordedRun: ...

class ScoringSetup:
    truth: list[str]
    truth_label: str
    climatology: str
    variables: list[str]
    levels: list[float]
    regions: list[str]
    convention: str
    regrid: float | None
    map: list[str]
    thresholds: list[str]
    sampling: str
    orography: str
    same_period: bool
    allow_missing: bool

class Scorer:
    def __init__(self, setup: ScoringSetup, grid: Coordinates, /) -> None: ...
    def add(
        self,
        fields: Sequence[tuple[str, Field, Sequence[float], str]],
        start: str,
        lead_hours: float,
        replicate: int | None,
        member: int | None,
    ) -> None: ...
    def merge(self, sums: str | PathLike[str], /) -> None: ...
    def save(self, path: str | PathLike[str], /) -> None: ...
    def report(self) -> tuple[str, str]: ...

def prepare_file(path: str | PathLike[str], /) -> None: ...
def perturb(name: str, field: Field, seed: int, amplitude: float, /) -> None: ...
def verify(
    config: str | PathLike[str], model: Callable[[str, int, float], RecordedRun], frozen: bool, /
) -> tuple[str, str]: ...
