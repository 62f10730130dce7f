"""Printing the help."""

from benchmarks.bench import Bench
from benchmarks.measure import Trial

ORDER = 4


def run(bench: Bench) -> None:
    ours, _, _ = bench.compare(
        Trial("session-analytics --help", bench.ours.command("--help").run),
        Trial("ccusage --help", bench.ccusage.command("--help").run),
        Trial("agentsview --help", bench.agentsview.command("--help").run),
    )
    bench.report.figure("time", ours.seconds, "s")
