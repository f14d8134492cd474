import os
from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from . import _core
from ._arrays import Array, Grid, library_of, named_arrays, variable_of
from ._jobs import File, Files, words
from ._results import ScoreResult, result_of


def time_text(start: object) -> str:
    if library_of(start) == "xarray":
        start = np.asarray(start)[()]
    if isinstance(start, np.datetime64):
        return str(np.datetime_as_string(start, unit="s"))
    return start.isoformat() if isinstance(start, date) else str(start)


class Scorer:
    """Scores forecasts that lie in memory, and keeps only their sums.

    The grid is given as to a Recorder. The other arguments are the flags of `ensign score`.
    """

    def __init__(
        self,
        truth: Files,
        climatology: File | None = None,
        latitude: Array = None,
        longitude: Array = None,
        area: Array = None,
        *,
        truth_label: str = "",
        regions: str | Sequence[str] = "default",
        convention: str = "",
        regrid: float | None = None,
        map: Mapping[str, str] | None = None,
        allow_missing: bool = False,
        thresholds: Mapping[str, Sequence[float]] | None = None,
        sampling: str = "nearest",
        orography: File | None = None,
        same_period: bool = False,
    ) -> None:
        self._setup = setup = _core.ScoringSetup()
        setup.truth, setup.truth_label = words(truth), truth_label
        setup.climatology = os.fspath(climatology or "")
        setup.regions, setup.convention, setup.map = words(regions), convention, words(map)
        setup.allow_missing, setup.same_period = allow_missing, same_period
        setup.thresholds, setup.sampling = words(thresholds), sampling
        setup.orography = os.fspath(orography or "")
        if regrid is not None:
            setup.regrid = regrid
        self._grid: Grid | None = None
        self._core: _core.Scorer | None = None
        if latitude is not None or longitude is not None:
            self._start(Grid(latitude, longitude, area))

    def _start(self, grid: Grid) -> None:
        if not grid.is_regular and grid.area.size == 0:
            grid.area = np.ones(grid.shape)
        self._core = _core.Scorer(self._setup, grid.coordinates())
        self._grid = grid

    def _started(self) -> _core.Scorer:
        if self._core is None:
            raise _core.Error(
                "the scorer has no grid yet. Give latitude and longitude, or add a forecast first."
            )
        return self._core

    def add(
        self,
        fields: Array,
        start: object,
        lead_hours: float,
        *,
        channels: Sequence[str] | None = None,
        levels: Sequence[float] = (),
        replicate: int | None = None,
        member: int | None = None,
    ) -> None:
        """Adds one lead time of one forecast, in the truth's units.

        `fields` is a dict of arrays, an xarray object, or an array whose first axis holds the `channels`,
        such as ["z500", "t850"]. `levels` are the pressures, in hPa, of the fields that have levels.
        """
        given = []
        for name, array in named_arrays(fields, channels):
            if self._grid is None:
                self._start(Grid.of(array))
            assert self._grid is not None
            variable = variable_of(name, array, self._grid)
            has_levels = np.ndim(array) > len(self._grid.shape)
            pressures = variable.levels or [float(level) for level in levels if has_levels]
            given.append((name, variable.field, pressures, variable.units))
        self._started().add(given, time_text(start), float(lead_hours), replicate, member)

    def merge(self, sums: Files) -> None:
        """Takes in the sums that other processes have saved."""
        for path in words(sums):
            self._started().merge(path)

    def save(self, path: File) -> None:
        """Writes the sums, which `score` and `scorecard` read."""
        self._started().save(path)

    def result(self) -> ScoreResult:
        return result_of(ScoreResult, *self._started().report())
