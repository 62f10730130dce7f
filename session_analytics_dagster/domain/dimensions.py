"""What reports group and sort by. Kept apart from the queries, so that `--help` loads no database code."""

from typing import Literal

Dimension = Literal["day", "week", "month", "model", "project", "branch", "session", "copilot", "developer", "subagent"]
SortKey = Literal["started_at", "turn_count", "tool_call_count", "error_count", "cost_usd", "duration_seconds"]
Order = Literal["asc", "desc"]
