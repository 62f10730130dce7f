"""Finds a stage by its asset's name. Each has `is_pending(workspace)`, which is cheap, and `run(workspace)`."""

from collections.abc import Sequence
from importlib import import_module

from session_analytics_dagster.stages.workspace import Workspace

# What every report and every other asset waits for, upstream first.
CATCH_UP = ("ingest", "redaction", "cost", "archive")
# These run only when a person names them, or has turned their sensor on.
CALLS_A_MODEL = ("judge", "embed")
# What sends or keeps text runs only behind the gate's blocking check.
GATE = "redaction"
GATED = ("archive", *CALLS_A_MODEL)
_DERIVED = ("process", "findings", "judge", "kpis", "embed", "similar", "graph", "clusters", "correlate", "calibrate")


def stage_names() -> list[str]:
    """Upstream first."""
    return [*CATCH_UP, *_DERIVED]


def input_versions(workspace: Workspace, name: str) -> dict[str, str]:
    """A fingerprint of each external asset that the stage answers for."""
    versions = getattr(import_module(f"{__package__}.{name}"), "input_versions", None)
    return versions(workspace) if versions else {}


def is_pending(workspace: Workspace, name: str) -> bool:
    pending: bool = import_module(f"{__package__}.{name}").is_pending(workspace)
    return pending


def stages_to_run(workspace: Workspace, names: Sequence[str]) -> list[str]:
    """The first stage that is pending and those after it, whose input it may change."""
    # A Dagster step takes time even when it has nothing to do.
    names = [name for name in names if name != "archive" or workspace.policy.archives_any]
    return next((list(names[place:]) for place, name in enumerate(names) if is_pending(workspace, name)), [])
