"""Finds the transcripts on this machine, and tells whether one has changed without opening it."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from session_analytics_dagster.domain.hashing import KeyedHasher
from session_analytics_dagster.sources.reader import reader_for


class SourceFile(Struct, array_like=True, gc=False):
    copilot: str
    path: str
    group: str
    size: int
    signature: str
    path_hash: str


def roots_of(copilot: str, configured: Mapping[str, Sequence[str]]) -> list[Path]:
    roots = [Path(root) for root in configured.get(copilot, ())] or reader_for(copilot).default_roots()
    return list({os.path.realpath(root): root.absolute() for root in reversed(roots)}.values())[::-1]


def discover(copilot: str, roots: Sequence[Path], hasher: KeyedHasher) -> list[SourceFile]:
    reader = reader_for(copilot)
    files = {}
    for root in roots:
        for path, group in reader.find(root):
            try:
                status = os.stat(path)
            except OSError:
                continue
            if stat.S_ISREG(status.st_mode):
                # The change time shows a rewrite that kept the size and the modification time.
                signature = f"{reader.VERSION}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
                path_hash = hasher(os.fsencode(f"{copilot}:{path}"))
                files[path] = SourceFile(copilot, path, group, status.st_size, signature, path_hash)
    return list(files.values())


def files_under(root: Path, suffixes: tuple[str, ...]) -> Iterator[str]:
    """Follows linked folders, each once, so that a loop of links ends."""
    if root.name.lower().endswith(suffixes) and os.path.isfile(root):
        yield str(root)
        return
    folders, visited = [str(root)], {os.path.realpath(root)}
    while folders:
        try:
            entries = list(os.scandir(folders.pop()))
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif entry.name.lower().endswith(suffixes):
                yield entry.path
            elif entry.is_symlink() and (target := os.path.realpath(entry.path)) not in visited:
                visited.add(target)
                if not root.resolve().is_relative_to(target):
                    folders.append(entry.path)
