"""What the jobs return. The attributes mean what the JSON fields of the same names do."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from ._core import Error

Json = dict[str, Any]
Record = TypeVar("Record", "Location", "Score")


@dataclass(frozen=True)
class Location:
    """Where a failure first shows. A part is None where the fault spans that axis."""

    variable: str
    time: str | None
    level: float | None
    latitude: float | None
    longitude: float | None

    def __getitem__(self, name: str) -> str | float | None:
        value: str | float | None = vars(self)[name]
        return value


@dataclass(frozen=True)
class Score:
    variable: str
    level: float | None
    lead_hours: float
    region: str
    starts: int
    rmse: float | None
    bias: float | None
    mae: float | None
    acc: float | None
    crps: float | None


def record(kind: type[Record], values: Json) -> Record:
    known: Json = {own.name: values.get(own.name) for own in fields(kind)}
    return kind(**known)


@dataclass(frozen=True)
class Result:
    """`json` is the whole report, and `html` its page, which a notebook shows."""

    verdict: Literal["pass", "fail"]
    summary: str
    json: Json = field(repr=False)
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        import html

        # In a frame, so that the page's style leaves the notebook's alone.
        return f'<iframe srcdoc="{html.escape(self.html)}" style="width:100%;height:40em;border:0"></iframe>'

    def __bool__(self) -> bool:
        """So that `assert ensign.test(...)` fails when the test does."""
        return self.verdict == "pass"


class Judged:
    json: Json

    @property
    def finding(self) -> Literal["identical", "consistent", "within-yardstick", "inconsistent"] | None:
        return self.json.get("finding")

    @property
    def p_value(self) -> float | None:
        """The PCA test's, even where the twin test decided."""
        return self.json.get("p_value")

    @property
    def location(self) -> Location | None:
        return record(Location, self.json["location"]) if self.json.get("location") else None


class TestResult(Result, Judged):
    __test__ = False  # for pytest, which goes by the name


@dataclass(frozen=True)
class BuildResult(Judged):
    name: str
    verdict: Literal["pass", "fail", "error", "skipped"]
    reason: str
    json: Json = field(repr=False)


class VerifyResult(Result):
    @property
    def builds(self) -> dict[str, BuildResult]:
        return {
            build["name"]: BuildResult(build["name"], build["verdict"], build["reason"], build)
            for build in self.json["builds"]
        }


class BisectResult(Result, Judged):
    @property
    def commit(self) -> str:
        return str(self.json["commit"])


class ScoreResult(Result):
    @property
    def scores(self) -> list[Score]:
        return [record(Score, score) for score in self.json["scores"]]


Kind = TypeVar("Kind", bound=Result)


def result_of(kind: type[Kind], report: str, page: str) -> Kind:
    """A job that could not judge raises Error, with its report in the attribute `json`."""
    parsed = json.loads(report)
    if parsed.get("verdict") == "error":
        error = Error(parsed.get("message") or parsed["summary"])
        vars(error)["json"] = parsed
        raise error
    return kind(parsed.get("verdict") or "pass", parsed["summary"], parsed, page)
