"""Rain, periods, winds and heights: a perfect forecast scores 0 however its file puts it."""

import subprocess

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from campaigns import AREA, START, grid, hours, notes, real_data, refusal, row, run, write
from pytest import approx
from scores.categorical import ThresholdEventOperator, seeps

SCORE = "score --forecast forecast.nc --truth truth.nc"


def showers(*shape, seed=1):
    rng = np.random.default_rng(seed)
    return (rng.gamma(0.7, 6, (*shape, 6, 12)) * (rng.random((*shape, 6, 12)) < 0.45)).round(1)


def with_bounds(name, ends, length, stamps=None, **fields):
    dataset = write(name, grid(time=START + hours(ends if stamps is None else stamps)), **fields)
    dataset["time_bnds"] = (("time", "nv"), START + np.c_[hours(ends) - hours(length), hours(ends)])
    dataset.time.attrs["bounds"] = "time_bnds"
    dataset.to_netcdf(name, encoding={"time": {"units": "hours since 2025-01-01"}})


@pytest.mark.parametrize(("units", "scale"), [("mm", 1), ("m", 1e-3)])
def test_rain_scores_match_the_scores_package(units, scale):
    days = START + hours(range(0, 41 * 24, 24))
    observed = xr.DataArray(showers(40), grid(time=days[1:]))
    predicted = observed.copy(data=(0.6 * observed.values + 0.5 * showers(40, seed=2)).round(1))
    write("truth.nc", grid(time=days[1:]), tp=((scale * observed.values).astype("f4"), units))
    write("forecast.nc", grid(time=days[:-1], step=hours(24)), tp=(predicted.values[:, None], "kg m-2"))
    found = row(run(f"{SCORE} --save-sums sums.nc"))
    assert [own["threshold"] for own in found["thresholds"]] == approx(scale * np.array([0.2, 1, 5, 10]))
    assert row(run("score --sums sums.nc")) == found

    dry = (observed <= 0.2).mean("time")
    heavy = observed.where(observed > 0.2).quantile(2 / 3, "time")
    if units == "mm":
        assert found["seeps"] == approx(float(seeps(predicted, observed, dry, heavy + 1e-9, weights=AREA)))

    # One row of cells has equal areas, as that package's contingency tables assume.
    band = row(run(f"{SCORE} --regions band=10:20:0:360 --thresholds tp={scale},{10 * scale}"))
    for event, threshold in zip(band["thresholds"], (1, 10), strict=True):
        pair = predicted.sel(lat=15), observed.sel(lat=15)
        table = ThresholdEventOperator().make_contingency_manager(*pair, event_threshold=threshold)
        assert event["frequency_bias"] == approx(float(table.frequency_bias()))
        assert event["ets"] == approx(float(table.equitable_threat_score()))
    assert "no variable that is scored is called pt" in refusal(f"{SCORE} --thresholds pt=1")


def test_seeps_takes_weatherbench_climate_where_there_is_one():
    observed, predicted = (xr.DataArray(showers(1, seed=seed)[0], grid()) for seed in (1, 2))
    write("truth.nc", grid(time=START + hours(24)), tp=(observed.values[None], "mm"))
    write("forecast.nc", grid(time=[START], step=hours(24)), tp=(predicted.values[None, None], "mm"))
    dry = observed.copy(data=np.linspace(0.01, 0.99, 72).reshape(6, 12))
    climate = {"tp": (0 * dry.values, "m"), "tp_seeps_threshold": (0 * dry.values + 0.00455, "m")}
    write("climate.nc", grid(), tp_seeps_dry_fraction=(dry.values, "1"), **climate)
    expected = seeps(predicted, observed, dry, 0 * dry + 4.55, weights=AREA)
    assert row(run(f"{SCORE} --climatology climate.nc"))["seeps"] == approx(float(expected))
    assert "No SEEPS" in notes(run(SCORE))


@pytest.mark.parametrize("truth", ["hourly bounds", "era5", "era5-land", "named 6 h", "named 12 h", "silent"])
@pytest.mark.parametrize("forecast", ["running", "named"])
def test_sums_are_scored_over_one_period(forecast, truth):
    hourly = showers(48)
    over = {length: hourly.reshape(-1, length, 6, 12).sum(1) for length in (6, 12)}
    axes = grid(time=[START], step=hours(range(6, 49, 6)))
    fields = (
        {"tp": (over[6].cumsum(0)[None], "mm")}
        if forecast == "running"
        else {"tp_6hr": (over[6][None], "mm")}
    )
    write("forecast.nc", axes, **fields)
    if truth == "hourly bounds":
        with_bounds("truth.nc", range(1, 49), 1, tp=(hourly, {"units": "mm", "cell_methods": "time: sum"}))
    elif truth.startswith("era5"):
        values = hourly.reshape(2, 24, 6, 12).cumsum(1).reshape(48, 6, 12) if "land" in truth else hourly
        write("truth.nc", grid(time=START + hours(range(1, 49))), {"title": "ERA5"}, tp=(values / 1000, "m"))
    else:
        length = 12 if "12" in truth else 6
        name = "tp" if truth == "silent" else f"total_precipitation_{length}hr"
        write("truth.nc", grid(time=START + hours(range(length, 49, length))), **{name: (over[length], "mm")})
    report = run(SCORE)
    assert len(report["scores"]) == (4 if "12" in truth else 8)
    assert max(own["rmse"] for own in report["scores"]) < 1e-9
    assert f"sums over {12 if '12' in truth else 6} h" in notes(report)


def test_a_sum_whose_period_is_in_doubt_is_not_scored():
    write("forecast.nc", grid(time=[START], step=hours(6, 12)), tp=(showers(1, 2), "mm"))
    write("truth.nc", grid(time=START + hours(6, 12)), {"title": "ERA5"}, tp=(showers(2), "mm"))
    assert "sums over 1 h" in refusal(SCORE)
    assert row(run(f"{SCORE} --same-period"), lead_hours=12)["rmse"] == 0
    write("forecast.nc", grid(time=[START], step=hours(6, 12)), tp_6hr=(showers(1, 2), "mm"))
    assert "can be made up" in refusal(SCORE)


def test_means_are_matched_by_their_bounds_wherever_they_are_stamped():
    values = 280 + showers(8)
    mean = {"units": "K", "cell_methods": "area: time: mean"}
    with_bounds("forecast.nc", [24, 48], 24, t2m=(values.reshape(2, 4, 6, 12).mean(1), mean))
    with_bounds("truth.nc", range(6, 49, 6), 6, stamps=range(3, 48, 6), t2m=(values, mean))
    assert [own["rmse"] for own in run(SCORE)["scores"]] == approx([0, 0], abs=1e-9)

    write("instants.nc", grid(time=START + hours(range(0, 48, 6))), t2m=(values, "K"))
    assert "means over 24 h" in refusal("score --forecast forecast.nc --truth instants.nc")
    subprocess.run(["cdo", "-s", "daymean", "instants.nc", "truth.nc"], check=True)
    assert [own["rmse"] for own in run(SCORE)["scores"]] == approx([0, 0], abs=1e-9)


def test_a_monthly_mean_of_the_climate_data_store_is_that_of_the_month_it_is_stamped_in():
    values = 280 + showers(3)
    ends = 24 * np.array([31, 59])
    mean = {"units": "K", "cell_methods": "time: mean"}
    with_bounds("forecast.nc", ends, 24 * np.array([31, 28]), t2m=(values[:2], mean))
    write(
        "truth.nc", grid(time=START + hours(0, *ends)), t2m=(values, {"units": "K", "GRIB_stepType": "avgua"})
    )
    assert [own["rmse"] for own in run(SCORE)["scores"]] == [0, 0]


def rotated_pole_winds():
    """The pole lies at 40N 170W. The wind is 10 m/s from the west and 3 m/s from the south."""
    y, x = np.radians(np.meshgrid(np.arange(-15, 16.0), np.arange(-25, 26.0), indexing="ij"))
    tilt = np.radians(50)
    turn = np.array([[np.cos(tilt), 0, -np.sin(tilt)], [0, 1, 0], [np.sin(tilt), 0, np.cos(tilt)]])
    place = np.tensordot(turn, [np.cos(y) * np.cos(x), np.cos(y) * np.sin(x), np.sin(y)], 1)
    along = np.tensordot(turn, [-np.sin(x), np.cos(x), 0 * x], 1)
    lat, lon = np.arcsin(place[2]), np.arctan2(place[1], place[0])
    cosine, sine = -np.sin(lon) * along[0] + np.cos(lon) * along[1], along[2] / np.cos(lat)
    dims = ("time", "height", "y", "x")
    fields = {
        f"{axis}_wind_10m": (dims, values[None, None], {"units": "m/s", "standard_name": f"{axis}_wind"})
        for axis, values in [("x", 10 * cosine + 3 * sine), ("y", 3 * cosine - 10 * sine)]
    }
    places = {"lat": (dims[2:], np.degrees(lat)), "lon": (dims[2:], 10 + np.degrees(lon))}
    return xr.Dataset(fields, {"time": [START], "height": ("height", [10], {"units": "m"}), **places})


def test_winds_that_follow_the_grid_are_rotated_or_refused():
    axes = {"time": [START], "lat": np.arange(20, 80.0, 2), "lon": np.arange(-60, 80.0, 2)}
    ones = np.ones((1, 30, 70))
    write("truth.nc", axes, u10=(10 * ones, "m/s"), v10=(3 * ones, "m/s"))
    winds = rotated_pole_winds()
    from_cfgrib = winds.copy()
    for name, axis in [("x_wind_10m", "eastward"), ("y_wind_10m", "northward")]:
        from_cfgrib[name].attrs.update(standard_name=f"{axis}_wind", GRIB_uvRelativeToGrid=1)
    for forecast in winds, winds.isel(y=slice(None, None, -1)), from_cfgrib:
        forecast.to_netcdf("forecast.nc")
        assert row(run(SCORE), variable="10m_wind_vector")["rmse"] < 1e-3
    for forecast in winds.drop_vars("y_wind_10m"), winds.transpose(..., "x", "y"):
        forecast.to_netcdf("forecast.nc")
        assert "cannot be rotated" in refusal(SCORE)


def test_temperature_at_2_m_is_t2m_and_never_a_pressure_level():
    ones = np.ones((1, 6, 12))
    write("truth.nc", grid(time=[START]), t2m=(280 * ones, "K"), t20=(215 * ones, "K"))
    heights = xr.DataArray([2, 20], dims="height", attrs={"units": "m"})
    levels = write(
        "forecast.nc", grid(time=[START], height=heights), t=(np.stack([281 * ones, 279 * ones], 1), "K")
    )
    assert row(run(SCORE))["bias"] == approx(1)
    levels.isel(height=0).to_netcdf("forecast.nc")
    assert (row(run(SCORE))["variable"], row(run(SCORE))["bias"]) == ("t2m", approx(1))


def test_arome_is_perfect_against_stations_made_from_it():
    path = real_data("arome_lambert.grib")

    def get(where):
        done = subprocess.run(
            ["grib_get_data", "-L", "%.6f %.6f", "-w", where, path], capture_output=True, check=True
        )
        return np.loadtxt(done.stdout.splitlines()[1:])[505:9500:97].T

    keys = subprocess.run(
        ["grib_get", "-p", "LoVInDegrees,Latin1InDegrees", path], capture_output=True, check=True
    )
    meridian, parallel = map(float, keys.stdout.split()[:2])
    lat, lon, t2m = get("shortName=t,level=2,step=12")
    x, y = (get(f"shortName={name},level=10,step=12")[2] for name in "uv")
    angle = np.sin(np.radians(parallel)) * np.radians((lon - meridian + 180) % 360 - 180)
    table = {
        "time": "2018-07-10T12",
        "latitude": lat,
        "longitude": lon,
        "elevation": get("shortName=z,step=12")[2] / 9.80665 + 100,
        "t2m [K]": t2m - 0.65,
        "u10 [m/s]": x * np.cos(angle) + y * np.sin(angle),
        "v10 [m/s]": y * np.cos(angle) - x * np.sin(angle),
        "tp [mm]": (get("shortName=tp,endStep=12")[2] - get("shortName=tp,endStep=6")[2]).clip(0),
    }
    pd.DataFrame(table).to_csv("obs.csv")
    found = {
        own["variable"]: own["rmse"] for own in run(f"score --forecast {path} --truth obs.csv")["scores"]
    }
    assert found == approx(
        dict.fromkeys(["t2m", "u10", "v10", "tp", "10m_wind_speed", "10m_wind_vector"], 0), abs=0.01
    )
