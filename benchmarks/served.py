"""The API as a user runs it, and how long its routes take."""

import statistics
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import httpx

from benchmarks.bench import Bench, Program


@contextmanager
def served(ours: Program) -> Iterator[httpx.Client]:
    command = ours.command("serve", "--api-port", "0")
    with subprocess.Popen(
        command.arguments, env=command.environment, cwd=ours.home, stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        try:
            with httpx.Client(base_url=server.stdout.readline().split()[-1], trust_env=False, timeout=60) as client:
                client.get("/api/health")
                yield client
        finally:
            server.terminate()


def time_routes(bench: Bench, client: httpx.Client, paths: Mapping[str, str], prefix: str = "") -> None:
    """Reports each route by its label, then the slowest median and the slowest first request."""
    firsts_ms, medians_ms = [], []
    for label, path in paths.items():
        first_ms, *repeats_ms = (_time_ms(client, path) for _ in range(1 + 3 * bench.runs))
        firsts_ms.append(first_ms)
        medians_ms.append(statistics.median(repeats_ms))
        bench.report.line(label, f"{medians_ms[-1]:9.0f} ms, first {first_ms:.0f} ms")
    bench.report.figure(f"{prefix}slowest route", max(medians_ms), "ms")
    bench.report.figure(f"{prefix}slowest first request", max(firsts_ms), "ms")


def _time_ms(client: httpx.Client, path: str) -> float:
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return (time.perf_counter() - started) * 1000
