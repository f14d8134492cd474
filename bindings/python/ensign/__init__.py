"""Tells whether a changed build of a weather or climate model is the same model, and forecasts as well."""

from ._core import Error
from ._gate import Build, gate
from ._jobs import (
    bisect,
    calibrate,
    climatology,
    compare,
    init,
    inspect,
    perturb_file,
    probe,
    project,
    reference,
    score,
    scorecard,
    summarize,
    test,
    verify,
)
from ._recorder import Recorder, perturb
from ._results import (
    BisectResult,
    BuildResult,
    Location,
    Result,
    Score,
    ScoreResult,
    TestResult,
    VerifyResult,
)
from ._scorer import Scorer

__all__ = [
    "BisectResult",
    "Build",
    "BuildResult",
    "Error",
    "Location",
    "Recorder",
    "Result",
    "Score",
    "ScoreResult",
    "Scorer",
    "TestResult",
    "VerifyResult",
    "bisect",
    "calibrate",
    "climatology",
    "compare",
    "gate",
    "init",
    "inspect",
    "perturb",
    "perturb_file",
    "probe",
    "project",
    "reference",
    "score",
    "scorecard",
    "summarize",
    "test",
    "verify",
]
