"""Process mining and findings: the two stages, the commands, and each query in a store that is already open."""

import json
import statistics
import sys
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.errors import BenchmarkError
from benchmarks.measure import Command, Trial

_SCRIPT = Path(__file__).parent.with_name("timed_mining.py")


def run(bench: Bench) -> None:
    def timed(what: str) -> dict[str, float]:
        return dict(json.loads(Command([sys.executable, _SCRIPT, what], bench.ours.environment).run()))

    bench.ours.run("ingest")
    bench.report.figure("CPU from nothing", sum(timed("all").values()), "s")
    after_one = statistics.median(sum(timed("one").values()) for _ in range(bench.runs))
    bench.report.figure("CPU after one session", after_one, "s")
    if not json.loads(bench.ours.run("process", "--json"))["map"]["cases"]:
        raise BenchmarkError("The history has no cases, so these times mean nothing.")
    bench.compare(
        *(Trial(f"session-analytics {name}", bench.ours.command(name).run) for name in ("findings", "process"))
    )
    queries = timed("queries")
    for name, seconds in queries.items():
        bench.report.line(name, f"{seconds * 1000:9.2f} ms")
    bench.report.figure("CPU of the slowest query", max(queries.values()) * 1000, "ms")
