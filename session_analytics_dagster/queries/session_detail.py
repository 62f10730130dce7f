"""One session: its turns in order of time, with tool use, errors, subagents and latency."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from session_analytics_dagster.domain.clock import to_iso
from session_analytics_dagster.domain.money import rounded_usd
from session_analytics_dagster.domain.percentiles import percentile
from session_analytics_dagster.domain.records import MAIN_AGENT
from session_analytics_dagster.domain.resuming import resume_command
from session_analytics_dagster.queries.sessions import SessionRow, get_session
from session_analytics_dagster.store.database import Store
from session_analytics_dagster.store.tables.sessions import subagent, tool_call, turn

_LISTED_ERRORS = 50
_SLOWEST = 5
IN_TIME_ORDER = (func.coalesce(turn.c.at_ms, 0), turn.c.sequence_num)


@dataclass(frozen=True)
class CallView:
    call_id: str
    tool_name: str
    tool_name_raw: str
    activity: str
    command_head: str | None
    file_path: str | None
    input_length: int
    input_preview: str | None
    output_length: int | None
    output_preview: str | None
    is_error: bool
    error_class: str | None
    exit_code: int | None
    refusal_text: str | None


@dataclass(frozen=True)
class TurnView:
    sequence_num: int
    role: str
    kind: str
    # None for the main agent.
    agent_id: str | None
    timestamp: str | None
    latency_seconds: float | None
    content_preview: str
    content_length: int
    redaction_mode: str
    slash_command: str | None
    # False on a turn that a fork or resume copied from the session that made it.
    is_counted: bool
    is_interrupted: bool
    follows_compaction: bool
    error_class: str | None
    model: str | None
    # The whole prompt of this request, cached or not.
    context_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    has_tool_use: bool
    calls: list[CallView]


@dataclass(frozen=True)
class ToolCount:
    tool: str
    count: int
    errors: int


@dataclass(frozen=True)
class ErrorView:
    sequence_num: int
    error_type: str | None
    tool_name: str
    # What the store holds about the error: the output's preview, or else the command or file.
    message: str | None


@dataclass(frozen=True)
class SubagentView:
    agent_id: str
    agent_type: str | None
    parent_call_id: str | None


@dataclass(frozen=True)
class SlowTurn:
    sequence_num: int
    latency_seconds: float


@dataclass(frozen=True)
class Latency:
    measured_turns: int
    p50: float
    p90: float
    max: float
    slowest: list[SlowTurn]


@dataclass(frozen=True)
class SessionDetail(SessionRow):
    resume_command: str | None
    # Every stored turn, copies and failed requests included; `turns` is one page of them.
    stored_turns: int
    turns: list[TurnView]
    tool_usage: list[ToolCount]
    errors: list[ErrorView]
    subagents: list[SubagentView]
    latency: Latency | None


error_message = func.coalesce(tool_call.c.output_preview, tool_call.c.command_head, tool_call.c.file_path)


def session_detail(store: Store, session_id: int, *, offset: int = 0, limit: int | None = None) -> SessionDetail:
    with store.read() as connection:
        row = get_session(connection, session_id)
        own_subagents = select(*subagent.c[tuple(SubagentView.__dataclass_fields__)]).where(
            subagent.c.session_id == row.id
        )
        return SessionDetail(
            **vars(row),
            resume_command=resume_command(row.copilot, row.session_id, row.directory),
            stored_turns=connection.execute(select(func.count()).where(turn.c.session_id == row.id)).scalar_one(),
            turns=session_turns(connection, row.id, offset=offset, limit=limit),
            tool_usage=_tool_usage(connection, row.id),
            errors=_errors(connection, row.id),
            subagents=[SubagentView(*each) for each in connection.execute(own_subagents.order_by(subagent.c.agent_id))],
            latency=_latency(connection, row.id),
        )


def session_turns(
    connection: Connection, session_id: int, *, offset: int = 0, limit: int | None = None
) -> list[TurnView]:
    page = select(turn).where(turn.c.session_id == session_id).order_by(*IN_TIME_ORDER).offset(offset).limit(limit)
    rows = connection.execute(page).all()
    numbers = [row.sequence_num for row in rows]
    calls = defaultdict(list)
    query = select(*tool_call.c["sequence_num", *CallView.__dataclass_fields__]).where(
        tool_call.c.session_id == session_id,
        tool_call.c.sequence_num.between(min(numbers, default=0), max(numbers, default=-1)),
    )
    for sequence_num, *values in connection.execute(query.order_by(*tool_call.primary_key)):
        calls[sequence_num].append(CallView(*values))
    return [_turn_view(row, calls[row.sequence_num]) for row in rows]


def _turn_view(row: Any, calls: list[CallView]) -> TurnView:
    is_billed = row.input_tokens is not None
    return TurnView(
        sequence_num=row.sequence_num,
        role=row.role,
        kind=row.kind,
        agent_id=None if row.agent_id == MAIN_AGENT else row.agent_id,
        timestamp=to_iso(row.at_ms),
        latency_seconds=None if row.latency_ms is None else row.latency_ms / 1000,
        content_preview=row.content_preview,
        content_length=row.content_length,
        redaction_mode=row.redaction_mode,
        slash_command=row.slash_command,
        is_counted=row.is_counted,
        is_interrupted=row.is_interrupted,
        follows_compaction=row.follows_compaction,
        error_class=row.error_class,
        model=row.model,
        context_tokens=row.input_tokens + row.cache_read_tokens + row.cache_write_tokens if is_billed else None,
        output_tokens=row.output_tokens,
        cost_usd=rounded_usd(row.cost_usd),
        has_tool_use=bool(calls),
        calls=calls,
    )


def _tool_usage(connection: Connection, session_id: int) -> list[ToolCount]:
    query = (
        select(tool_call.c.tool_name, func.count(), func.count().filter(tool_call.c.is_error))
        .join_from(tool_call, turn)
        .where(tool_call.c.session_id == session_id, turn.c.is_counted)
        .group_by(tool_call.c.tool_name)
        .order_by(func.count().desc(), tool_call.c.tool_name)
    )
    return [ToolCount(*row) for row in connection.execute(query)]


def _errors(connection: Connection, session_id: int) -> list[ErrorView]:
    query = (
        select(tool_call.c.sequence_num, tool_call.c.error_class, tool_call.c.tool_name, error_message)
        .join_from(tool_call, turn)
        .where(tool_call.c.session_id == session_id, tool_call.c.is_error, turn.c.is_counted)
        .order_by(*IN_TIME_ORDER, tool_call.c.position)
    )
    return [ErrorView(*row) for row in connection.execute(query.limit(_LISTED_ERRORS))]


def _latency(connection: Connection, session_id: int) -> Latency | None:
    query = select(*turn.c["latency_ms", "sequence_num"]).where(
        turn.c.session_id == session_id, turn.c.role == "assistant", turn.c.is_counted, turn.c.latency_ms.is_not(None)
    )
    measured = sorted((latency_ms / 1000, number) for latency_ms, number in connection.execute(query))
    if not measured:
        return None
    slowest = [SlowTurn(number, seconds) for seconds, number in reversed(measured[-_SLOWEST:])]
    return Latency(len(measured), percentile(measured, 0.5)[0], percentile(measured, 0.9)[0], measured[-1][0], slowest)
