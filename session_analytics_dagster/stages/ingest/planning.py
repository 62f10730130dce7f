"""Which transcript files have to be read."""

from typing import NamedTuple

from sqlalchemy import select

from session_analytics_dagster.sources.discovery import SourceFile, discover, roots_of
from session_analytics_dagster.sources.reader import COPILOTS
from session_analytics_dagster.stages.workspace import Workspace
from session_analytics_dagster.store.exclusions import load_exclusions
from session_analytics_dagster.store.tables.bookkeeping import source_file


class Plan(NamedTuple):
    found: int
    pending: list[SourceFile]


def find_files(workspace: Workspace) -> list[SourceFile]:
    return [
        source
        for copilot in workspace.only_copilots or COPILOTS
        for source in discover(copilot, roots_of(copilot, workspace.settings.sources), workspace.hasher)
    ]


def plan_files(workspace: Workspace, *, full: bool = False) -> Plan:
    store = workspace.store
    signatures = load_exclusions(store.paths, workspace.policy.fingerprint).files
    if not full:
        query = select(*source_file.c["path_hash", "signature"])
        with store.read() as connection:
            signatures.update(
                connection.execute(query.where(source_file.c.installation_id == store.installation_id)).all()
            )
    found = find_files(workspace)
    return Plan(len(found), [source for source in found if signatures.get(source.path_hash) != source.signature])
