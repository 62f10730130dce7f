"""The process report for a terminal."""

from collections.abc import Sequence
from datetime import tzinfo

from session_analytics_dagster.cli.tables import bar, cell, console, counted, dollars, duration, local_time, new_table
from session_analytics_dagster.queries.process_cases import CaseList
from session_analytics_dagster.queries.process_report import ProcessOverview


def print_overview(overview: ProcessOverview, limit: int) -> None:
    flow = overview.map
    activities = new_table(["Activity"], ["Steps", "Requests", "Time", "Cost"])
    activities.add_column()
    for node in flow.nodes:
        figures = (f"{node.count:,}", f"{node.requests:,}", duration(node.duration_seconds), dollars(node.cost_usd))
        activities.add_row(node.activity, *figures, bar(node.cost_usd, flow.nodes[0].cost_usd, 20))
    edges = new_table(["Commonest moves"], ["Times", "Time", "Cost"])
    for edge in flow.edges[:limit]:
        spent = (duration(edge.duration_seconds), dollars(edge.cost_usd))
        edges.add_row(_arrows([edge.source, edge.target]), f"{edge.count:,}", *spent)
    variants = new_table(["Commonest paths"], ["Cases", "Share", "Cost"])
    for variant in overview.variants.variants:
        variants.add_row(
            _arrows(variant.activities), f"{variant.cases:,}", f"{variant.share:.1%}", dollars(variant.cost_usd)
        )
    loops = new_table(["Rework after a failed check"], ["Rounds", "Cases", "Time", "Cost"])
    for loop in overview.loops[:limit]:
        counts = (f"{loop.rounds:,}", f"{loop.cases:,}")
        loops.add_row(_arrows(loop.activities), *counts, duration(loop.duration_seconds), dollars(loop.cost_usd))
    rules = new_table(["Rule", "Name"], ["Cases", "Broken", "Kept"])
    for rule in overview.conformance:
        kept = "-" if rule.rate is None else f"{rule.rate:.0%}"
        rules.add_row(cell(rule.title), cell(rule.rule), f"{rule.cases:,}", f"{rule.violations:,}", kept)
    screen = console()
    for table in (activities, edges, variants, loops, rules):
        if table.row_count:
            screen.print(table, "")
    screen.print(
        f"Covers {counted(flow.cases, 'case')}, one per human request, which took "
        f"{counted(overview.variants.total, 'path')} and cost {dollars(flow.cost_usd)}.",
        "List cases with --violating NAME, --loop test,edit,test, --through edit,commit or --variant explore,respond.",
        style="dim",
        sep="\n",
    )


def print_cases(listed: CaseList, zone: tzinfo | None) -> None:
    table = new_table(["Request", "Started"], ["Session", "Turn", "Steps", "Time", "Cost"])
    for case in listed.cases:
        table.add_row(
            cell(case.prompt, 60),
            local_time(case.started_at, zone),
            *map(str, (case.session_id, case.evidence_num, len(case.activities))),
            duration(case.duration_seconds),
            dollars(case.cost_usd),
        )
    screen = console()
    if listed.cases:
        screen.print(table, "")
    screen.print(f"{len(listed.cases):,} of {counted(listed.total, 'case')}, costliest first.", style="dim")


def _arrows(activities: Sequence[str]) -> str:
    return " → ".join(activities)
