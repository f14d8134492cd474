import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import ensign
import numpy as np
import pytest

PROJECT = Path(__file__).resolve().parents[2]
GRID = {"latitude": np.arange(-85.0, 90, 10), "longitude": np.arange(0.0, 360, 10)}


def model(dtype="float64", fault=0.0):
    def run(seed, amplitude):
        t = ensign.perturb(np.full((18, 36), 280.0), seed, amplitude).astype(dtype)
        t[12, 9] += fault
        return {"t": t}

    return run


def test_the_guide_runs():
    pytest.importorskip("xarray")
    blocks = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text("utf-8"), re.S)
    assert len(blocks) == 3
    exec("\n".join(blocks), {})


def test_the_gate_places_a_fault_and_keeps_its_reference():
    options = {"trusted": ["fp32"], "file": "reference.nc", **GRID}
    with pytest.raises(ensign.Error, match="reference.nc"):
        ensign.gate(model(), {"fp32": model("float32")}, frozen=True, **options)
    assert ensign.gate(model(), {"fp32": model("float32")}, **options)
    result = ensign.gate(model(fault=0.05), {"fp32": model("float32", 0.05)}, frozen=True, **options)
    assert not result and "<iframe" in result._repr_html_()
    for build in result.builds.values():
        assert (build.location.latitude, build.location.longitude) == pytest.approx((35, 90), abs=8)


@pytest.mark.parametrize("problem", [ZeroDivisionError, KeyboardInterrupt])
def test_a_models_exception_ends_the_gate(problem):
    def broken(seed, amplitude):
        raise problem

    with pytest.raises(problem):
        ensign.gate(model(), {"broken": broken}, **GRID)


def test_a_model_that_ignores_its_seed_is_refused():
    with pytest.raises(ensign.Error, match="identical"):
        ensign.gate(lambda seed, amplitude: model()(1, amplitude), {"fp32": model("float32")}, **GRID)


def test_the_template_runs_both_ways():
    ensign.init("own", template="python")
    subprocess.run([sys.executable, "own/model.py"], check=True)
    builds = ensign.verify("own/ensign.toml").builds
    assert {name: (build.verdict, build.finding) for name, build in builds.items()} == {
        "fp64": ("pass", "identical"),
        "fp32": ("pass", "consistent"),
        "bug": ("pass", "inconsistent"),
    }


def test_the_jobs_pass_their_arguments_on():
    for seed in range(1, 21):
        flags = f"--truncation 10 --seed {seed} --amplitude 1e-4 --output-every 3 --out {seed:02}.nc"
        subprocess.run(["ensign-swm", *flags.split()], check=True, capture_output=True)
    runs = sorted(Path().glob("*.nc"))
    assert ensign.summarize(runs[:15], "-r.nc", variables=["h", "u"]).json["coverage"]["variables"] == 2
    assert ensign.test("-r.nc", runs[15:], alpha=0.01).json["alpha"] == 0.01
    assert ensign.calibrate("-r.nc", draws=20).json["references"][0]["members"] == 15
    assert ensign.compare(runs[:14], runs[14:], variables="h").json["command"] == "compare"
    assert ensign.inspect(runs[0]).json["command"] == "inspect"
    assert (
        ensign.perturb_file(runs[0], "p.nc", variables="h", seed=1, amplitude=0.1) and Path("p.nc").exists()
    )
    assert ensign.climatology(runs[0], "c.nc") and Path("c.nc").exists()
    assert ensign.score(runs[1], runs[0], variables="h").scores[0].rmse > 0
    with pytest.raises(ensign.Error, match="absent.nc"):
        ensign.test("absent.nc", runs)
    with pytest.raises(ensign.Error, match="--alhpa"):
        ensign.test("-r.nc", runs, alhpa=0.01)


def test_ctrl_c_stops_a_job_and_its_members():
    Path("ensign.toml").write_text(
        "[reference]\namplitude = 1e-4\n[builds.slow]\noutput = 'out.nc'\njobs = 1\n"
        "command = ['sh', '-c', 'echo $$ >$0/p; mv $0/p $0/pid; exec sleep 300', '{config_dir}', '{seed}']\n"
    )
    script = (
        "import signal, ensign; signal.signal(signal.SIGINT, signal.default_int_handler); ensign.verify()"
    )
    job = subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True)
    while not Path("pid").exists() and job.poll() is None:
        time.sleep(0.05)
    job.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in job.communicate()[1]
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_the_pytorch_example_runs():
    # Debian's torch is a tenth the size of PyPI's, and serves the system's interpreter.
    for python in filter(os.path.exists, (sys.executable, "/usr/bin/python3")):
        if subprocess.run([python, "-c", "import ensign, torch, scipy"], capture_output=True).returncode == 0:
            script = PROJECT / "examples/pytorch/autocast.py"
            ran = subprocess.run([python, "-B", script], capture_output=True, text=True)
            assert ran.returncode == 0, ran.stdout + ran.stderr
            assert "The bug is at Location" in ran.stdout
            return
    pytest.skip("needs torch and SciPy")
