"""Every route of the API over HTTP, on the history and one session of 5,000 turns."""

import json
import statistics
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from benchmarks.api_calls import EXAMPLE_ROOTS, Call, calls_for, samples_from
from benchmarks.bench import Bench
from benchmarks.errors import BenchmarkError
from benchmarks.served import served
from benchmarks.shapes import CLAUDE_FOLDERS
from benchmarks.stand_in_models import stand_in_models

_LONG_SESSION_TURNS = 5000
_PREPARATION = (("ingest",), ("findings",), ("analyze", "--limit", "500"), ("kpis",), ("embed",), ("clusters",))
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
    ours = bench.ours.with_history(bench.history, bench.scratch / "homes/api")
    _write_long_session(ours.home / "long/shop/long.jsonl")
    roots = [ours.home / folder for folder in (*CLAUDE_FOLDERS, "long")]
    with stand_in_models() as variables:
        ours.environment |= (
            variables | EXAMPLE_ROOTS | {"CCT_SA_SOURCE_CLAUDE_CODE": ":".join(map(str, filter(Path.exists, roots)))}
        )
        for arguments in _PREPARATION:
            ours.run(*arguments)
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
        if response.status_code == 500 or (call.subject in _INTERACTIVE and not response.is_success):
            raise BenchmarkError(f"{call.method} {call.path} answered {response.status_code}: {response.text}")
    return _Timing(call, response.status_code, times_ms[0], statistics.median(times_ms[1:]), max(times_ms))


def _write_long_session(file: Path) -> None:
    start = datetime(2026, 3, 1, tzinfo=UTC)
    file.parent.mkdir(parents=True)
    with file.open("w") as lines:
        for number in range(_LONG_SESSION_TURNS):
            for place, (kind, message) in enumerate(_messages_of_turn(number)):
                stamp = (start + timedelta(seconds=20 * number + place)).isoformat()
                record = {"type": kind, "uuid": f"{number}-{place}", "sessionId": file.stem, "timestamp": stamp}
                print(json.dumps(record | {"cwd": "/home/dev/shop", "message": message}), file=lines)


def _messages_of_turn(number: int) -> list[tuple[str, dict[str, object]]]:
    if number % 20 == 0:
        return [("user", {"role": "user", "content": f"Read part {number} and test it."})]
    call = {"type": "tool_use", "id": f"toolu_{number}", "name": "Read", "input": {"file_path": f"/{number % 90}.py"}}
    response: dict[str, object] = {
        "id": f"msg_{number:024}",
        "role": "assistant",
        "model": "claude-opus-4-6",
        "content": [{"type": "text", "text": "Reading the next file. " * 10}, call],
        "usage": {"input_tokens": 10, "cache_read_input_tokens": 30 * number, "output_tokens": 100},
    }
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": "ok", "is_error": number % 23 == 0}
    return [("assistant", response), ("user", {"role": "user", "content": [result]})]
