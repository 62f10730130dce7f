"""The sessions in which a finding could have occurred, and how many times in each."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from session_analytics_dagster.store.plain_rows import plain_rows
from session_analytics_dagster.store.tables.findings import opportunity
from session_analytics_dagster.store.tables.sessions import session


class Exposure(NamedTuple):
    session_id: int
    started_ms: int
    times: int

    def sample(self, occurrences: int) -> tuple[int, int]:
        # A remark typed at a refusal has no prompt of its own, so it is its own opportunity.
        return occurrences, max(occurrences, self.times)


def load_exposure(
    connection: Connection, names: Collection[str], *conditions: ColumnElement[bool]
) -> dict[tuple[str, str | None], list[Exposure]]:
    """Dated sessions, oldest first, by opportunity and project. The project None holds them all."""
    query = (
        select(opportunity.c.name, session.c.project, session.c.id, session.c.started_ms, opportunity.c.times)
        .join_from(opportunity, session)
        .where(opportunity.c.name.in_(names), session.c.started_ms.is_not(None), *conditions)
        .order_by(session.c.started_ms, session.c.native_id)
    )
    exposure: dict[tuple[str, str | None], list[Exposure]] = defaultdict(list)
    for name, project, *facts in plain_rows(connection, query):
        each = Exposure(*facts)
        exposure[name, None].append(each)
        if project is not None:
            exposure[name, project].append(each)
    return exposure
