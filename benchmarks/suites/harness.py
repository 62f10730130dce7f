"""Correlating 10,000 attempts, calibrating on 2,000 tasks, and the routes over those and 2,000 ledgers."""

import json
import random
import shutil
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.measure import Trial
from benchmarks.served import served, time_routes
from tests.support.evidence import EvidenceBuilder, Task, registry, switch
from tests.support.harness import EXAMPLES, write_attempt, write_json

_ATTEMPTS = 10_000
_SETS = 4
_TASKS = 2000
_LEDGERS = 2000
_EVENTS = 100


def run(bench: Bench) -> None:
    ours = bench.ours.with_history(bench.history, bench.scratch / "homes/harness")
    inputs, report = ours.home / "inputs", ours.home / "calibration"
    ours.environment |= {
        "CCT_SA_BENCHMARK_RUNS_ROOT": str(inputs / "runs"),
        "CCT_SA_AUTO_BUILD_ROOT": str(inputs),
        "CCT_SA_ROUTING_EVIDENCE_ROOTS": str(inputs / "evidence"),
        "CCT_SA_CALIBRATION_POLICY_SOURCE": str(inputs / "routing.toml"),
        "CCT_SA_CALIBRATION_ROOT": str(report),
    }
    keys = [row["key"] for row in json.loads(ours.run("usage", "--by", "session", "--json"))["rows"]]
    for number in range(_ATTEMPTS):
        write_attempt(inputs / f"runs/{number // 500}/{number // 5}/{number}", keys[number % len(keys)].split(":")[1])
    set_id = _write_evidence(inputs)
    _write_ledgers(inputs / "auto-build")
    data, ingested = ours.home / ".cct", ours.home / "ingested"
    shutil.copytree(data, ingested)

    def forget_results() -> None:
        shutil.rmtree(report, ignore_errors=True)
        shutil.rmtree(data)
        shutil.copytree(ingested, data)

    calibrate, correlate = bench.compare(
        Trial("session-analytics calibrate", ours.command("calibrate").run, forget_results),
        Trial("session-analytics correlate", ours.command("correlate").run, forget_results),
    )
    bench.report.figure("correlate", correlate.seconds, "s")
    bench.report.figure("calibrate", calibrate.seconds, "s")
    ours.run("calibrate")
    of_set = ("", "/recommendations", "/knn", "/artifact/routing_runs", "/evidence-file?ref=logs/task-0-0.txt")
    routes = ["routing/evidence", *(f"routing/evidence/ID{tail}" for tail in of_set)]
    routes += ["routing/calibration", "routing/calibration/evaluation", "runs", "runs/run-7"]
    routes += ["dashboard/benchmark", "predict/outcome"]
    with served(ours) as client:
        paths = {
            route.removeprefix("routing/").partition("?")[0]: f"/api/{route.replace('ID', set_id)}" for route in routes
        }
        time_routes(bench, client, paths)
    ours.reset()


def _write_evidence(folder: Path) -> str:
    """Each task has three trials, and each trial a log. Returns the id of the first set."""
    chance = random.Random(1)
    tasks = [
        chance.choice((Task, switch))(
            f"task-{number}",
            task_class=chance.choice(("one_file", "multi_file_feature", "refactor", "integration")),
            route_class=chance.choice(("primary_only", "tier1_only", "tier2_fallback")),
            file_scope=chance.randrange(60),
        )
        for number in range(_TASKS)
    ]
    (folder / "routing.toml").write_text(registry())
    ids = [EvidenceBuilder(tasks[n::_SETS], f"r{n}").write(folder / f"evidence/{n}") for n in range(_SETS)]
    return str(ids[0])


def _write_ledgers(folder: Path) -> None:
    example = EXAMPLES / "ledgers/auto-build/order-search"
    state = json.loads((example / "state.json").read_text())
    events = (example / "events.jsonl").read_text()
    for number in range(_LEDGERS):
        ledger = shutil.copytree(example, folder / str(number))
        write_json(ledger / "state.json", state | {"attempt_id": f"run-{number}"})
        (ledger / "events.jsonl").write_text(events.splitlines(keepends=True)[0] * _EVENTS + events)
