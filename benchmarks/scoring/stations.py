"""The time and peak memory of a year of forecasts against 10,000 stations: stations.py DIRECTORY [--table]

The forecasts are on a grid of 2 degrees, or with --table at the stations, in 6 GB of CSV.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import netCDF4
import numpy as np

STATIONS, LEADS, STARTS = 10_000, 40, 365
FIRST = np.datetime64("2025-01-01T00", "h")


def write_table(path: Path, header: str, heads: list[str], labels: list[str]) -> None:
    """A block of rows for each label, with one of a few random fields."""
    rng = np.random.default_rng(len(labels))
    blocks = [
        "".join(
            f"{head},@,{value:.1f}\n" for head, value in zip(heads, rng.normal(285, 2, STATIONS), strict=True)
        )
        for _ in range(7)
    ]
    with path.open("w") as table:
        table.write(header + "\n")
        for at, label in enumerate(labels):
            table.write(blocks[at % 7].replace("@", label))


def write_grid(path: Path) -> None:
    axes = [
        ("time", 24 * np.arange(STARTS), "hours since 2025-01-01"),
        ("step", 6 * np.arange(1, LEADS + 1), "hours"),
        ("lat", np.arange(-89, 90, 2), "degrees_north"),
        ("lon", np.arange(0, 360, 2), "degrees_east"),
    ]
    with netCDF4.Dataset(path, "w") as file:
        for name, values, units in axes:
            file.createDimension(name, len(values))
            axis = file.createVariable(name, "f8", (name,))
            axis[:], axis.units = values, units
        t2m = file.createVariable("t2m", "f4", tuple(file.dimensions))
        t2m.units = "K"
        field = np.random.default_rng(2).normal(285, 2, (LEADS, 90, 180))
        for start in range(STARTS):
            t2m[start] = field


def main() -> None:
    directory = Path(sys.argv[1])
    directory.mkdir(exist_ok=True)
    rng = np.random.default_rng(1)
    places = rng.uniform([-70, -180, 0], [70, 180, 900], (STATIONS, 3))
    heads = [f"{at},{lat:.3f},{lon:.3f},{height:.0f}" for at, (lat, lon, height) in enumerate(places)]
    times = [str(FIRST + 6 * at) for at in range(4 * STARTS + LEADS)]
    write_table(directory / "obs.csv", "station,latitude,longitude,elevation,time,t2m [K]", heads, times)
    forecast = directory / ("forecast.csv" if "--table" in sys.argv else "forecast.nc")
    if "--table" in sys.argv:
        labels = [f"{FIRST + 24 * day},{6 * step}" for day in range(STARTS) for step in range(1, LEADS + 1)]
        heads = [f"{at},300" for at in range(STATIONS)]
        write_table(forecast, "station,elevation,start,lead_hours,t2m [K]", heads, labels)
    else:
        write_grid(forecast)

    began = time.monotonic()
    job = subprocess.Popen(["ensign", "score", "--forecast", forecast, "--truth", directory / "obs.csv"])
    _, status, usage = os.wait4(job.pid, 0)
    print(f"status {status}, {time.monotonic() - began:.0f} s, {usage.ru_maxrss / 1000:.0f} MB at the peak")


if __name__ == "__main__":
    main()
