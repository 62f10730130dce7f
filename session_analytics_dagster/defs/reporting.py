"""Turns a stage's report into metadata. Reports hold counts and codes, never session text."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import dagster as dg

from session_analytics_dagster.stages.workspace import Workspace


def materialized(
    workspace: Workspace, name: str, report: Any, checks: Sequence[dg.AssetCheckResult] = ()
) -> dg.MaterializeResult[None]:
    """`report` is a dataclass. A field marked `private` or `internal` stays out of Dagster's storage."""
    workspace.reports[name] = report
    values = {field.name: getattr(report, field.name) for field in fields(report) if not field.metadata}
    metadata = {key: _shown(value) for key, value in values.items() if value not in (None, {}, [])}
    return dg.MaterializeResult(metadata=metadata, check_results=checks)


def _shown(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    records = [dg.TableRecord({"name": str(key), "value": str(each)}) for key, each in value.items()]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn("name"), dg.TableColumn("value")]))
