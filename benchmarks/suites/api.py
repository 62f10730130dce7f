"""Every route of the API over HTTP, on the history and one session of 5,000 turns."""

import statistics
import time
from dataclasses import dataclass

import httpx

from benchmarks.api_calls import Call, calls_for, samples_from
from benchmarks.bench import Bench
from benchmarks.errors import BenchmarkError
from benchmarks.full_store import full_store
from benchmarks.served import served

# The subjects that the targets are for.
_INTERACTIVE = {"dashboard", "usage", "sessions", "search", "findings", "process"}
_REPEATS_PER_RUN = 3


@dataclass(frozen=True)
class _Timing:
    call: Call
    status: int
    first_ms: float
    median_ms: float
    worst_ms: float


def run(bench: Bench) -> None:
    with full_store(bench) as ours:
        with served(ours) as client:
            samples = samples_from(lambda path: client.get(path).json())
            calls = list(calls_for(client.get("/api/openapi.json").json(), samples))
        # A new server, so that each first request is one.
        with served(ours) as client:
            timings = [_time(client, call, bench.runs * _REPEATS_PER_RUN) for call in calls]
    for each in timings:
        times = f"first {each.first_ms:5.0f}  median {each.median_ms:5.0f}  worst {each.worst_ms:5.0f} ms"
        bench.report.line(f"{times}  ", f"{each.status} {each.call.method} {each.call.route}")
    interactive = [each for each in timings if each.call.subject in _INTERACTIVE]
    bench.report.figure("slowest median", max(each.median_ms for each in interactive), "ms")
    bench.report.figure("slowest request", max(each.worst_ms for each in interactive), "ms")


def _time(client: httpx.Client, call: Call, repeats: int) -> _Timing:
    times_ms = []
    for _ in range(1 + repeats):
        started = time.perf_counter()
        response = call.send(client)
        times_ms.append((time.perf_counter() - started) * 1000)
        must_succeed = call.subject in _INTERACTIVE and not call.names_nothing
        if response.status_code == 500 or (must_succeed and not response.is_success):
            raise BenchmarkError(f"{call.method} {call.path} answered {response.status_code}: {response.text}")
    return _Timing(call, response.status_code, times_ms[0], statistics.median(times_ms[1:]), max(times_ms))
