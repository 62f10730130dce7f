"""Reads a turn's text just before it is sent, and again before its label is saved, so that a scrub always wins."""

from typing import Any

from sqlalchemy import Connection, Select, and_, bindparam, select

from session_analytics_dagster.stages.judge.planning import Job, Plan, fingerprint
from session_analytics_dagster.stages.judge.prompt import Excerpt
from session_analytics_dagster.stages.reach import is_cleared_here, sessions_in_reach
from session_analytics_dagster.stages.workspace import Workspace
from session_analytics_dagster.store.labels import has_text
from session_analytics_dagster.store.tables.bookkeeping import session_holder
from session_analytics_dagster.store.tables.labels import heuristic_label, is_label
from session_analytics_dagster.store.tables.sessions import turn

# A turn and the one before it.
Exchange = tuple[Excerpt, Excerpt | None]


class ExcerptReader:
    def __init__(self, workspace: Workspace, plan: Plan) -> None:
        is_in_reach = sessions_in_reach(workspace).where(session_holder.c.session_id == turn.c.session_id).exists()
        label = heuristic_label.c
        new_label = and_(
            label.session_id == turn.c.session_id,
            label.sequence_num == turn.c.sequence_num,
            label.rubric_name == plan.scope.rubric_name,
            label.created_ms > plan.started_ms,
            is_label,
        )
        self._stored: Select[*tuple[Any, ...]] = (
            select(*turn.c["id", "role", "content_preview", "redaction_mode"], label.input_fingerprint)
            .select_from(turn.outerjoin(heuristic_label, new_label))
            .where(turn.c.id.in_([bindparam("own"), bindparam("previous")]), has_text, is_in_reach)
        )
        self._cleared = self._stored.where(is_cleared_here(workspace, turn.c.session_id))

    def read(self, connection: Connection, job: Job, *, to_send: bool) -> Exchange | None:
        """None when the text is gone, another run has labelled it meanwhile, or it may not be sent yet."""
        query = self._cleared if to_send else self._stored
        ids = {"own": job.turn_id, "previous": job.previous_id or job.turn_id}
        own = previous = None
        for turn_id, role, text, mode, judged_as in connection.execute(query, ids).all():
            if turn_id != job.turn_id:
                previous = Excerpt(role, text, mode)
            elif judged_as != fingerprint(role, text):
                own = Excerpt(role, text, mode)
        return (own, previous) if own else None
