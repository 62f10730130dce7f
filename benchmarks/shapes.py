"""The files of a history: as given, or rearranged into a shape that strains another part of the product."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

from benchmarks.errors import BenchmarkError

CLAUDE_FOLDERS = (".claude/projects", ".config/claude/projects")
CODEX_FOLDER = ".codex/sessions"
_PROJECTS = CLAUDE_FOLDERS[0]
_SMALL_SESSIONS = 20_000
_LINES_PER_SMALL_SESSION = 10
_PARENT_SESSIONS = 8
_CODEX_BYTES = 500_000_000
_SESSION_ID = re.compile(rb'"sessionId": ?"[^"]*"')
_RECORD_IDS = re.compile(rb'("(?:uuid|parentUuid|requestId|id|tool_use_id)": ?"[^"]+)"')
_UUID_END = re.compile(rb"(?<=-[0-9a-f]{4}-)[0-9a-f]{12}")
_MINUTE = re.compile(rb'(?<="timestamp":")\d{4}-\d\d-\d\dT\d\d:\d\d')

# Each is a path below the home folder, and bytes to append to it.
Files = Iterator[tuple[str, bytes]]


def as_given(home: Path) -> Files:
    _claude_sessions(home)
    for folder in (*CLAUDE_FOLDERS, CODEX_FOLDER):
        for path in sorted((home / folder).rglob("*.json*")):
            yield str(path.relative_to(home)), path.read_bytes()


def small_sessions(home: Path) -> Files:
    openings = []
    for path in _claude_sessions(home):
        with path.open("rb") as lines:
            openings.append((path.parent.name, b"".join(islice(lines, _LINES_PER_SMALL_SESSION))))
    for number, (project, opening) in enumerate(islice(cycle(openings), _SMALL_SESSIONS)):
        content = _RECORD_IDS.sub(rb'\g<1>x%d"' % number, _moved(opening, number))
        yield f"{_PROJECTS}/{project}/{_session_id(number)}.jsonl", content


def one_session(home: Path) -> Files:
    sessions = _claude_sessions(home)
    for path in sessions:
        yield f"{_PROJECTS}/{sessions[0].parent.name}/{_session_id(0)}.jsonl", _moved(path.read_bytes() + b"\n", 0)


def mostly_subagents(home: Path) -> Files:
    sessions = _claude_sessions(home)
    for number, path in enumerate(sessions):
        parent = number % _PARENT_SESSIONS
        stem = f"{_PROJECTS}/{sessions[parent].parent.name}/{_session_id(parent)}"
        content = _moved(path.read_bytes(), parent)
        if number == parent:
            yield f"{stem}.jsonl", content
        else:
            as_subagent = b'"isSidechain":true,"agentId":"a%x"' % number
            yield f"{stem}/subagents/agent-a{number:x}.jsonl", re.sub(rb'"isSidechain": ?false', as_subagent, content)


def mostly_codex(home: Path) -> Files:
    """The home's Codex rollouts, repeated under new ids, and one Claude Code session."""
    first = _claude_sessions(home)[0]
    yield str(first.relative_to(home)), first.read_bytes()
    rollouts = {path: path.read_bytes() for path in sorted((home / CODEX_FOLDER).rglob("rollout-*.jsonl"))}
    if not any(rollouts.values()):
        raise BenchmarkError(f"No rollouts are in {home / CODEX_FOLDER}. Pass a home folder that holds some.")
    for copy in range(max(1, _CODEX_BYTES // sum(map(len, rollouts.values())))):
        for path, content in rollouts.items():
            yield _renamed(bytes(path.relative_to(home)), copy).decode(), _renamed(content, copy)


SHAPES: dict[str, Callable[[Path], Files]] = {
    "as-given": as_given,
    "small-sessions": small_sessions,
    "one-session": one_session,
    "subagents": mostly_subagents,
    "codex": mostly_codex,
}


def _claude_sessions(home: Path) -> list[Path]:
    sessions = sorted(path for folder in CLAUDE_FOLDERS for path in (home / folder).glob("*/*.jsonl"))
    if not sessions:
        looked_in = " or ".join(str(home / folder) for folder in CLAUDE_FOLDERS)
        raise BenchmarkError(f"No transcripts are in {looked_in}. Pass the home folder that holds them.")
    return sessions


def _session_id(number: int) -> str:
    return str(uuid5(NAMESPACE_OID, str(number)))


def _moved(content: bytes, session_number: int) -> bytes:
    return _SESSION_ID.sub(b'"sessionId":"%s"' % _session_id(session_number).encode(), content)


def _renamed(content: bytes, copy: int) -> bytes:
    """Readers take records with the same ids or times for copies of each other, so both change."""
    content = _UUID_END.sub(lambda found: b"%012x" % (int(found[0], 16) ^ copy), content)
    return _MINUTE.sub(lambda found: _earlier(found[0], copy), content)


def _earlier(minute: bytes, minutes: int) -> bytes:
    moved = datetime.fromisoformat(minute.decode()) - timedelta(minutes=minutes)
    return moved.isoformat(timespec="minutes").encode()
