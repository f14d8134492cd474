"""What Slurm's commands are given, as stand-ins for them see it."""

import os
from pathlib import Path

from campaigns import run

STAND_INS = {
    "scontrol": "echo 'MaxArraySize            = 2'",
    "sbatch": """for word
do case $word in --array=*) last=${word#*=0-};; --chdir=*) cd "${word#*=}";; esac; done
echo "sbatch $last ${SLURM_NTASKS:-none}" >>"$LOG"
for task in $(seq 0 "$last"); do SLURM_ARRAY_TASK_ID=$task sh array.sh; done""",
    "squeue": 'echo "squeue $SLURM_CLUSTERS" >>"$LOG"',
    "scancel": "",
}
CONFIG = """[reference]
build = "cpu"
members = 5
amplitude = 1e-6
[builds.cpu]
command = ["ensign-swm", "--truncation=10", "--hours", "6", "--seed", "{seed}", "--amplitude", "{amplitude}"]
output = "out.nc"
launcher = "slurm"
slurm = { options = ["--clusters=far"] }
"""


def test_arrays_fit_the_site_and_the_outer_job_stays_out(monkeypatch):
    for name, script in STAND_INS.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)
    Path("ensign.toml").write_text(CONFIG)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    for name, value in {"LOG": Path.cwd() / "log", "SLURM_JOB_ID": 7, "SLURM_NTASKS": 64}.items():
        monkeypatch.setenv(name, str(value))
    run("reference")
    lines = Path("log").read_text().splitlines()
    assert [line for line in lines if "sbatch" in line] == ["sbatch 1 none", "sbatch 1 none", "sbatch 0 none"]
    assert {line for line in lines if "squeue" in line} == {"squeue far"}
