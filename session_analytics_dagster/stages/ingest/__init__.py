"""`ingest`: new and changed transcripts, redacted in memory, merged into the store."""

from session_analytics_dagster.stages.ingest.naming import name_projects, needs_naming
from session_analytics_dagster.stages.ingest.planning import plan_files
from session_analytics_dagster.stages.ingest.report import IngestReport
from session_analytics_dagster.stages.workspace import Workspace


def is_pending(workspace: Workspace) -> bool:
    return bool(plan_files(workspace).pending) or needs_naming(workspace)


def run(workspace: Workspace, *, full: bool = False) -> IngestReport:
    """`full` reads unchanged files too, and writes their text again under today's policy."""
    # A report with nothing new never gets here, and should not pay for these imports.
    from session_analytics_dagster.stages.ingest.writing import ingest_files

    plan = plan_files(workspace, full=full)
    report = IngestReport(files_found=plan.found, files_unchanged=plan.found - len(plan.pending))
    ingest_files(workspace, plan.pending, report, rewrite=full)
    if needs_naming(workspace):
        name_projects(workspace)
    return report


def idle_report(workspace: Workspace) -> IngestReport:
    found = plan_files(workspace).found
    return IngestReport(files_found=found, files_unchanged=found)
