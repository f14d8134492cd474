"""Hands the arrays of NumPy, torch, JAX, CuPy and xarray to the compiled part, without a copy."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from . import _core

Array: TypeAlias = Any  # of any of those libraries, which share no base class

LATITUDE_NAMES = ("latitude", "lat")
LONGITUDE_NAMES = ("longitude", "lon")
CHANNEL_NAMES = ("channel", "variable")
DLPACK_GPUS = (2, 13)  # CUDA's own memory, and its managed memory
LEGACY_STREAM = 1  # what DLPack and CUDA both call the default stream


def library_of(array: Array) -> str:
    """By its base classes too, as for a subclass of torch's tensor."""
    names = [kind.__module__.partition(".")[0] for kind in type(array).__mro__]
    return next((name for name in names if name in ("torch", "cupy", "xarray")), "")


def on_host(values: Array) -> Array:
    if library_of(values) == "torch":
        values = values.detach().cpu().double()
    return np.asarray(values.get() if library_of(values) == "cupy" else values, dtype=np.float64)


def coordinate(labelled: Array, names: Sequence[str]) -> Array:
    for name, values in labelled.coords.items():
        if str(name).lower() in names or values.attrs.get("standard_name") == names[0]:
            return values
    return None


def is_axis(degrees: Array) -> bool:
    steps = np.diff(np.unwrap(degrees, period=360))
    return bool((np.all(steps > 0) or np.all(steps < 0)) and abs(steps.sum()) <= 360)


class Grid:
    """A regular grid's axes, or one latitude and longitude for each cell."""

    def __init__(self, latitude: Array, longitude: Array, area: Array = None) -> None:
        if latitude is None or longitude is None:
            raise _core.Error(
                "the grid is unknown. Give latitude and longitude, or xarray objects that have them."
            )
        self.latitude, self.longitude = on_host(latitude), on_host(longitude)
        self.area = np.empty(0) if area is None else on_host(area)
        self.is_regular = self.latitude.ndim == self.longitude.ndim == 1 and (
            len(self.latitude) != len(self.longitude)
            or (area is None and is_axis(self.latitude) and is_axis(self.longitude))
        )
        self.shape = (*self.latitude.shape, *self.longitude.shape) if self.is_regular else self.latitude.shape
        is_listed = self.longitude.shape == self.shape and (area is None or self.area.shape == self.shape)
        if not self.shape or not (is_listed or (self.is_regular and area is None)):
            raise _core.Error(
                "the grid's latitude, longitude and area do not fit. "
                "Give a regular grid's two axes alone, or arrays of one shape with an entry for each cell."
            )

    @staticmethod
    def of(labelled: Array) -> "Grid":
        if library_of(labelled) != "xarray":
            return Grid(None, None)
        latitude, longitude = coordinate(labelled, LATITUDE_NAMES), coordinate(labelled, LONGITUDE_NAMES)
        return Grid(latitude, longitude)

    def coordinates(self) -> _core.Coordinates:
        return _core.Coordinates(
            *(part.ravel().tolist() for part in (self.latitude, self.longitude, self.area))
        )

    def aligned(self, name: str, labelled: Array) -> Array:
        """With the grid's dimensions last. Its coordinates, if it has any, must be the grid's."""
        latitude, longitude = coordinate(labelled, LATITUDE_NAMES), coordinate(labelled, LONGITUDE_NAMES)
        if latitude is None or longitude is None:
            return labelled
        for own, known in ((latitude, self.latitude), (longitude, self.longitude)):
            if own.shape != known.shape or np.abs((own.values - known + 180) % 360 - 180).max() > 1e-4:
                raise _core.Error(f"{name}: its {own.name} is not the grid's. Give every field on one grid.")
        return labelled.transpose(..., *dict.fromkeys(latitude.dims + longitude.dims))


def exported(array: Array) -> tuple[object, int]:
    """What the compiled part can read, and the CUDA stream on which it may."""
    library = library_of(array)
    if library == "torch":
        array = array.detach()
    if hasattr(array, "__dlpack_device__") and not isinstance(array, np.ndarray):
        if array.__dlpack_device__()[0] not in DLPACK_GPUS:
            return array.__dlpack__(), 0
        stream = 0
        if library == "torch":
            stream = sys.modules["torch"].cuda.current_stream(array.device).cuda_stream
        elif library == "cupy":
            stream = sys.modules["cupy"].cuda.get_current_stream().ptr
        return array.__dlpack__(stream=stream or LEGACY_STREAM), stream
    plain = np.asarray(array)
    if plain.dtype.kind not in "fiub" and plain.dtype.name != "bfloat16":
        raise TypeError(f"it holds {plain.dtype}")
    if (
        np.ma.is_masked(array)
        or plain.dtype.kind != "f"
        or not plain.dtype.isnative
        or not plain.flags.aligned
    ):
        is_short = plain.dtype.name in ("float32", "bfloat16")
        plain = np.ma.filled(np.ma.asarray(array).astype(np.float32 if is_short else np.float64), np.nan)
    return plain, 0


def field_of(name: str, array: Array, grid_rank: int) -> _core.Field:
    try:
        values, stream = exported(array)
        return _core.Field(name, values, grid_rank, stream)
    except (TypeError, BufferError) as problem:
        raise _core.Error(f"{name}: it is not an array of numbers that can be read ({problem}).") from None


@dataclass
class Variable:
    name: str
    field: _core.Field
    levels: list[float]  # as far as its coordinates say
    units: str


def variable_of(name: str, array: Array, grid: Grid) -> Variable:
    levels, units = [], ""
    if library_of(array) == "xarray":
        array = grid.aligned(name, array)
        others = [dimension for dimension in array.dims[: -len(grid.shape)] if array.sizes[dimension] > 1]
        if len(others) > 1 or any(array[dimension].dtype.kind in "mMO" for dimension in others):
            raise _core.Error(
                f"{name}: it has the dimensions {array.dims}. Give one time of one run in each call."
            )
        level = array.coords.get(others[0]) if others else coordinate(array, ("air_pressure", "level"))
        if level is not None:
            levels = (on_host(level).ravel() / (100 if level.attrs.get("units") == "Pa" else 1)).tolist()
        units, array = str(array.attrs.get("units", "")), array.data
    shape = tuple(array.shape if hasattr(array, "shape") else np.shape(array))
    if shape[-len(grid.shape) :] != grid.shape:
        raise _core.Error(
            f"{name}: its shape is {shape}, and the grid's is {grid.shape}. Put any levels first."
        )
    return Variable(name, field_of(name, array, len(grid.shape)), levels, units)


def named_arrays(fields: Array, channels: Sequence[str] | None) -> Iterator[tuple[str, Array]]:
    """From a mapping, an xarray object, or an array whose first dimension holds the named channels."""
    if isinstance(fields, Mapping):
        for name, array in fields.items():
            # A dataset may also hold the bounds of its cells.
            if library_of(fields) != "xarray" or not str(name).endswith(("_bnds", "_bounds")):
                yield str(name), array
    elif channels is not None:
        while len(fields) == 1 and len(channels) > 1:  # a batch of one
            fields = fields[0]
        if len(fields) != len(channels):
            raise _core.Error(
                f"the array has {len(fields)} channels, and {len(channels)} are named. Name each."
            )
        yield from ((name, fields[index]) for index, name in enumerate(channels))
    elif library_of(fields) == "xarray" and (
        axis := next((n for n in CHANNEL_NAMES if n in fields.dims), None)
    ):
        yield from ((str(name), fields.isel({axis: index})) for index, name in enumerate(fields[axis].values))
    elif library_of(fields) == "xarray" and fields.name is not None:
        yield str(fields.name), fields
    else:
        raise _core.Error(
            "the fields have no names. Give a dict of arrays, an xarray object, or channels=[...]."
        )
