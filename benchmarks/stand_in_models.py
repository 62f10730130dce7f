"""An Ollama that answers at once, so that routes which need labels or embeddings have some."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

_MODEL = "stand-in:latest"
_DIMENSIONS = 256


@contextmanager
def stand_in_models() -> Iterator[dict[str, str]]:
    """Gives the variables that point the judge and the embeddings at it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield {
                "CCT_SA_OLLAMA_URL": f"http://127.0.0.1:{server.server_port}",
                **dict.fromkeys(("CCT_SA_JUDGE_BACKEND", "CCT_SA_EMBED_BACKEND"), "ollama"),
                **dict.fromkeys(("CCT_SA_JUDGE_MODEL", "CCT_SA_EMBED_MODEL"), _MODEL),
            }
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._answer({"models": [{"name": _MODEL, "model": _MODEL}]})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/embed":
            self._answer({"model": _MODEL, "embeddings": list(map(_word_counts, request["input"]))})
        elif self.path == "/api/chat":
            self._answer({"message": {"role": "assistant", "content": json.dumps(_instance(request["format"]))}})
        else:
            self._answer({"model_info": {}})

    def log_message(self, *_: Any) -> None:
        pass

    def _answer(self, value: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


def _word_counts(text: str) -> list[float]:
    counts = [0.01] * _DIMENSIONS
    for word in set(text.split()):
        counts[zlib.crc32(word.encode()) % _DIMENSIONS] += 1
    return counts


def _instance(schema: dict[str, Any]) -> Any:
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return _instance(schema["anyOf"][0])
    if "properties" in schema:
        return {name: _instance(part) for name, part in schema["properties"].items()}
    kind = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    return {"boolean": True, "string": "Text.", "integer": 1, "number": 1, "array": [], "null": None}[kind]
