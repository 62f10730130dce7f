"""The first ingest into an empty store, with redaction and cost."""

from benchmarks.bench import Bench
from benchmarks.measure import Trial

ORDER = 1


def run(bench: Bench) -> None:
    ours, agentsview = bench.compare(
        Trial("session-analytics ingest", bench.ours.command("ingest").run, bench.ours.reset),
        Trial("agentsview sync", bench.agentsview.command("sync").run, bench.agentsview.reset),
    )
    bench.report.figure("speed over agentsview", agentsview.seconds / ours.seconds, "x")
    bench.report.figure("throughput", bench.history.size_mb / ours.seconds, "MB/s")
    bench.report.figure("peak memory", ours.peak_mb, "MB")
