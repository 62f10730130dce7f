"""A cost report when nothing is new."""

import json

from benchmarks.bench import Bench
from benchmarks.measure import Trial

ORDER = 2


def run(bench: Bench) -> None:
    bench.catch_up()
    ours, ccusage, agentsview = bench.compare(
        Trial("session-analytics usage", bench.our_usage),
        Trial("ccusage daily", bench.ccusage_usage),
        Trial("agentsview sync and usage", bench.agentsview_usage),
    )
    bench.report.figure("speed over ccusage", ccusage.seconds / ours.seconds, "x")
    bench.report.figure("speed over agentsview", agentsview.seconds / ours.seconds, "x")
    # The ratios mean something only if all three read the same history.
    for name, printed, key in (
        ("session-analytics", bench.our_usage(), "output_tokens"),
        ("ccusage", bench.ccusage_usage(), "outputTokens"),
        ("agentsview", bench.agentsview_usage(), "outputTokens"),
    ):
        bench.report.line(f"output tokens by {name}", f"{json.loads(printed)['totals'][key]:9,}")
