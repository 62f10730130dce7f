"""A scratch copy of a Claude Code history, which suites are free to change."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from benchmarks.errors import BenchmarkError

TRANSCRIPT_FOLDERS = (".claude/projects", ".config/claude/projects")


class History:
    def __init__(self, source_home: Path, folder: Path) -> None:
        self._folder = folder
        for name in TRANSCRIPT_FOLDERS:
            for file in (source_home / name).rglob("*.json*"):
                copy = folder / file.relative_to(source_home)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        sessions = [file for name in TRANSCRIPT_FOLDERS for file in (folder / name).glob("*/*.jsonl")]
        if not sessions:
            looked_in = " or ".join(str(source_home / name) for name in TRANSCRIPT_FOLDERS)
            raise BenchmarkError(f"No transcripts are in {looked_in}. Pass the home folder that holds them.")
        self.session_files = len(sessions)
        self.size_mb = sum(file.stat().st_size for file in folder.rglob("*.jsonl")) / 1e6
        self._median_session = sorted(sessions, key=lambda file: (file.stat().st_size, file))[len(sessions) // 2]

    def link_into(self, home: Path) -> None:
        for entry in self._folder.iterdir():
            (home / entry.name).symlink_to(entry)

    def grow(self) -> None:
        """Adds one prompt and one billed response to the session of median size."""
        shared = {
            "sessionId": self._median_session.stem,
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
        }
        prompt = {"type": "user", "uuid": str(uuid4()), "message": {"role": "user", "content": "Run the tests again."}}
        response = {
            "type": "assistant",
            "uuid": str(uuid4()),
            "parentUuid": prompt["uuid"],
            "requestId": f"req_{uuid4().hex}",
            "message": {
                "id": f"msg_{uuid4().hex}",
                "role": "assistant",
                "model": "claude-opus-4-6",
                "content": [{"type": "text", "text": "They pass."}],
                "usage": {"input_tokens": 100, "output_tokens": 10},
            },
        }
        with self._median_session.open("a") as file:
            file.write(
                "\n"
                + "".join(json.dumps(shared | record, separators=(",", ":")) + "\n" for record in (prompt, response))
            )
