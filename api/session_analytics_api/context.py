"""What a running server keeps between requests."""

from collections.abc import Mapping
from contextlib import suppress

from session_analytics_dagster.domain.errors import AnalyticsError
from session_analytics_dagster.stages.lasting_workspace import LastingWorkspace
from session_analytics_dagster.stages.status import pipeline_status


class ServerContext(LastingWorkspace):
    def __init__(self, overrides: Mapping[str, object], dagster_url: str | None) -> None:
        super().__init__(overrides)
        self.dagster_url = dagster_url

    def warm_up(self) -> None:
        """Opens the store and imports every stage, so that no first request waits for either."""
        with suppress(AnalyticsError):
            pipeline_status(self.workspace())
