"""How long the program takes to do nothing: mostly the loading of its libraries."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, job


@job("startup")
def startup(bench: Bench) -> Iterator[Row]:
    (ours,) = bench.measure([bench.ensign, "--version"])
    yield Row("`--version`", ours, note=f"limit 0.05 s, {'met' if ours.seconds < 0.05 else 'MISSED'}")
