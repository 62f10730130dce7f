"""`redaction`: holds what is stored to the saved policy, with no need of the transcripts."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec import structs
from sqlalchemy import Connection, Select, func, select

from session_analytics_dagster.domain.choices import mode_to_keep
from session_analytics_dagster.domain.policy import is_looser, strictest
from session_analytics_dagster.domain.records import RedactionMode
from session_analytics_dagster.domain.titles import opening_prompt, title_from
from session_analytics_dagster.stages.workspace import Workspace
from session_analytics_dagster.store.archive import (
    archived_groups,
    dequeue,
    enqueue,
    load_documents,
    purge_documents,
    save_documents,
)
from session_analytics_dagster.store.bulk import chunks, update_rows
from session_analytics_dagster.store.compaction import compact_if_requested, compaction_request
from session_analytics_dagster.store.exclusions import load_exclusions, save_exclusions
from session_analytics_dagster.store.graph.files import discard_withdrawn_graphs, withdrawn_graphs
from session_analytics_dagster.store.holders import Holding, load_choices, load_workplaces, save_holdings
from session_analytics_dagster.store.purging import drop_derived, release_sessions
from session_analytics_dagster.store.rollups import refresh_sessions
from session_analytics_dagster.store.tables.bookkeeping import session_holder
from session_analytics_dagster.store.tables.sessions import session, turn
from session_analytics_dagster.store.turns import load_turns, save_turns

_BATCH_SESSIONS = 200


@dataclass
class RedactionReport:
    is_dry_run: bool = False
    sessions_checked: int = 0
    sessions_scrubbed: int = 0
    turns_scrubbed: int = 0
    sessions_purged: int = 0
    # Sessions that lose their archived text, and keep the rest, as their project is no longer opted in.
    archives_purged: int = 0
    # What happens to each project's sessions. Shown to the person who ran the command, and kept nowhere.
    by_project: dict[str, dict[str, int]] = field(default_factory=dict, metadata={"private": True})
    checked_ids: list[int] = field(default_factory=list, metadata={"internal": True})

    def note(self, project: str | None, action: str) -> None:
        actions = self.by_project.setdefault(project or "(unknown)", {})
        actions[action] = actions.get(action, 0) + 1


@dataclass
class _Review:
    """What the policy asks of a batch of sessions."""

    holdings: list[Holding] = field(default_factory=list)
    purged: dict[int, str] = field(default_factory=dict)
    scrubbed: dict[int, RedactionMode] = field(default_factory=dict)
    archivable: set[int] = field(default_factory=set)
    revoked: list[int] = field(default_factory=list)


def is_pending(workspace: Workspace) -> bool:
    if withdrawn_graphs(workspace.store):
        return True
    with workspace.store.read() as connection:
        is_unchecked = connection.scalar(_unchecked_sessions(workspace).limit(1)) is not None
        return is_unchecked or compaction_request(connection, workspace.store.installation_id) is not None


def input_versions(workspace: Workspace) -> dict[str, str]:
    return {"privacy_policy": workspace.policy.fingerprint}


def run(workspace: Workspace, *, dry_run: bool = False) -> RedactionReport:
    store = workspace.store
    with store.read() as connection:
        session_ids = list(connection.scalars(_unchecked_sessions(workspace)))
    report = RedactionReport(is_dry_run=dry_run, checked_ids=session_ids)
    for ids in chunks(session_ids, _BATCH_SESSIONS):
        with store.read() if dry_run else store.write() as connection:
            review = _review(workspace, connection, ids, report)
            if not dry_run:
                _enforce(workspace, connection, review)
        if report.by_project:
            workspace.progress("Applying the privacy policy", report.sessions_checked, len(session_ids))
    if not dry_run:
        discard_withdrawn_graphs(store)
        compact_if_requested(store)
    return report


def sessions_looser_than_policy(workspace: Workspace, changed_ids: list[int]) -> int:
    """Compares the rows themselves with the policy: those of the sessions just handled, or all if there were none."""
    report = RedactionReport()
    with workspace.store.read() as connection:
        held = set(connection.scalars(workspace.store.held_sessions))
        for ids in chunks(held.intersection(changed_ids) if changed_ids else held):
            _review(workspace, connection, ids, report)
    return report.sessions_scrubbed + report.sessions_purged + report.archives_purged


def _unchecked_sessions(workspace: Workspace) -> Select[int]:
    is_unchecked = session_holder.c.enforced_policy.is_distinct_from(workspace.policy.fingerprint)
    return workspace.store.held_sessions.where(is_unchecked)


def _review(workspace: Workspace, connection: Connection, session_ids: list[int], report: RedactionReport) -> _Review:
    policy = workspace.policy
    in_force = policy.fingerprint
    choices = load_choices(connection, workspace.store.installation_id)
    workplaces = load_workplaces(connection, session_ids)
    turn_counts = _turns_by_mode(connection, session_ids)
    archived = archived_groups(connection, session_ids)
    installation_id = workspace.store.installation_id
    review = _Review()
    query = select(*session.c["id", "copilot", "native_id", "project", "redaction_mode", "title_mode"])
    for row in connection.execute(query.where(session.c.id.in_(session_ids))):
        report.sessions_checked += 1
        key = f"{row.copilot}:{row.native_id}"
        verdict = policy.verdict(workplaces[row.id])
        if verdict.opted_out_by:
            review.purged[row.id] = key
            report.sessions_purged += 1
            report.note(row.project, "purged")
            continue
        choice = choices.get(key)
        if choice and choice.made_under != in_force:
            choice = structs.replace(choice, made_under=None)
        mode = mode_to_keep(policy, workplaces[row.id], choice)
        review.holdings.append(Holding(row.id, mode, choice, in_force))
        kept = [group for group in archived[row.id] if verdict.may_archive or group.installation_id != installation_id]
        if verdict.may_archive:
            review.archivable.add(row.id)
        elif kept != archived[row.id]:
            review.revoked.append(row.id)
            report.archives_purged += 1
            report.note(row.project, "archive purged")
        has_loose_archive = any(is_looser(group.mode, strictest(mode, group.turn_mode)) for group in kept)
        has_loose_facts = is_looser(row.redaction_mode, mode) or is_looser(row.title_mode or mode, mode)
        loose_turns = sum(count for stored_mode, count in turn_counts[row.id].items() if is_looser(stored_mode, mode))
        if loose_turns or has_loose_archive or has_loose_facts:
            review.scrubbed[row.id] = mode
            report.sessions_scrubbed += 1
            report.turns_scrubbed += loose_turns
            report.note(row.project, f"scrubbed to {mode}")
    return review


def _turns_by_mode(connection: Connection, session_ids: Collection[int]) -> dict[int, dict[RedactionMode, int]]:
    counts: dict[int, dict[RedactionMode, int]] = defaultdict(dict)
    keys = (turn.c.session_id, turn.c.redaction_mode)
    query = select(*keys, func.count()).where(turn.c.session_id.in_(session_ids)).group_by(*keys)
    for session_id, mode, count in connection.execute(query):
        counts[session_id][mode] = count
    return counts


def _enforce(workspace: Workspace, connection: Connection, review: _Review) -> None:
    installation_id = workspace.store.installation_id
    _purge(workspace, connection, review.purged)
    purge_documents(connection, installation_id, review.revoked)
    _scrub(workspace, connection, review.scrubbed)
    save_holdings(connection, installation_id, review.holdings)
    dequeue(connection, installation_id, {holding.session_id for holding in review.holdings} - review.archivable)
    enqueue(connection, installation_id, review.archivable)


def _purge(workspace: Workspace, connection: Connection, session_keys: dict[int, str]) -> None:
    if not session_keys:
        return
    store = workspace.store
    release_sessions(connection, store.installation_id, session_keys)
    exclusions = load_exclusions(store.paths, workspace.policy.fingerprint)
    exclusions.sessions.update(map(workspace.hasher, session_keys.values()))
    save_exclusions(store.paths, exclusions)


def _scrub(workspace: Workspace, connection: Connection, modes: dict[int, RedactionMode]) -> None:
    if not modes:
        return
    redactor = workspace.redactor
    turns = load_turns(connection, modes)
    loose = [
        stored
        for session_id, own in turns.items()
        for stored in own
        if is_looser(stored.turn.redaction_mode, modes[session_id])
    ]
    for stored in loose:
        redactor.tighten_turn(stored.turn, modes[stored.session_id])
    save_turns(connection, [], loose)
    for session_id, mode in modes.items():
        _scrub_archive(workspace, connection, session_id, mode)
    titles = []
    query = select(*session.c["id", "title", "title_mode", "is_title_given", "redaction_mode"])
    for session_id, title, title_mode, is_given, session_mode in connection.execute(
        query.where(session.c.id.in_(modes))
    ):
        mode = modes[session_id]
        if is_given:
            title, title_mode = redactor.tighten_text(title, title_mode, mode), strictest(title_mode, mode)
        elif prompt := opening_prompt(stored.turn for stored in turns[session_id]):
            # A title can end in half a secret, which masking would miss, so it is made again.
            title, title_mode = title_from(prompt.content_preview), prompt.redaction_mode
        titles.append((title, title_mode, strictest(session_mode, mode), session_id))
    update_rows(connection, session, ("title", "title_mode", "redaction_mode"), titles)
    drop_derived(connection, workspace.store.installation_id, modes)
    refresh_sessions(connection, modes)


def _scrub_archive(workspace: Workspace, connection: Connection, session_id: int, floor: RedactionMode) -> None:
    tightened = []
    for document, turn_mode in load_documents(connection, session_id):
        if is_looser(document.redaction_mode, mode := strictest(floor, turn_mode)):
            content = workspace.redactor.text(document.content, mode)
            content_hash = workspace.hasher(content)
            tightened.append(document._replace(redaction_mode=mode, content=content, content_hash=content_hash))
    save_documents(connection, tightened)
