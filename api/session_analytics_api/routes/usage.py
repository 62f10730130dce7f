"""Tokens and cost."""

from typing import Annotated

from session_analytics_api.dependencies import AnyCase, CurrentWorkspace, RequestFilters
from session_analytics_api.routing import api_router
from session_analytics_dagster.domain.dimensions import Dimension
from session_analytics_dagster.queries.usage import UsageReport, usage_report

router = api_router("usage")


@router.get("/usage")
def usage(
    workspace: CurrentWorkspace, filters: RequestFilters, by: Annotated[Dimension, AnyCase] = "day"
) -> UsageReport:
    """What `session-analytics usage --json` prints."""
    return usage_report(workspace.store, by, filters)
