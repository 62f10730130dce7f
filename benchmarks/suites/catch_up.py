"""A cost report after one session grew."""

import json
import sys
from pathlib import Path

from benchmarks.bench import Bench, Program
from benchmarks.errors import BenchmarkError
from benchmarks.measure import Trial

ORDER = 3


def run(bench: Bench) -> None:
    bench.catch_up()
    requests_before = _requests(bench.our_usage())
    reports: list[str] = []
    ours, ccusage, agentsview, dagster = bench.compare(
        Trial("session-analytics usage", lambda: reports.append(bench.our_usage()), bench.history.grow),
        Trial("ccusage daily", bench.ccusage_usage),
        Trial("agentsview sync and usage", bench.agentsview_usage),
        _empty_dagster_run(bench),
    )
    if [_requests(report) - requests_before for report in reports] != list(range(1, len(reports) + 1)):
        raise BenchmarkError("`usage` did not count each new request once, so its time means nothing.")
    bench.report.figure("time over Dagster's fixed cost", ours.seconds - dagster.seconds, "s")
    bench.report.figure("speed over ccusage", ccusage.seconds / ours.seconds, "x")
    bench.report.figure("speed over agentsview", agentsview.seconds / ours.seconds, "x")


def _requests(report: str) -> int:
    return int(json.loads(report)["totals"]["requests"])


def _empty_dagster_run(bench: Bench) -> Trial:
    python = Program(Path(sys.executable), bench.scratch / "dagster", bench.history)
    python.environment["DAGSTER_HOME"] = str(python.home)
    (python.home / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
    return Trial("an empty Dagster run", python.command(Path(__file__).parent.with_name("empty_dagster_run.py")).run)
