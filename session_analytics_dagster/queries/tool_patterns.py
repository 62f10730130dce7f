"""Which tools are called and how they fail. A `noise` of None shows every session."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, and_, func, select, true

from session_analytics_dagster.config.settings import NoiseSettings
from session_analytics_dagster.domain.clock import to_iso
from session_analytics_dagster.queries.filters import Filters, typed
from session_analytics_dagster.queries.noise import in_view, shown_ids
from session_analytics_dagster.queries.session_detail import error_message
from session_analytics_dagster.store.database import Store
from session_analytics_dagster.store.rollups import whole_sum
from session_analytics_dagster.store.tables.sessions import (
    is_failed_call,
    is_model_call,
    session,
    tool_call,
    tool_rollup,
    turn,
    usage_rollup,
)
from session_analytics_dagster.store.turns import ERRORS_BY_PERSON


@dataclass(frozen=True)
class ToolStats:
    tool: str
    invocations: int
    errors: int
    # The errors that were a person's refusal or interruption.
    refusals: int
    error_rate: float


@dataclass(frozen=True)
class ErrorPattern:
    tool: str
    error_type: str | None
    count: int
    sessions: int


@dataclass(frozen=True)
class Patterns:
    tools: list[ToolStats]
    errors: list[ErrorPattern]
    # How many there are before the limit.
    tool_total: int
    error_total: int


@dataclass(frozen=True)
class RecentError:
    error_type: str | None
    tool_name: str
    # What the store holds about the error: the output's preview, or else the command or file.
    message: str | None
    copilot: str
    project: str | None
    project_path: str | None
    session_id: int
    sequence_num: int
    is_refusal: bool
    timestamp: str | None


@dataclass(frozen=True)
class RecentErrors:
    errors: list[RecentError]
    total: int


def tool_stats(connection: Connection, filters: Filters, noise: NoiseSettings | None) -> list[ToolStats]:
    """Most called first."""
    sums = map(whole_sum, tool_rollup.c["calls", "errors", "refusals"])
    query = select(tool_rollup.c.tool_name, *sums).where(in_view(tool_rollup, filters, noise))
    stats = [
        ToolStats(tool, calls, errors, refusals, errors / calls)
        for tool, calls, errors, refusals in connection.execute(query.group_by(tool_rollup.c.tool_name))
    ]
    return sorted(stats, key=lambda each: (-each.invocations, each.tool))


def tool_patterns(
    store: Store,
    filters: Filters,
    noise: NoiseSettings | None,
    *,
    tool: str | None = None,
    error_type: str | None = None,
    limit: int = 50,
) -> Patterns:
    """Most errors first. `tool` is a whole name, and `error_type` any part of one."""
    tool, error_type = typed(tool and tool.lower()), typed(error_type)
    kind = tool_call.c["tool_name", "error_class"]
    query = _failures(filters, noise, *kind, func.count(), func.count(tool_call.c.session_id.distinct())).where(
        tool_call.c.tool_name == tool if tool else true(),
        tool_call.c.error_class.icontains(error_type, autoescape=True) if error_type else true(),
    )
    with store.read() as connection:
        tools = [each for each in tool_stats(connection, filters, noise) if tool in (None, each.tool)]
        errors = [ErrorPattern(*row) for row in connection.execute(query.group_by(*kind))]
    tools.sort(key=lambda each: -each.errors)
    errors.sort(key=lambda each: (-each.count, each.tool, each.error_type or ""))
    return Patterns(tools[:limit], errors[:limit], len(tools), len(errors))


def recent_errors(
    store: Store, filters: Filters, noise: NoiseSettings | None, *, limit: int = 50, offset: int = 0
) -> RecentErrors:
    """Failed tool calls, newest first."""
    keys = tuple(tool_call.primary_key)
    # Sorting keys alone lets the index answer; only the page's rows are then read.
    failures = _failures(filters, noise, turn.c.at_ms, *keys)
    newest = failures.order_by(turn.c.at_ms.desc().nulls_last(), *(key.desc() for key in keys))
    page = newest.limit(limit).offset(offset).subquery()
    query = (
        select(*tool_call.c["error_class", "tool_name"], error_message)
        .add_columns(*session.c["copilot", "project", "project_path"], *page.c["session_id", "sequence_num", "at_ms"])
        .join_from(page, tool_call, and_(*(key == page.c[key.name] for key in keys)))
        .join(session, session.c.id == page.c.session_id)
        .order_by(page.c.at_ms.desc().nulls_last(), *(key.desc() for key in keys))
    )
    count = select(whole_sum(usage_rollup.c.tool_errors)).where(in_view(usage_rollup, filters, noise))
    with store.read() as connection:
        errors = [
            RecentError(*row[:-1], is_refusal=row.error_class in ERRORS_BY_PERSON, timestamp=to_iso(row.at_ms))  # type: ignore[misc]
            for row in connection.execute(query)
        ]
        return RecentErrors(errors, connection.execute(count).scalar_one())


def _failures(filters: Filters, noise: NoiseSettings | None, *columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .join_from(tool_call, turn)
        .where(is_failed_call, is_model_call, turn.c.is_counted, filters.in_period(turn.c.at_ms))
        # The sum keeps SQLite from walking every call of each session instead of the index of failed ones.
        .where((tool_call.c.session_id + 0).in_(shown_ids(filters, noise)))
    )
