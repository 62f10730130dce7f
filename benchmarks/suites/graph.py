"""Building the graph, and asking it the catalogue's heaviest question."""

from benchmarks.bench import Bench
from benchmarks.measure import Trial


def run(bench: Bench) -> None:
    bench.ours.run("graph")
    build, query = bench.compare(
        Trial("graph --rebuild", bench.ours.command("graph", "--rebuild").run),
        Trial("graph query tools-before-errors", bench.ours.command("graph", "query", "tools-before-errors").run),
    )
    bench.report.figure("build time", build.seconds, "s")
    bench.report.figure("peak memory", build.peak_mb, "MB")
    bench.report.figure("query time", query.seconds, "s")
