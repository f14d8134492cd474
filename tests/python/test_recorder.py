from pathlib import Path

import ensign
import numpy as np
import pytest

LAT, LON = np.arange(-80.0, 90, 20), np.arange(0.0, 360, 15)
# Every value is exact in BF16, so each type and device must give the same sums.
FIELD = np.random.default_rng(1).integers(-100, 100, (3, LAT.size, LON.size)).astype(float)


def recorded(*arguments, grid=None, **options):
    with ensign.Recorder(
        "run.digest", **({"latitude": LAT, "longitude": LON} if grid is None else grid)
    ) as run:
        run.add(*arguments, **options)
    return Path("run.digest").read_bytes()


def test_means_are_those_of_numpy():
    weights = np.cos(np.radians(LAT))[:, None] * np.ones(LON.size)
    fields = [FIELD[0] + np.random.default_rng(seed).normal(size=weights.shape) for seed in range(9)]
    for seed, field in enumerate(fields):
        with ensign.Recorder(f"{seed}.digest", latitude=LAT, longitude=LON) as run:
            run.add("t", field)
    (feature,) = ensign.summarize("*.digest", "reference.nc").json["features"]
    assert feature["mean"] == pytest.approx(np.mean([np.average(field, weights=weights) for field in fields]))


def test_order_in_memory_does_not_matter():
    expected = recorded("t", FIELD)
    assert recorded("t", FIELD + 1) != expected
    assert recorded("t", np.asfortranarray(FIELD)) == expected
    assert recorded("t", FIELD[:, ::-1].copy()[:, ::-1]) == expected
    assert recorded("t", np.repeat(FIELD, 2, axis=2)[..., ::2]) == expected
    assert recorded("t", FIELD.astype(">f8")) == expected
    assert recorded(FIELD[None], channels=["t"]) == expected


def test_masked_cells_are_missing():
    assert recorded("t", np.ma.masked_less(FIELD, 0)) == recorded("t", np.where(FIELD < 0, np.nan, FIELD))


def test_xarray_brings_its_grid_and_units():
    xarray = pytest.importorskip("xarray")
    t = xarray.DataArray(FIELD, {"lev": [1, 2, 3], "lat": LAT, "lon": LON}, attrs={"units": "K"})
    dataset = xarray.Dataset({"t": t.transpose("lon", "lev", "lat")})
    assert recorded(dataset, grid={}) == recorded("t", FIELD, units="K")
    with pytest.raises(ensign.Error, match="its lat is not the grid's"):
        recorded("t", t[:, ::-1])


def converter(library, device):
    module = pytest.importorskip(library)
    if library == "torch":
        if device == "gpu" and not module.cuda.is_available():
            pytest.skip("needs a GPU")
        place = "cuda" if device == "gpu" else "cpu"
        return lambda values, kind: module.tensor(values, dtype=getattr(module, kind), device=place)
    if library == "jax":
        if device == "gpu" and module.default_backend() != "gpu":
            pytest.skip("needs a GPU")
        return lambda values, kind: module.device_put(
            module.numpy.asarray(values, kind), module.devices(device)[0]
        )
    return module.asarray


LIBRARIES = [
    ("numpy", "cpu"),
    ("torch", "cpu"),
    ("jax", "cpu"),
    ("torch", "gpu"),
    ("jax", "gpu"),
    ("cupy", "gpu"),
]


@pytest.mark.parametrize(("library", "device"), LIBRARIES)
@pytest.mark.parametrize("kind", ["float32", "float16", "bfloat16"])
def test_each_library_gives_numpys_checksums(library, device, kind):
    convert = converter(library, device)
    if kind == "bfloat16" and library in ("numpy", "cupy"):
        pytest.skip("has no BF16")

    def model(as_array):
        return lambda seed, amplitude: {
            "t": as_array(np.random.default_rng(seed).integers(-99, 99, FIELD.shape) * 1.0)
        }

    other = model(lambda values: convert(values, kind))
    result = ensign.gate(model(np.asarray), {"other": other}, members=12, latitude=LAT, longitude=LON)
    assert result.builds["other"].finding == "identical"


@pytest.mark.parametrize(("library", "device"), LIBRARIES)
def test_each_library_gets_the_same_perturbation(library, device):
    expected = ensign.perturb(FIELD.astype("float32"), 7, 1e-2)
    change = (expected - FIELD)[FIELD != 0] / FIELD[FIELD != 0]
    assert 0.009 < change.max() < 0.0101 and -0.0101 < change.min() < -0.009
    given = converter(library, device)(FIELD, "float32")
    assert ensign.perturb(given, 7, 1e-2).tolist() == expected.tolist()
    assert given.tolist() == FIELD.tolist()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([FIELD.transpose(0, 2, 1)], "its shape is"),
        ([FIELD, FIELD], "step 0"),
        ([FIELD.astype(complex)], "not an array of numbers"),
        ([], "no field"),
    ],
)
def test_bad_input_leaves_no_file(fields, message):
    recorded("t", FIELD)
    with pytest.raises(ensign.Error, match=message), ensign.Recorder("run.digest", LAT, LON) as run:
        for field in fields:
            run.add("t", field)
    assert list(Path().iterdir()) == []


def test_a_model_that_dies_leaves_no_file():
    with pytest.raises(ZeroDivisionError), ensign.Recorder("run.digest", LAT, LON) as run:
        run.add("t", FIELD)
        raise ZeroDivisionError
    assert list(Path().iterdir()) == []
    with pytest.raises(ensign.Error, match="closed"):
        run.add("t", FIELD)
