"""A stand-in for Ollama's embedding API whose vectors count topic words, so that a test can work out each cosine."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

TOPICS = ("coupon", "login", "docker", "probe")


def topic_vector(text):
    return [float(text.count(topic)) for topic in TOPICS]


class EmbeddingServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = 0
        # The sessions' texts that were embedded.
        self.texts = []
        self.vector = topic_vector
        self.window_tokens = None
        # Called with a request's texts. What it returns, a status and a body, is sent instead of the vectors.
        self.intercept = lambda texts: None

    def answer(self, path, asked):
        self.requests += 1
        if path == "/api/tags":
            return 200, {"models": [{"name": "topics:latest", "digest": "d1"}]}
        if path == "/api/show":
            facts = {"general.architecture": "bert", "bert.context_length": self.window_tokens}
            return 200, {"capabilities": ["embedding"], "model_info": facts}
        if asked["input"] == ["probe"]:
            return 200, {"model": asked["model"], "embeddings": [topic_vector("probe")]}
        if answer := self.intercept(asked["input"]):
            return answer
        self.texts += asked["input"]
        return 200, {"model": asked["model"], "embeddings": list(map(self.vector, asked["input"]))}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        status, body = self.server.answer(self.path, asked)
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@contextmanager
def embedding_server(monkeypatch):
    """Runs the server, and configures the product to use it."""
    with EmbeddingServer() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("CCT_SA_OLLAMA_URL", server.url)
        monkeypatch.setenv("CCT_SA_EMBED_MODEL", "topics")
        try:
            yield server
        finally:
            server.shutdown()
