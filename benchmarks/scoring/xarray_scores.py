# include "io/open.hpp"
"""RMSE and ACC as one writes them with xarray: xarray_scores.py TRUTH CLIMATOLOGY FORECAST...

Each core takes whole files, one for each start. Prints JSON: RMSE and ACC by lead time in hours.
"""

import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import xarray as xr

SPACE = ("latitude", "longitude")


def area_weights(latitude: xr.DataArray) -> xr.DataArray:
    rows = np.radians(latitude.values)
    edges = np.concatenate([rows[:1], (rows[1:] + rows[:-1]) / 2, rows[-1:]])
    return latitude.copy(data=np.abs(np.diff(np.sin(edges))))


def score_start(path: str, *, truth_path: str, climatology_path: str) -> xr.Dataset:
    forecast = xr.open_dataset(path, decode_timedelta=True)["z"].load()
    truth = xr.open_dataset(truth_path)["z"].sel(time=forecast["time"] + forecast["step"]).load()
    climatology = xr.open_dataset(climatology_path)["z"].load()
    weights = area_weights(forecast["latitude"])

    def mean(field: xr.DataArray) -> xr.DataArray:
        return field.weighted(weights).mean(SPACE, skipna=False)

    truth = truth.drop_vars("time")
    predicted, observed = forecast - climatology, truth - climatology
    acc = mean(predicted * observed) / (mean(predicted**2) * mean(observed**2)) ** 0.5
    return xr.Dataset({"mse": mean((forecast - truth) ** 2), "acc": acc})


def main() -> None:
    truth, climatology, *forecasts = sys.argv[1:]
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        starts = list(
            pool.map(partial(score_start, truth_path=truth, climatology_path=climatology), forecasts)
        )
    means = xr.concat(starts, "time").mean("time")
    hours = means["step"].values / np.timedelta64(1, "h")
    rows = zip(hours, np.sqrt(means["mse"].values), means["acc"].values, strict=True)
    json.dump({f"{lead:g}": {"rmse": rmse, "acc": acc} for lead, rmse, acc in rows}, sys.stdout)


if __name__ == "__main__":
    main()
