"""The judge against a scripted server that takes 50 ms to answer."""

import json

from benchmarks.bench import Bench
from benchmarks.errors import BenchmarkError
from tests.support.judge_server import JudgeServer

_LATENCY_SECONDS = 0.05
_TURNS_PER_WORKER = 100


def run(bench: Bench) -> None:
    bench.ours.run("ingest")
    with JudgeServer(_LATENCY_SECONDS) as server:
        bench.ours.environment.update(server.environment)
        for backend, workers in (("ollama", 2), ("ollama", 8), ("openai", 8)):
            server.requests.clear()
            command = bench.ours.command(
                *("analyze", "--redo", "--json", "--judge", f"{backend}:tiny"),
                *("--workers", str(workers), "--limit", str(workers * _TURNS_PER_WORKER)),
            )
            report = json.loads(command.run())
            if report["turns_labelled"] != len(server.requests):
                raise BenchmarkError("`analyze` did not store one label for each call, so its time means nothing.")
            share = report["turns_labelled"] / report["seconds"] / (workers / _LATENCY_SECONDS)
            bench.report.figure(f"{backend}, {workers} workers, of ideal rate", 100 * share, "%")
    for name in server.environment:
        del bench.ours.environment[name]
