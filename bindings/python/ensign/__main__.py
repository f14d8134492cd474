from ._programs import run_ensign

run_ensign()
