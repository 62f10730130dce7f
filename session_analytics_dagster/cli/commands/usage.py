"""The `usage` report."""

from typing import Annotated

import typer

from session_analytics_dagster.cli.options import (
    AsJson,
    Copilots,
    Db,
    Developer,
    NoSync,
    Project,
    Since,
    Timezone,
    Until,
)
from session_analytics_dagster.domain.dimensions import WORK_DIMENSIONS, Dimension

app = typer.Typer()


@app.command()
def usage(
    by: Annotated[Dimension, typer.Option(case_sensitive=False, help="What each row stands for.")] = "day",
    since: Since = None,
    until: Until = None,
    timezone: Timezone = None,
    copilots: Copilots = None,
    project: Project = None,
    developer: Developer = None,
    as_json: AsJson = False,
    no_sync: NoSync = False,
    db: Db = None,
) -> None:
    """Show tokens and cost by day, model, project, activity and more."""
    from session_analytics_dagster.cli.output import print_json, tell
    from session_analytics_dagster.cli.pipeline import report_workspace
    from session_analytics_dagster.queries.filters import parse_filters
    from session_analytics_dagster.queries.usage import usage_report

    filters = parse_filters(
        since=since, until=until, timezone=timezone, copilots=copilots, project=project, developer=developer
    )
    with report_workspace(db, no_sync, ["process"] if by in WORK_DIMENSIONS else []) as workspace:
        report = usage_report(workspace.store, by, filters)
        if as_json:
            print_json(report)
        elif report.rows:
            from session_analytics_dagster.cli.findings_view import print_top_findings
            from session_analytics_dagster.cli.usage_table import print_usage

            print_usage(workspace.store, report, by, filters)
            print_top_findings(workspace.store, filters)
        elif report.totals.requests:
            tell(f"Nothing is stored by {by} yet. Run this again without --no-sync.")
        if not report.totals.sessions:
            from session_analytics_dagster.cli.nothing_found import explain_empty

            explain_empty(workspace)
