"""A stand-in for your model, with the two ways to gate it. It needs NumPy and ensign's Python package.

python model.py   gates it in this one process, and writes no output files
ensign verify     gates it as ensign.toml says, with a process for each run
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial

import ensign
import numpy as np

LATITUDE, LONGITUDE = np.arange(-87.5, 90, 5), np.arange(0.0, 360, 5)


def forecast(
    seed: int, amplitude: float, dtype: str = "float64", bug: bool = False
) -> Iterator[dict[str, np.ndarray]]:
    """Put your model here. It may yield NumPy, torch, JAX or CuPy arrays, with any levels first."""
    north, east = np.radians(LATITUDE)[:, None], np.radians(LONGITUDE)
    t = 250 + 40 * np.cos(north) + 5 * np.sin(3 * east)
    t = ensign.perturb(t, seed, amplitude).astype(dtype)
    for _ in range(4):
        west = np.roll(t, 1, axis=1)
        if bug:
            west[:, 0] = t[:, 0]  # forgets that the globe has no edge
        t = t + 0.2 * (west - t) - 0.001 * (t - 260)
        yield {"t": t}


def gate() -> int:
    result = ensign.gate(
        forecast,
        {
            "fp32": partial(forecast, dtype="float32"),
            "bug": ensign.Build(partial(forecast, dtype="float32", bug=True), expect="fail"),
        },
        trusted=["fp32"],
        latitude=LATITUDE,
        longitude=LONGITUDE,
    )
    print(result.summary)
    return 0 if result else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, help="record the one run with this seed, in run.digest")
    parser.add_argument("--amplitude", type=float, default=0.0)
    parser.add_argument("--dtype", default="float64")
    parser.add_argument("--bug", action="store_true")
    options = parser.parse_args()
    if options.seed is None:
        return gate()
    with ensign.Recorder("run.digest", latitude=LATITUDE, longitude=LONGITUDE) as recorder:
        for step, fields in enumerate(forecast(**vars(options)), 1):
            recorder.add(fields, step=step)
    return 0


if __name__ == "__main__":
    sys.exit(main())
