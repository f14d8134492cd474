"""Trains a small network on the example model's output, and asks whether BF16 autocast changes it.

Usage: python autocast.py [DIRECTORY]. It takes some seconds, on a GPU if there is one. See docs/python.md.
"""

import copy
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import ensign
import numpy as np
import torch
from scipy.io import netcdf_file

CHANNELS = ["h", "u", "v"]
START, STEP_HOURS, TRAINING_STEPS = datetime(2025, 12, 1), 3, 80
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

directory = Path(sys.argv[1] if len(sys.argv) > 1 else "autocast")
directory.mkdir(parents=True, exist_ok=True)
truth = directory / "truth.nc"
options = f"--truncation 10 --start {START:%Y-%m-%d} --hours 1080 --output-every {STEP_HOURS}"
subprocess.run(["ensign-swm", *options.split(), "--out", truth], check=True)
with netcdf_file(truth, mmap=False) as file:
    latitude, longitude = (file.variables[name][:].astype(float) for name in ("lat", "lon"))
    fields = np.stack([file.variables[name][:] for name in CHANNELS], axis=1).astype(np.float32)
states = torch.tensor(fields, device=DEVICE)  # time, channel, latitude, longitude
mean, scale = states.mean((0, 2, 3), keepdim=True), states.std((0, 2, 3), keepdim=True)


class Network(torch.nn.Module):
    """Predicts the change in one step, and adds it to the state in full precision."""

    def __init__(self) -> None:
        super().__init__()
        self.first = torch.nn.Conv2d(3, 16, 3, padding=(1, 0))
        self.last = torch.nn.Conv2d(16, 3, 1)
        self.seam = "circular"  # the globe has no edge at longitude 0

    def forward(self, state: torch.Tensor) -> torch.Tensor:
        padded = torch.nn.functional.pad((state - mean) / scale, (1, 1, 0, 0), mode=self.seam)
        return state + 0.1 * scale * self.last(torch.tanh(self.first(padded))).to(state.dtype)


torch.manual_seed(1)
torch.backends.cudnn.allow_tf32 = False  # or "fp32" would not be
torch.backends.cudnn.deterministic = True
network = Network().to(DEVICE)
optimiser = torch.optim.Adam(network.parameters(), 1e-2)
for _ in range(150):
    times = torch.randint(TRAINING_STEPS, (8,))
    optimiser.zero_grad()
    ((network(states[times]) - states[times + 1]) / scale).square().mean().backward()
    optimiser.step()
network.requires_grad_(False)


def forecast(model: Network, state: torch.Tensor, steps: int, bf16: bool = False) -> Iterator[torch.Tensor]:
    for _ in range(steps):
        with torch.autocast(DEVICE, torch.bfloat16, enabled=bf16):
            state = model(state.to(model.last.weight.dtype))
        yield state


def member(model: Network, bf16: bool = False) -> Callable[[int, float], Iterator[dict[str, torch.Tensor]]]:
    def run(seed: int, amplitude: float) -> Iterator[dict[str, torch.Tensor]]:
        for state in forecast(model, ensign.perturb(states[-1:], seed, amplitude), 3, bf16):
            yield dict(zip(CHANNELS, state[0], strict=True))

    return run


retuned, bugged = copy.deepcopy(network), copy.deepcopy(network)
retuned.last.weight *= 1.05
bugged.seam = "replicate"
gate = ensign.gate(
    member(network),
    {
        "fp64": member(copy.deepcopy(network).double()),
        "bf16": ensign.Build(member(network, bf16=True), precision="bf16", yardstick="retuned"),
        "retuned": member(retuned),
        "seam-bug": ensign.Build(member(bugged), expect="fail"),
    },
    trusted=["fp64"],
    latitude=latitude,
    longitude=longitude,
)
print(gate.summary)
print("The bug is at", gate.builds["seam-bug"].location)
(directory / "gate.html").write_text(gate.html, "utf-8")

for name in ("fp32", "bf16"):
    scorer = ensign.Scorer(truth, latitude=latitude, longitude=longitude)
    for first in range(TRAINING_STEPS, len(states) - 8, 8):
        state = list(forecast(network, states[first : first + 1], 8, name == "bf16"))[-1]
        start = START + timedelta(hours=first * STEP_HOURS)
        scorer.add(state, channels=CHANNELS, start=start, lead_hours=8 * STEP_HOURS)
    scorer.save(directory / f"{name}.nc")
card = ensign.scorecard(directory / "fp32.nc", directory / "bf16.nc", html=directory / "scorecard.html")
print(card.summary)
sys.exit(0 if gate and card else 1)
