"""What `up` shows once it has caught up."""

from session_analytics_dagster.cli.findings_view import print_top_findings
from session_analytics_dagster.cli.nothing_found import explain_empty
from session_analytics_dagster.cli.output import one_line
from session_analytics_dagster.cli.usage_table import print_usage
from session_analytics_dagster.queries.filters import Filters
from session_analytics_dagster.queries.usage import usage_report
from session_analytics_dagster.stages.retention import retention_note
from session_analytics_dagster.stages.workspace import Workspace

SUMMARY_ASSETS: tuple[str, ...] = ("process", "findings")


def print_summary(workspace: Workspace) -> None:
    report = usage_report(workspace.store, "month", Filters())
    if not report.totals.sessions:
        explain_empty(workspace)
        return
    print_usage(workspace.store, report, "month", Filters())
    print("", *map(one_line, retention_note(workspace)), sep="\n")
    print_top_findings(workspace.store, Filters())
