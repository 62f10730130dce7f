"""Finds a stage by its asset's name. Each has `is_pending(workspace)`, which is cheap, and `run(workspace)`."""

from collections.abc import Sequence
from importlib import import_module

from session_analytics_dagster.stages.workspace import Workspace

# What every report and every other asset waits for, upstream first.
CATCH_UP = ("ingest", "redaction", "cost")


def is_pending(workspace: Workspace, name: str) -> bool:
    pending: bool = import_module(f"{__package__}.{name}").is_pending(workspace)
    return pending


def stages_to_run(workspace: Workspace, names: Sequence[str]) -> list[str]:
    """The first stage that is pending and those after it, whose input it may change."""
    return next((list(names[place:]) for place, name in enumerate(names) if is_pending(workspace, name)), [])
