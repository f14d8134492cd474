"""Print as JSON the range of each variable in each file, by netCDF4-python and ecCodes' grib_get."""

import json
import subprocess
import sys

import netCDF4


def netcdf_ranges(path: str) -> dict[str, list[float]]:
    with netCDF4.Dataset(path) as file:
        return {
            name: [float(variable[...].min()), float(variable[...].max())]
            for name, variable in file.variables.items()
            if variable.dtype is not str and variable.dtype.kind in "if" and variable.size > 0
        }


def grib_ranges(path: str) -> dict[str, list[float]]:
    command = ["grib_get", "-f", "-F", "%.12g", "-p", "shortName,min,max", path]
    extremes: dict[str, list[float]] = {}
    for line in subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines():
        name, *numbers = line.split()
        extremes.setdefault(name, []).extend(float(number) for number in numbers if number != "not_found")
    return {name: [min(numbers), max(numbers)] for name, numbers in extremes.items() if numbers}


if __name__ == "__main__":
    print(
        json.dumps(
            {path: (grib_ranges if path.endswith(".grib") else netcdf_ranges)(path) for path in sys.argv[1:]}
        )
    )
