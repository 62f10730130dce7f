"""The first ingest of the whole history, and of a tenth of it."""

from benchmarks.bench import Bench
from benchmarks.measure import Trial

ORDER = 5


def run(bench: Bench) -> None:
    sample = bench.history.sample(10, bench.scratch / "sample")
    on_sample = bench.ours.with_history(sample, bench.scratch / "homes/sample")
    whole, part = bench.compare(
        Trial(f"ingest {bench.history.size_mb:.0f} MB", bench.ours.command("ingest").run, bench.ours.reset),
        Trial(f"ingest {sample.size_mb:.0f} MB", on_sample.command("ingest").run, on_sample.reset),
    )
    # A tenth of the files is only roughly a tenth of the bytes.
    times_larger = bench.history.size_mb / sample.size_mb
    bench.report.figure("time for ten times the history", whole.seconds / part.seconds * 10 / times_larger, "x")
