"""A judge backfill on one Celery worker and on two, against a scripted server that takes 200 ms to answer."""

import time
from contextlib import ExitStack

from benchmarks.bench import Bench
from benchmarks.errors import BenchmarkError
from tests.support.claude import ClaudeSession
from tests.support.judge_server import JudgeServer, judged_turn
from tests.support.postgres import PostgresServer
from tests.support.redis import RedisServer
from tests.support.up import running_up
from tests.support.workers import running_worker, wait_until_ready

_LATENCY_SECONDS = 0.2
_MONTHS = [f"2025-{month:02}-01" for month in range(1, 9)]
_PROMPTS = {month: [f"Do step {step} of {month}." for step in range(125)] for month in _MONTHS}


def run(bench: Bench) -> None:
    folder = bench.scratch / "homes/celery"
    command = bench.ours.command().arguments
    for month, prompts in _PROMPTS.items():
        session = ClaudeSession(folder, start=f"{month}T09:00:00Z")
        for prompt in prompts:
            session.prompt(prompt)
        session.save()
    expected = sorted(prompt for prompts in _PROMPTS.values() for prompt in prompts)
    with ExitStack() as stack:
        database = stack.enter_context(PostgresServer()).create_database()
        judge = stack.enter_context(JudgeServer(_LATENCY_SECONDS))
        environment = {
            **bench.ours.environment,
            **judge.environment,
            **dict.fromkeys(("CCT_SA_DB", "CCT_SA_DAGSTER_DB"), database),
            "CCT_SA_BROKER": stack.enter_context(RedisServer()).url,
            "CCT_SA_ALL_INSTALLATIONS": "true",
            "HOME": str(folder),
        }
        up = stack.enter_context(running_up(folder, environment, command))
        seconds = []
        for label in ("one worker", "two workers"):
            wait_until_ready(stack.enter_context(running_worker(folder / label, environment, command)))
            judge.requests.clear()
            started = time.perf_counter()
            status = up.backfill(["judge"], _MONTHS)
            seconds.append(time.perf_counter() - started)
            if (
                status != "COMPLETED_SUCCESS"
                or sorted(judged_turn(each)["text"] for each in judge.requests) != expected
            ):
                raise BenchmarkError("The backfill did not judge each turn once, so its time means nothing.")
            bench.report.line(label, f"{seconds[-1]:9.3f} s")
    bench.report.figure("two workers, times as fast as one", seconds[0] / seconds[1], "x")
