"""What the builders of made-up transcripts share."""

import itertools
import json
import uuid
from datetime import datetime, timedelta

START = "2026-10-01T09:00:00Z"
numbers = itertools.count(1)


def new_uuid():
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(next(numbers))))


class Log:
    """Each method adds records and returns the log. `save` writes the file."""

    def __init__(self, start, log_id=None):
        self.id = log_id or new_uuid()
        self.clock = datetime.fromisoformat(start)
        self.records = []

    def tick(self, seconds=5):
        self.clock += timedelta(seconds=seconds)
        return self.clock.isoformat().replace("+00:00", "Z")

    def add(self, record):
        self.records.append(record)
        return self

    def content(self):
        return b"".join(json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in self.records)

    def save(self, content=None):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.content() if content is None else content)
        return self
