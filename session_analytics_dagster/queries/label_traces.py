"""Labels beside the archived text of their turns."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Integer, Select, cast, desc, func, select, true

from session_analytics_dagster.domain.errors import UsageError
from session_analytics_dagster.domain.labels import BOOL_LABELS
from session_analytics_dagster.queries.filters import Filters, typed
from session_analytics_dagster.store.database import Store
from session_analytics_dagster.store.labels import is_turn_of, labelled_turns
from session_analytics_dagster.store.tables.archive import document_of_turn, trace_document
from session_analytics_dagster.store.tables.labels import heuristic_label
from session_analytics_dagster.store.tables.sessions import session, turn

MIN_SUPPORT = 5
MOST_TRACES = 500
_SNIPPET_CHARS = 500


@dataclass(frozen=True)
class Coverage:
    labelled_turns: int
    archived_turns: int
    labelled_turns_with_trace: int


@dataclass(frozen=True)
class LabelCorrelation:
    """Over archived turns where the label is true or false. The rate is withheld below the least support."""

    label: str
    correlated_turns: int
    true_count: int
    true_rate: float | None
    avg_trace_chars: float | None
    avg_interaction_quality: float | None
    sufficient: bool


@dataclass(frozen=True)
class TraceCorrelation:
    coverage: Coverage
    labels: list[LabelCorrelation]
    rubric_name: str | None
    min_support: int
    sufficient_labels: int


@dataclass(frozen=True)
class Trace:
    session_ref: int
    copilot: str
    session_id: str
    project_path: str | None
    sequence_num: int
    role: str
    redaction_mode: str
    snippet: str
    # Otherwise the snippet is the turn's preview.
    is_archived: bool
    sentiment: str | None


@dataclass(frozen=True)
class LabelTraces:
    label: str
    traces: list[Trace]


def label_correlation(store: Store, filters: Filters, rubric_name: str | None = None) -> TraceCorrelation:
    """With no rubric named, a turn counts once, and a label is true if any rubric says so."""
    label, rubric_name = heuristic_label.c, typed(rubric_name)
    wanted = _matches(filters, heuristic_label) & (label.rubric_name == rubric_name if rubric_name else true())
    per_turn = (
        select(
            *(func.max(cast(label[name], Integer)).label(name) for name in BOOL_LABELS),
            func.max(func.length(trace_document.c.content)).label("chars"),
            func.avg(label.interaction_quality).label("quality"),
        )
        .select_from(labelled_turns.join(trace_document, document_of_turn))
        .where(wanted, label.session_id.in_(select(trace_document.c.session_id).correlate(None)))
        .group_by(label.session_id, label.sequence_num)
        .subquery()
    )
    keys = per_turn.c[BOOL_LABELS]
    sums = (func.count(), func.sum(per_turn.c.chars), func.count(per_turn.c.quality), func.sum(per_turn.c.quality))
    archived = select(func.count()).join_from(trace_document, turn, is_turn_of(trace_document))
    with store.read() as connection:
        groups = connection.execute(select(*keys, *sums).group_by(*keys)).all()
        coverage = Coverage(
            connection.execute(
                select(func.count(turn.c.id.distinct())).select_from(labelled_turns).where(wanted)
            ).scalar_one(),
            connection.execute(archived.where(turn.c.is_counted, _matches(filters, trace_document))).scalar_one(),
            sum(group[len(keys)] for group in groups),
        )
    labels = [_correlation(name, [g for g in groups if getattr(g, name) is not None]) for name in BOOL_LABELS]
    return TraceCorrelation(coverage, labels, rubric_name, MIN_SUPPORT, sum(each.sufficient for each in labels))


def _correlation(label: str, groups: list[Any]) -> LabelCorrelation:
    turns, chars, rated, quality = (sum(group[place] or 0 for group in groups) for place in range(-4, 0))
    true_count = sum(group[-4] for group in groups if getattr(group, label))
    is_sufficient = turns >= MIN_SUPPORT
    return LabelCorrelation(
        label=label,
        correlated_turns=turns,
        true_count=true_count,
        true_rate=true_count / turns if is_sufficient else None,
        avg_trace_chars=float(chars / turns) if turns else None,
        avg_interaction_quality=float(quality / rated) if rated else None,
        sufficient=is_sufficient,
    )


def label_traces(store: Store, filters: Filters, label: str, limit: int = 50) -> LabelTraces:
    """The newest turns where the label is true, with their archived text, or else their preview."""
    if label not in BOOL_LABELS:
        raise UsageError(f"{label!r} is not a label. Use one of: {', '.join(BOOL_LABELS)}.")
    newest = (
        select(
            turn.c.id,
            func.coalesce(turn.c.at_ms, 0).label("at_ms"),
            func.min(heuristic_label.c.sentiment).label("mood"),
        )
        .select_from(labelled_turns)
        .where(heuristic_label.c[label], _matches(filters, heuristic_label))
        .group_by(*heuristic_label.c["session_id", "sequence_num"], turn.c.id)
        .order_by(desc("at_ms"), turn.c.id.desc())
        .limit(max(0, min(limit, MOST_TRACES)))
        .subquery()
    )
    query: Select[*tuple[Any, ...]] = (
        select(
            *session.c["id", "copilot", "native_id", "project_path"],
            *turn.c["sequence_num", "role"],
            func.coalesce(trace_document.c.redaction_mode, turn.c.redaction_mode),
            func.coalesce(func.substr(trace_document.c.content, 1, _SNIPPET_CHARS), turn.c.content_preview),
            trace_document.c.session_id.is_not(None),
            newest.c.mood,
        )
        .select_from(
            newest.join(turn, turn.c.id == newest.c.id).join(session).outerjoin(trace_document, document_of_turn)
        )
        .order_by(newest.c.at_ms.desc(), turn.c.id.desc())
    )
    with store.read() as connection:
        return LabelTraces(label, [Trace(*row) for row in connection.execute(query)])


def _matches(filters: Filters, table: FromClause) -> ColumnElement[bool]:
    session_ids = select(session.c.id).where(filters.of_sessions()).correlate(None)
    return table.c.session_id.in_(session_ids) & filters.in_period(turn.c.at_ms)
