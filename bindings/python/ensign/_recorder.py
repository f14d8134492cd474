import operator
import os
from collections.abc import Sequence
from types import TracebackType

import numpy as np

from . import _core
from ._arrays import Array, Grid, field_of, library_of, named_arrays, variable_of


class Recording:
    """One run's fields, as they are added."""

    def __init__(self, name: str, grid: Grid | None) -> None:
        self._name = name
        self._grid: Grid | None = None
        self._core: _core.Recording | None = None
        self._unread: list[_core.Field] = []  # which a GPU may still need
        if grid is not None:
            self._start(grid)

    def _start(self, grid: Grid) -> None:
        self._core = _core.Recording(self._name, grid.coordinates(), grid.is_regular)
        self._grid = grid

    def add(self, name: str, array: Array, step: int, units: str = "") -> None:
        if self._grid is None:
            self._start(Grid.of(array))
        assert self._core is not None and self._grid is not None
        if operator.index(step) < 0:
            raise _core.Error(f"{self._name}: {name} is added at step {step}. Count the steps from 0 or 1.")
        variable = variable_of(name, array, self._grid)
        if self._core.is_idle():
            self._unread.clear()
        self._core.add(name, variable.field, operator.index(step), units or variable.units)
        # These two reuse an array's memory only in the order of its stream.
        if library_of(array) not in ("torch", "cupy") and not isinstance(array, np.ndarray):
            self._unread.append(variable.field)

    def finish(self) -> _core.RecordedRun:
        if self._core is None:
            raise _core.Error(
                f"{self._name}: no field was added to it. Add the model's fields before the end."
            )
        return self._core.finish()


class Recorder:
    """Sums a run's fields where they lie, and writes one small file that ensign takes as a run.

    `latitude` and `longitude` are a regular grid's axes, or hold one pair for each cell, in degrees.
    Without them the first xarray object gives the grid. The file appears at the close, and only if no
    exception ends the `with`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        latitude: Array = None,
        longitude: Array = None,
        area: Array = None,
    ) -> None:
        self._path = os.path.abspath(path)
        _core.prepare_file(self._path)
        grid = None if latitude is None and longitude is None else Grid(latitude, longitude, area)
        self._recording: Recording | None = Recording(os.fspath(path), grid)

    def _open(self) -> Recording:
        if self._recording is None:
            raise _core.Error(f"{self._path}: the recorder is closed. Open a new one for each run.")
        return self._recording

    def add(
        self,
        name: str | Array,
        field: Array = None,
        step: int = 0,
        *,
        units: str = "",
        channels: Sequence[str] | None = None,
    ) -> None:
        """Adds a field, with its levels first and then the grid's shape. NaN marks a masked cell.

        In place of a name and a field, give a dict, an xarray object, or an array and its `channels`.
        """
        recording = self._open()
        for own_name, array in [(name, field)] if isinstance(name, str) else named_arrays(name, channels):
            recording.add(own_name, array, step, units)

    def close(self) -> None:
        recording, self._recording = self._open(), None
        recording.finish().save(self._path)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if kind is None and self._recording is not None:
            self.close()
        self._recording = None


def perturb(field: Array, seed: int, amplitude: float, name: str = "state") -> Array:
    """Returns a copy with each value multiplied by 1 + amplitude * u, on the same device.

    The number u lies in [-1, 1), and follows from the seed, the name and the value's place in the array.
    """
    library = library_of(field)
    if library == "xarray":
        return field.copy(data=perturb(field.data, seed, amplitude, name))
    if library not in ("torch", "cupy") and not isinstance(field, np.ndarray):
        # JAX's arrays never change, so the work is done on the host.
        return field.at[...].set(perturb(np.asarray(field), seed, amplitude, name))
    if isinstance(field, np.ndarray):
        copy = field.astype(field.dtype.newbyteorder("="), order="C")
        if copy.dtype.kind != "f":
            raise _core.Error(f"{name}: it holds {copy.dtype}. Give it as float64 or float32.")
        values = np.ma.getdata(copy)
    else:
        values = copy = field.detach().clone().contiguous() if library == "torch" else field.copy()
    _core.perturb(name, field_of(name, values, copy.ndim), operator.index(seed) % 2**64, amplitude)
    return copy
