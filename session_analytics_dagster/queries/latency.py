"""How long responses took."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from session_analytics_dagster.config.settings import NoiseSettings
from session_analytics_dagster.domain.percentiles import percentile
from session_analytics_dagster.queries.filters import Filters
from session_analytics_dagster.queries.noise import is_shown
from session_analytics_dagster.queries.usage import NONE
from session_analytics_dagster.store.database import Store
from session_analytics_dagster.store.tables.sessions import session, usage_rollup

_BASIS = (
    "Seconds from the turn before to each response of the same agent, "
    "so they include the time that tools ran and that a person took to approve them."
)

# Latencies in milliseconds by session.
_Samples = list[tuple[int, NDArray[np.int64]]]


@dataclass(frozen=True)
class ResponseTimes:
    measured_turns: int
    sessions: int
    p50: float | None
    p90: float | None
    max: float | None


@dataclass(frozen=True)
class CopilotResponseTimes(ResponseTimes):
    copilot: str


@dataclass(frozen=True)
class ModelResponseTimes(ResponseTimes):
    model: str


@dataclass(frozen=True)
class LatencyReport(ResponseTimes):
    by_copilot: list[CopilotResponseTimes]
    by_model: list[ModelResponseTimes]
    basis: str


def latency_report(store: Store, filters: Filters, noise: NoiseSettings | None) -> LatencyReport:
    keys = (session.c.id, session.c.copilot, usage_rollup.c.model)
    query = (
        select(*keys, func.aggregate_strings(usage_rollup.c.latencies_ms, ","))
        .join_from(session, usage_rollup)
        .where(filters.of_sessions(), is_shown(noise), filters.in_period(usage_rollup.c.slot_ms))
        .where(usage_rollup.c.latencies_ms.is_not(None))
        .group_by(*keys)
    )
    by_copilot: dict[str, _Samples] = defaultdict(list)
    by_model: dict[str, _Samples] = defaultdict(list)
    with store.read() as connection:
        for session_id, copilot, model, listed in connection.execute(query):
            sample = (session_id, np.fromstring(listed, np.int64, sep=","))
            by_copilot[copilot].append(sample)
            by_model[model or NONE].append(sample)
    return LatencyReport(
        **vars(_summary([sample for samples in by_copilot.values() for sample in samples])),
        by_copilot=[
            CopilotResponseTimes(**vars(_summary(by_copilot[name])), copilot=name) for name in sorted(by_copilot)
        ],
        by_model=[ModelResponseTimes(**vars(_summary(by_model[name])), model=name) for name in sorted(by_model)],
        basis=_BASIS,
    )


def _summary(samples: _Samples) -> ResponseTimes:
    if not samples:
        return ResponseTimes(0, 0, None, None, None)
    session_ids, latencies_ms = zip(*samples, strict=True)
    ascending_ms = np.sort(np.concatenate(latencies_ms)).data
    seconds = (percentile(ascending_ms, fraction) / 1000 for fraction in (0.5, 0.9, 1))
    return ResponseTimes(len(ascending_ms), len(set(session_ids)), *seconds)
