"""A search from the command line, and in a store that is already open."""

import json
import statistics
import sys
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.errors import BenchmarkError
from benchmarks.measure import Command, Trial

_QUERY = "test"
# From rare to the commonest word in English.
_STORE_QUERIES = ("race condition", _QUERY, "the")


def run(bench: Bench) -> None:
    bench.ours.run("ingest")
    our_search = bench.ours.command("search", _QUERY, "--no-sync", "--json").run
    if not json.loads(our_search())["results"]:
        raise BenchmarkError(f"The history does not have the word {_QUERY!r}, so a search's time means nothing.")
    bench.compare(Trial("session-analytics search", our_search))
    script = Path(__file__).parent.with_name("timed_searches.py")
    for query in _STORE_QUERIES:
        seconds = json.loads(Command([sys.executable, script, query], bench.ours.environment).run())
        bench.report.figure(f"{query} in the store", statistics.median(seconds) * 1000, "ms")
