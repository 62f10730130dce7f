"""Whether there is a judge to call when no command asked for one."""

from sqlalchemy import select

from session_analytics_dagster.config.judges import configured_choices, is_default, judge_name
from session_analytics_dagster.stages.workspace import Workspace
from session_analytics_dagster.store.tables.labels import judge_run

NO_JUDGE = (
    "No judge is set up, so no turn was labelled. "
    "Run `session-analytics setup`, or set CCT_SA_JUDGE_MODEL to a model from `ollama list`."
)


def has_judge(workspace: Workspace) -> bool:
    """One was chosen, or the default one has answered before."""
    settings = workspace.settings.judge
    if not all(map(is_default, configured_choices(settings))):
        return True
    answered = select(judge_run.c.id).where(
        judge_run.c.judges == judge_name(settings.default), judge_run.c.turns_labelled > 0
    )
    with workspace.store.read() as connection:
        return connection.scalar(answered.limit(1)) is not None
