"""Each command that needs no model and no harness, with nothing new to read."""

from benchmarks.bench import Bench
from benchmarks.measure import Trial

_COMMANDS = (
    *("list", "doctor", "ingest", "cost", "redact", "archive", "kpis", "graph", "findings", "process"),
    *("usage", "usage --by activity", "sessions", "sessions 1", "search test", "team status", "runs list"),
    *("export --table sessions", "export --table all --format parquet --out exported"),
)


def run(bench: Bench) -> None:
    bench.compare(*(Trial(line[:38], bench.ours.command(*line.split()).run) for line in _COMMANDS))
