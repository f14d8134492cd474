import subprocess

import ensign
import numpy as np
import pytest

xarray = pytest.importorskip("xarray")


@pytest.fixture
def truth():
    flags = "--truncation 10 --start 2025-12-01 --hours 96 --output-every 24 --out truth.nc"
    subprocess.run(["ensign-swm", *flags.split()], check=True, capture_output=True)
    return xarray.load_dataset("truth.nc")


def test_sums_of_several_scorers_give_the_known_error(truth):
    for day, error in enumerate([3, 4]):
        scorer = ensign.Scorer("truth.nc", latitude=truth.lat, longitude=truth.lon, regions="global")
        state = np.stack([truth.h[day + 1] + error, truth.u[day + 1] - 1])
        scorer.add(state, channels=["h", "u"], start=truth.time[day], lead_hours=24)
        scorer.save(f"{day}.nc")
    scorer.merge("0.nc")
    for result in (scorer.result(), ensign.score(sums=["0.nc", "1.nc"])):
        scores = {score.variable: (score.starts, score.rmse, score.bias) for score in result.scores}
        assert scores == {"h": pytest.approx((2, 12.5**0.5, 3.5), 1e-4), "u": pytest.approx((2, 1, -1), 1e-4)}
    with pytest.raises(ensign.Error, match="twice"):
        scorer.merge("0.nc")


def test_xarray_brings_its_grid_and_units(truth):
    scorer = ensign.Scorer("truth.nc", regions="global")
    in_kilometres = ((truth.h[1] + 5) / 1000).assign_attrs(units="km")
    scorer.add(in_kilometres.transpose("lon", "lat"), start="2025-12-01T00", lead_hours=24)
    assert scorer.result().scores[0].bias == pytest.approx(5, 1e-4)


def test_members_make_an_ensemble(truth):
    scorer = ensign.Scorer("truth.nc", latitude=truth.lat, longitude=truth.lon, regions="global")
    for member, error in enumerate([1, 3]):
        scorer.add({"h": truth.h.values[1] + error}, start="2025-12-01", lead_hours=24, member=member)
    # The fair CRPS: the mean error, 2, less half the members' distance.
    assert scorer.result().scores[0].crps == pytest.approx(1, 1e-3)
