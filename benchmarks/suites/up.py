"""`up` with default settings: how soon a new turn is stored, and what idling costs."""

import time

import httpx
import psutil

from benchmarks.bench import Bench
from tests.support.up import running_up

_IDLE_SECONDS = 45
_NEW_TURNS = 3


def run(bench: Bench) -> None:
    ours = bench.ours
    # Otherwise the sensor's first run would be counted as idling.
    ours.run("findings")
    ours.run("graph")
    started = time.perf_counter()
    with running_up(ours.home, ours.environment, ours.command().arguments) as up:
        bench.report.figure("start to serving", time.perf_counter() - started, "s")
        processes = [psutil.Process(up.process.pid), *up.descendants()]
        time.sleep(20)
        before = _cpu_seconds(processes)
        time.sleep(_IDLE_SECONDS)
        bench.report.figure("idle share of a core", (_cpu_seconds(processes) - before) / _IDLE_SECONDS * 100, "%")
        bench.report.figure("idle memory", sum(each.memory_info().rss for each in processes) / 1e6, "MB")
        with httpx.Client(base_url=up.api_url, trust_env=False) as client:
            delays = [_seconds_until_stored(bench, client) for _ in range(_NEW_TURNS)]
        bench.report.figure("slowest new turn", max(delays), "s")


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    """With that of their ended children."""
    return sum(sum(each.cpu_times()[:4]) for each in processes)


def _seconds_until_stored(bench: Bench, client: httpx.Client) -> float:
    def requests() -> int:
        return int(client.get("/api/usage").json()["totals"]["requests"])

    before = requests()
    bench.history.grow()
    started = time.perf_counter()
    while requests() == before and time.perf_counter() - started < 300:
        time.sleep(0.5)
    return time.perf_counter() - started
