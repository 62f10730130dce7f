"""Tokens and cost, in total and by any one dimension. The noise policy never applies here."""

from dataclasses import dataclass, fields
from typing import Any, get_args

from sqlalchemy import ColumnElement, Connection, Select, Table, func, literal_column, select

from session_analytics_dagster.domain.dimensions import WORK_DIMENSIONS, Dimension
from session_analytics_dagster.domain.money import rounded_usd
from session_analytics_dagster.queries.calendar import Period, period_of_slot
from session_analytics_dagster.queries.filters import Filters
from session_analytics_dagster.store.database import Store
from session_analytics_dagster.store.rollups import whole_sum
from session_analytics_dagster.store.tables.process import work_rollup
from session_analytics_dagster.store.tables.sessions import session, usage_rollup

NONE = "(none)"

session_key = session.c.copilot + ":" + session.c.native_id
_KEYS: dict[str, ColumnElement[Any]] = {
    "model": usage_rollup.c.model,
    "project": session.c.project,
    "branch": usage_rollup.c.branch,
    "session": session_key,
    "copilot": session.c.copilot,
    "developer": session.c.developer_id,
    "subagent": func.coalesce(usage_rollup.c.agent_type, "(main)"),
}


@dataclass(frozen=True)
class Figures:
    sessions: int
    turns: int
    prompts: int
    requests: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    # None when no request has a price.
    cost_usd: float | None
    unpriced_requests: int
    # Requests whose client rounds or estimates its token counts.
    approximate_requests: int
    tool_calls: int
    tool_errors: int
    # The errors that were a person's refusal or interruption.
    tool_refusals: int


@dataclass(frozen=True)
class UsageRow(Figures):
    key: str
    # What the key stands for: a session's title or a project's path.
    label: str | None


@dataclass(frozen=True)
class UsageReport:
    totals: Figures
    rows: list[UsageRow]


def usage_report(store: Store, by: Dimension, filters: Filters) -> UsageReport:
    """Periods come in order of time, and everything else costliest first."""
    with store.read() as connection:
        return UsageReport(usage_totals(connection, filters), usage_rows(connection, by, filters))


def usage_totals(connection: Connection, filters: Filters) -> Figures:
    return Figures(**_figures_of(connection.execute(_figures_query(filters)).one()))


def usage_rows(connection: Connection, by: Dimension, filters: Filters) -> list[UsageRow]:
    is_period = by in get_args(Period)
    if by in WORK_DIMENSIONS:
        key: ColumnElement[Any] = work_rollup.c.name
        query = _figures_query(filters, work_rollup).where(work_rollup.c.dimension == by)
    else:
        key = period_of_slot(connection, by, filters) if is_period else _KEYS[by]  # type: ignore[arg-type]
        query = _figures_query(filters)
    if by == "model":
        # Prompts have no model.
        query = query.where((usage_rollup.c.requests > 0) | (usage_rollup.c.tool_calls > 0))
    label = {"session": session.c.title, "project": session.c.project_path}.get(by)
    query = query.add_columns(key.label("group_key")).group_by(literal_column("group_key"))
    if label is not None:
        query = query.add_columns(func.min(label).label("label"))
    rows = [
        UsageRow(**_figures_of(row), key=row.group_key or NONE, label=None if label is None else row.label)
        for row in connection.execute(query)
        if row.requests or row.tool_calls or row.turns
    ]
    return sorted(rows, key=lambda row: (0 if is_period else -(row.cost_usd or 0), row.key))


def _figures_query(filters: Filters, rollup: Table = usage_rollup) -> Select[Any]:
    special = {
        "sessions": func.count(rollup.c.session_id.distinct()).filter(rollup.c.turns > 0),
        "cost_usd": func.sum(rollup.c.cost_usd),
    }
    columns = [
        (special[name] if name in special else whole_sum(rollup.c[name])).label(name)
        for name in (field.name for field in fields(Figures))
    ]
    return (
        select(*columns)
        .select_from(rollup.join(session))
        .where(filters.of_sessions(), filters.in_period(rollup.c.slot_ms))
    )


def _figures_of(row: Any) -> dict[str, Any]:
    return dict(zip(Figures.__dataclass_fields__, row, strict=False)) | {"cost_usd": rounded_usd(row.cost_usd)}
