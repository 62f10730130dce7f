"""Reads files and redacts them in memory, in worker processes when there is enough to read.

Workers import this module, so it must stay clear of the store and of Dagster.
"""

import gc
import multiprocessing
import os
import re
import signal
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import groupby
from pathlib import Path

import msgspec
from msgspec import Struct

from session_analytics_dagster.config.text_rules import load_digester, load_redactor
from session_analytics_dagster.domain.choices import Choice, mode_to_write, prevailing_choice
from session_analytics_dagster.domain.errors import AnalyticsError
from session_analytics_dagster.domain.hashing import KeyedHasher
from session_analytics_dagster.domain.policy import PrivacyPolicy, Workplace
from session_analytics_dagster.domain.records import RedactionMode, Transcript
from session_analytics_dagster.domain.storable import storable
from session_analytics_dagster.sources.discovery import SourceFile
from session_analytics_dagster.sources.git_checkout import inspect_workplace
from session_analytics_dagster.sources.reader import Skips, reader_for

_TASK_BYTES = 8 * 2**20
# Below this, starting workers takes longer than it saves.
_PARALLEL_FROM_BYTES = 24 * 2**20
# The one writer cannot keep up with more.
_MAX_WORKERS = 4
_ESCAPE = re.compile(rb"\\(u0000|.)")


class ParseRules(Struct):
    policy: PrivacyPolicy
    requested_choice: Choice | None
    remembered_choices: dict[str, Choice]
    text_key: bytes
    error_key: bytes

    def choice_for(self, session_key: str) -> Choice | None:
        return prevailing_choice(self.remembered_choices.get(session_key), self.requested_choice)


class RedactedTranscript(Struct, array_like=True):
    """The only form in which a transcript reaches the store. One that is opted out has no content."""

    transcript: Transcript
    workplaces: list[Workplace]
    mode: RedactionMode


class ParsedFile(Struct, array_like=True):
    source: SourceFile
    transcripts: list[RedactedTranscript]
    skips: Skips


class Parser:
    def __init__(self, rules: ParseRules) -> None:
        self._rules = rules
        self._redactor = load_redactor(KeyedHasher(rules.text_key))
        self._digester = load_digester(KeyedHasher(rules.text_key), KeyedHasher(rules.error_key))
        self._inspect = cache(inspect_workplace)

    def read(self, source: SourceFile, skips: Skips) -> list[Transcript]:
        """The file's transcripts, not yet redacted. A file that cannot be read is a skip, never a failure."""
        try:
            return list(reader_for(source.copilot).read(Path(source.path), self._digester, skips))
        except OSError as error:
            skips.add(0, f"cannot be read: {error.strerror}")
        except Exception as error:
            # The exception's own text could quote the file.
            skips.add(0, f"the reader failed with {type(error).__name__}")
        return []

    def parse(self, sources: list[SourceFile]) -> bytes:
        """Returns JSON, which crosses between processes faster than a pickle."""
        parsed = []
        for source in sources:
            skips = Skips()
            transcripts = [self._redacted(transcript) for transcript in self.read(source, skips)]
            printable = msgspec.structs.replace(source, path=storable(source.path), group="")
            parsed.append(ParsedFile(printable, transcripts, skips))
        return _without_nul(msgspec.json.encode(parsed))

    def _redacted(self, transcript: Transcript) -> RedactedTranscript:
        policy = self._rules.policy
        workplaces = [self._inspect(directory) for directory in transcript.directories]
        if policy.verdict(workplaces).opted_out_by:
            return RedactedTranscript(Transcript(transcript.copilot, transcript.native_id), workplaces, "metadata-only")
        mode = mode_to_write(policy, workplaces, self._rules.choice_for(transcript.session_key))
        for turn in transcript.turns:
            self._redactor.redact_turn(turn, mode)
        transcript.title = self._redactor.preview(transcript.title, mode) if transcript.title else None
        return RedactedTranscript(transcript, workplaces, mode)


def parse_files(sources: list[SourceFile], rules: ParseRules) -> Iterator[list[ParsedFile]]:
    """Yields whole groups of files, in a fixed order."""
    tasks = list(_tasks(sources))
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(tasks))
    if workers > 1 and sum(source.size for source in sources) >= _PARALLEL_FROM_BYTES:
        results = _parse_in_workers(tasks, rules, workers)
    else:
        results = map(Parser(rules).parse, tasks)
    yield from map(msgspec.json.Decoder(list[ParsedFile]).decode, results)


def _tasks(sources: list[SourceFile]) -> Iterator[list[SourceFile]]:
    task: list[SourceFile] = []
    size = 0
    ordered = sorted(sources, key=lambda source: (source.copilot, source.group, source.path))
    for _, group in groupby(ordered, key=lambda source: (source.copilot, source.group)):
        for source in group:
            task.append(source)
            size += source.size
        if size >= _TASK_BYTES:
            yield task
            task, size = [], 0
    if task:
        yield task


def _parse_in_workers(tasks: list[list[SourceFile]], rules: ParseRules, workers: int) -> Iterator[bytes]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker, (rules,))
    # Only a few results wait at a time, so memory does not grow with the history.
    waiting: deque[Future[bytes]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(_parse_task, task))
            if len(waiting) > 8 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise AnalyticsError(
            "A process that reads transcripts was killed, perhaps for lack of memory. "
            "What was read is stored; run the command again for the rest."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


_worker_parser: Parser


def _start_worker(rules: ParseRules) -> None:
    global _worker_parser
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker_parser = Parser(rules)
    gc.freeze()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _parse_task(task: list[SourceFile]) -> bytes:
    return _worker_parser.parse(task)


def _without_nul(document: bytes) -> bytes:
    """PostgreSQL cannot store NUL in text."""
    if rb"\u0000" not in document:
        return document
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] == b"u0000" else escape[0], document)
