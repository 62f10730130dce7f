"""What the judge's labels add up to. Of several rubrics, the first by name is used, so that a turn counts once."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, func, select

from session_analytics_dagster.config.settings import NoiseSettings
from session_analytics_dagster.domain.labels import BOOL_LABELS
from session_analytics_dagster.domain.money import rounded_usd
from session_analytics_dagster.queries.filters import Filters
from session_analytics_dagster.queries.noise import shown_ids
from session_analytics_dagster.store.tables.labels import heuristic_label, is_label
from session_analytics_dagster.store.tables.sessions import turn


@dataclass(frozen=True)
class SentimentCount:
    sentiment: str
    count: int


@dataclass(frozen=True)
class LabelCount:
    label: str
    true: int
    # The turns where it is true or false.
    total: int


@dataclass(frozen=True)
class SentimentCost:
    sentiment: str
    cost_usd: float
    turns: int


@dataclass(frozen=True)
class LabelCost:
    label: str
    cost_usd: float
    turns: int


def sentiment_counts(connection: Connection, filters: Filters, noise: NoiseSettings | None) -> list[SentimentCount]:
    sentiment = heuristic_label.c.sentiment
    query = _labelled(filters, noise, sentiment, func.count()).where(sentiment.is_not(None)).group_by(sentiment)
    return [SentimentCount(*row) for row in connection.execute(query.order_by(func.count().desc(), sentiment))]


def label_counts(connection: Connection, filters: Filters, noise: NoiseSettings | None) -> list[LabelCount]:
    columns = heuristic_label.c[BOOL_LABELS]
    query = _labelled(filters, noise, *(func.count().filter(column) for column in columns), *map(func.count, columns))
    counts = connection.execute(query).one()
    return list(map(LabelCount, BOOL_LABELS, counts, counts[len(BOOL_LABELS) :]))


def label_costs(connection: Connection, filters: Filters) -> tuple[list[SentimentCost], list[LabelCost]]:
    """Over priced turns, costliest first. A turn has one sentiment, but may have several labels."""
    keys = heuristic_label.c["sentiment", *BOOL_LABELS]
    query = _labelled(filters, None, *keys, func.sum(turn.c.cost_usd).label("usd"), func.count().label("turns"))
    groups = connection.execute(query.where(turn.c.cost_usd.is_not(None)).group_by(*keys)).all()
    sentiments = sorted({group.sentiment for group in groups if group.sentiment})
    by_sentiment = [SentimentCost(name, *_sums([g for g in groups if g.sentiment == name])) for name in sentiments]
    by_label = [LabelCost(name, *_sums([g for g in groups if getattr(g, name)])) for name in BOOL_LABELS]
    return (
        sorted(by_sentiment, key=lambda each: -each.cost_usd),
        sorted((each for each in by_label if each.turns), key=lambda each: -each.cost_usd),
    )


def _sums(groups: list[Any]) -> tuple[float, int]:
    return rounded_usd(sum((group.usd for group in groups), 0.0)), sum(group.turns for group in groups)


def _labelled(filters: Filters, noise: NoiseSettings | None, *columns: Any) -> Select[*tuple[Any, ...]]:
    first_rubric = select(func.min(heuristic_label.c.rubric_name)).where(is_label).correlate(None).scalar_subquery()
    return (
        select(*columns)
        .join_from(heuristic_label, turn)
        .where(is_label, heuristic_label.c.rubric_name == first_rubric)
        .where(heuristic_label.c.session_id.in_(shown_ids(filters, noise)))
        .where(turn.c.is_counted, filters.in_period(turn.c.at_ms))
    )
