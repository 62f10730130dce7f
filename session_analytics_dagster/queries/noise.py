"""Which sessions are too slight to list or to average over. Cost totals, budgets and alerts never leave them out."""

from sqlalchemy import ColumnElement, and_, false, func, or_

from session_analytics_dagster.config.settings import NoiseSettings
from session_analytics_dagster.store.tables.sessions import session

duration_ms = session.c.ended_ms - session.c.started_ms


def is_noise(noise: NoiseSettings) -> ColumnElement[bool]:
    path = func.coalesce(session.c.project_path, "")
    return and_(
        session.c.benchmark_run_dir.is_(None),
        or_(
            session.c.turn_count < noise.min_turns,
            func.coalesce(duration_ms < noise.min_duration_seconds * 1000, false()),
            # LIKE ignores case on SQLite only; this is the same on both databases.
            *(func.replace(path, pattern, "") != path for pattern in noise.path_patterns),
        ),
    )
