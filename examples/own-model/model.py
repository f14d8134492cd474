"""A toy model of heat and moisture: a westerly wind, diffusion, evaporation and rain.

It reads model.nml from its working directory and writes history.nc there.
"""

import argparse
import time
from pathlib import Path
from typing import Any, TypeAlias

import netCDF4
import numpy as np
from numpy.typing import NDArray

Field: TypeAlias = NDArray[Any]

HEATING = 2490.0  # K for each kg/kg of vapour that condenses
DIFFUSION = 0.02  # of the difference from the neighbours, each step


def read_namelist(path: Path) -> dict[str, str]:
    lines = (line.partition("=") for line in path.read_text().splitlines())
    return {name.strip(): value.strip(" ,'") for name, equals, value in lines if equals}


def transport(field: Field, courant: Field) -> Field:
    west, east = np.roll(field, 1, axis=1), np.roll(field, -1, axis=1)
    rows = np.pad(field, ((1, 1), (0, 0)), mode="edge")
    mixing = west + east + rows[:-2] + rows[2:] - 4 * field
    moved: Field = field - courant * (field - west) + DIFFUSION * mixing
    return moved


def step(temperature: Field, humidity: Field, courant: Field, heating: float) -> tuple[Field, Field, Field]:
    temperature, humidity = transport(temperature, courant), transport(humidity, courant)
    saturation = 0.0038 * np.exp(0.065 * (temperature - 273.15))
    rain = 0.1 * np.maximum(humidity - 0.8 * saturation, 0)
    evaporation = 0.01 * (saturation - humidity)
    return temperature + heating * rain, humidity + evaporation - rain, rain


def write_history(lat: Field, lon: Field, hours: float, fields: dict[str, tuple[Field, str]]) -> None:
    axes = {
        "time": (np.array([hours]), "hours since 2000-01-01"),
        "lat": (lat, "degrees_north"),
        "lon": (lon, "degrees_east"),
    }
    with netCDF4.Dataset("history.nc", "w") as file:
        for name, (values, _) in axes.items():
            file.createDimension(name, len(values))
        for name, (values, units) in (axes | fields).items():
            variable = file.createVariable(name, values.dtype, (name,) if name in axes else tuple(axes))
            variable.units = units
            variable[:] = values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype", choices=["float64", "float32"], default="float64")
    parser.add_argument("--heating", type=float, default=HEATING)
    options = parser.parse_args()
    namelist = read_namelist(Path("model.nml"))
    with netCDF4.Dataset(namelist["initial_file"]) as file:
        lat, lon = (np.array(file[name][:]) for name in ("lat", "lon"))
        temperature, humidity = (np.array(file[name][:], options.dtype) for name in ("t", "q"))

    began = time.perf_counter()
    courant = (0.5 * np.cos(np.radians(lat))[:, None] ** 2).astype(options.dtype)
    total_rain = np.zeros_like(humidity)
    steps = int(namelist["steps"])
    for _ in range(steps):
        temperature, humidity, rain = step(temperature, humidity, courant, options.heating)
        total_rain += rain
    print(f"{namelist['run_name']}: {steps} steps took {time.perf_counter() - began:.6f} s")
    fields = {"t": (temperature, "K"), "q": (humidity, "kg kg-1"), "rain": (total_rain, "kg kg-1")}
    write_history(lat, lon, steps / 2, fields)


if __name__ == "__main__":
    main()
