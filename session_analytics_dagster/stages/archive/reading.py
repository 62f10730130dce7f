"""Finds the whole text of a session's turns in its transcripts."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import select

from session_analytics_dagster.domain.records import PREVIEW_CHARS, Transcript, Turn
from session_analytics_dagster.sources.discovery import SourceFile
from session_analytics_dagster.sources.parsing import Parser
from session_analytics_dagster.sources.reader import Skips
from session_analytics_dagster.stages.ingest.writing import parse_rules
from session_analytics_dagster.stages.workspace import Workspace
from session_analytics_dagster.store.tables.bookkeeping import session_source, source_file
from session_analytics_dagster.store.tables.sessions import session


class FoundText(NamedTuple):
    text: str
    path: str


@dataclass
class Reading:
    """Text that is not redacted yet, by turn key."""

    texts: dict[int, FoundText] = field(default_factory=dict)
    # Turns that the transcripts have more of than the store.
    deferred: set[int] = field(default_factory=set)


class TextFinder:
    def __init__(self, workspace: Workspace) -> None:
        self.files_read = 0
        self._store = workspace.store
        self._parser = Parser(parse_rules(workspace))
        # One file can hold many sessions, which then come one after the other.
        self._transcripts = lru_cache(1)(self._read)

    def find(self, session_id: int, lengths: Mapping[int, int], wanted: set[int]) -> Reading:
        """`lengths` holds the stored length of each of the session's turns, by key."""
        reading = Reading()
        missing = set(wanted)
        for path, turns in self._files_of(session_id) if wanted else ():
            for turn in turns:
                key, text = turn.turn_key, turn.content_preview
                stored_length = lengths.get(key, 0)
                if len(text) > stored_length:
                    reading.deferred.add(key)
                elif key in missing and len(text) >= min(stored_length, PREVIEW_CHARS):
                    if key not in reading.texts or len(text) > len(reading.texts[key].text):
                        reading.texts[key] = FoundText(text, path)
                    if len(text) == stored_length:
                        missing.remove(key)
            if not missing:
                break
        return reading

    def _files_of(self, session_id: int) -> Iterator[tuple[str, list[Turn]]]:
        """Newest first, since that is where a growing session has its new turns."""
        query = (
            select(session.c.copilot, session.c.native_id, source_file.c.path)
            .select_from(session.join(session_source).join(source_file))
            .where(session.c.id == session_id, source_file.c.installation_id == self._store.installation_id)
        )
        with self._store.read() as connection:
            rows = connection.execute(query).all()
        present = [(changed, *row) for row in rows if (changed := _last_changed(row.path)) is not None]
        for _, copilot, native_id, path in sorted(present, reverse=True):
            own = [each for each in self._transcripts(copilot, path) if each.native_id == native_id]
            yield path, [turn for transcript in own for turn in transcript.turns]

    def _read(self, copilot: str, path: str) -> list[Transcript]:
        self.files_read += 1
        return self._parser.read(SourceFile(copilot, path, group="", size=0, signature="", path_hash=""), Skips())


def _last_changed(path: str) -> float | None:
    try:
        return os.path.getmtime(path)
    except OSError:
        return None
