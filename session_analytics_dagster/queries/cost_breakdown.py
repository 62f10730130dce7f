"""Where the money went, several ways at once. Noise is included, and the costliest part comes first."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from session_analytics_dagster.domain.money import rounded_usd
from session_analytics_dagster.queries.filters import Filters
from session_analytics_dagster.queries.label_figures import LabelCost, SentimentCost, label_costs
from session_analytics_dagster.queries.prices import unpriced_models
from session_analytics_dagster.queries.session_sums import SessionSums, session_sums, total_cost_usd
from session_analytics_dagster.queries.usage import NONE
from session_analytics_dagster.store.database import Store
from session_analytics_dagster.store.plain_rows import plain_rows
from session_analytics_dagster.store.tables.process import work_rollup
from session_analytics_dagster.store.tables.sessions import session

_ROUNDING_USD = 1e-6

# A name, its cost and its sessions.
_Part = tuple[str, float, int]


@dataclass(frozen=True)
class ProjectCost:
    project: str
    cost_usd: float
    sessions: int


@dataclass(frozen=True)
class ActivityCost:
    activity: str
    cost_usd: float
    sessions: int


@dataclass(frozen=True)
class PhaseCost:
    phase: str
    cost_usd: float
    sessions: int


@dataclass(frozen=True)
class CostBreakdown:
    total_cost_usd: float | None
    by_project: list[ProjectCost]
    # What `process` has not reached yet is under `(none)`.
    by_activity: list[ActivityCost]
    by_phase: list[PhaseCost]
    # These two cover labelled turns only.
    by_sentiment: list[SentimentCost]
    by_label: list[LabelCost]
    # The requests that the total lacks.
    unpriced_models: dict[str, int]


def cost_breakdown(store: Store, filters: Filters) -> CostBreakdown:
    with store.read() as connection:
        priced = [each for each in session_sums(connection, filters, None) if each.cost_usd is not None]
        activities, phases = (_by_work(connection, dimension, filters, priced) for dimension in ("activity", "phase"))
        by_sentiment, by_label = label_costs(connection, filters)
    projects = _ranked([(each.project or NONE, each.id, each.cost_usd or 0) for each in priced])
    return CostBreakdown(
        total_cost_usd=total_cost_usd(priced),
        by_project=[ProjectCost(*part) for part in projects],
        by_activity=[ActivityCost(*part) for part in activities],
        by_phase=[PhaseCost(*part) for part in phases],
        by_sentiment=by_sentiment,
        by_label=by_label,
        unpriced_models=unpriced_models(store, filters),
    )


def _by_work(connection: Connection, dimension: str, filters: Filters, priced: list[SessionSums]) -> list[_Part]:
    keys = work_rollup.c["name", "session_id"]
    query = (
        select(*keys, func.sum(work_rollup.c.cost_usd))
        .join_from(work_rollup, session)
        .where(work_rollup.c.dimension == dimension, work_rollup.c.cost_usd.is_not(None))
        .where(filters.of_sessions(), filters.in_period(work_rollup.c.slot_ms))
        .group_by(*keys)
    )
    costs = [(name or NONE, session_id, cost) for name, session_id, cost in plain_rows(connection, query)]
    unmined_usd = defaultdict(float, {each.id: each.cost_usd or 0 for each in priced})
    for _, session_id, cost in costs:
        unmined_usd[session_id] -= cost
    return _ranked(costs + [(NONE, id_, cost) for id_, cost in unmined_usd.items() if cost > _ROUNDING_USD])


def _ranked(costs: list[tuple[str, int, float]]) -> list[_Part]:
    """Takes names, each with a session and what it cost there."""
    by_name: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for name, session_id, cost in costs:
        by_name[name][session_id] += cost
    parts = [(name, rounded_usd(sum(own.values())), len(own)) for name, own in by_name.items()]
    return sorted(parts, key=lambda part: (-part[1], part[0]))
