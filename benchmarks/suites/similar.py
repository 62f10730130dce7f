"""Neighbours among random embeddings, beside the matrix products alone."""

import json
import sys
from itertools import count
from pathlib import Path

from benchmarks.bench import Bench, Program
from benchmarks.errors import BenchmarkError
from benchmarks.measure import Trial

_SCRIPT = Path(__file__).parent.with_name("random_embeddings.py")
_LARGE_HISTORY_MB = 1800
_TOP_K = 5


def run(bench: Bench) -> None:
    sessions = 50_000 if bench.history.size_mb >= _LARGE_HISTORY_MB else 5_000
    home = bench.scratch / "homes/similar"
    python, ours = Program(Path(sys.executable), home, bench.history), bench.ours.with_history(bench.history, home)
    python.run(_SCRIPT, "store", str(sessions))
    ours.run("ingest")
    rounds = count(1)

    def change_threshold() -> None:
        """Makes the work pending again. Every session keeps a full list of neighbours, which is the slowest case."""
        ours.environment["CCT_SA_SIMILARITY_THRESHOLD"] = str(next(rounds) / 10_000)

    def compare() -> None:
        if json.loads(ours.run("similar", "--json"))["edges"] != sessions * _TOP_K:
            raise BenchmarkError("`similar` did not find every neighbour, so its time means nothing.")

    whole, products = bench.compare(
        Trial(f"similar, {sessions:,} sessions", compare, change_threshold),
        Trial("the matrix products alone", python.command(_SCRIPT, "multiply", str(sessions)).run),
    )
    bench.report.figure("time over the products", whole.seconds / products.seconds, "x")
    bench.report.figure("peak memory", whole.peak_mb, "MB")
