"""Reads a turn's text just before it is sent, and again before its label is saved, so that a scrub always wins."""

from sqlalchemy import Connection, and_, bindparam, select

from session_analytics_dagster.stages.judge.planning import Job, Plan, fingerprint, has_text
from session_analytics_dagster.stages.judge.prompt import Excerpt
from session_analytics_dagster.stages.workspace import Workspace
from session_analytics_dagster.store.tables.bookkeeping import session_holder
from session_analytics_dagster.store.tables.labels import heuristic_label, is_label
from session_analytics_dagster.store.tables.sessions import turn

# A turn and the one before it.
Exchange = tuple[Excerpt, Excerpt | None]


class ExcerptReader:
    def __init__(self, workspace: Workspace, plan: Plan) -> None:
        is_cleared = and_(
            session_holder.c.session_id == turn.c.session_id,
            session_holder.c.installation_id == workspace.store.installation_id,
            session_holder.c.enforced_policy == workspace.policy.fingerprint,
        )
        label = heuristic_label.c
        new_label = and_(
            label.session_id == turn.c.session_id,
            label.sequence_num == turn.c.sequence_num,
            label.rubric_name == plan.scope.rubric_name,
            label.created_ms > plan.started_ms,
            is_label,
        )
        self._query = (
            select(*turn.c["id", "role", "content_preview", "redaction_mode"], label.input_fingerprint)
            .select_from(turn.join(session_holder, is_cleared).outerjoin(heuristic_label, new_label))
            .where(turn.c.id.in_([bindparam("own"), bindparam("previous")]), has_text)
        )

    def read(self, connection: Connection, job: Job) -> Exchange | None:
        """None when the text is gone or awaits `redaction`, or when another run has labelled it meanwhile."""
        ids = {"own": job.turn_id, "previous": job.previous_id or job.turn_id}
        own = previous = None
        for turn_id, role, text, mode, judged_as in connection.execute(self._query, ids).all():
            if turn_id != job.turn_id:
                previous = Excerpt(role, text, mode)
            elif judged_as != fingerprint(role, text):
                own = Excerpt(role, text, mode)
        return (own, previous) if own else None
