"""The `usage` report."""

from typing import TYPE_CHECKING, Annotated

import typer

from session_analytics_dagster.cli.filter_options import with_filters
from session_analytics_dagster.cli.options import (
    AsJson,
    Db,
    NoSync,
)
from session_analytics_dagster.domain.dimensions import WORK_DIMENSIONS, Dimension

if TYPE_CHECKING:
    from session_analytics_dagster.queries.filters import Filters

app = typer.Typer()


@app.command()
@with_filters
def usage(
    by: Annotated[Dimension, typer.Option(case_sensitive=False, help="What each row stands for.")] = "day",
    *,
    filters: "Filters",
    as_json: AsJson = False,
    no_sync: NoSync = False,
    db: Db = None,
) -> None:
    """Show tokens and cost by day, model, project, activity and more."""
    from session_analytics_dagster.cli.output import print_json, tell
    from session_analytics_dagster.cli.pipeline import report_workspace
    from session_analytics_dagster.queries.usage import usage_report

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
