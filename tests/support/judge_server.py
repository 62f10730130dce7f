"""A scripted model server on loopback that speaks both Ollama's chat route and OpenAI's."""

import json
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


@dataclass
class Reply:
    content: object = ""
    finish: str = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Sent as it is, in place of the route's envelope.
    body: str | None = None


def judged_turn(request):
    return json.loads(request["messages"][-1]["content"])["turn"]


def by_keywords(request):
    """Labels that a test can foresee from a turn's text."""
    turn = judged_turn(request)
    text = turn["text"].lower()
    is_wrong = "wrong" in text
    labels = {
        "rework_detected": "again" in text,
        "sentiment": "FRUSTRATED" if is_wrong else "NEUTRAL",
        "interaction_quality": 1 if is_wrong else 4,
    }
    if turn["role"] == "assistant":
        return labels | {"response_helpful": not is_wrong}
    return labels | {
        "user_corrects_agent": is_wrong,
        "user_asks_question": "?" in text,
        "user_gives_command": "?" not in text,
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_GET(self):
        self._send(Reply(body=json.dumps({"models": [{"model": "tiny"}], "data": [{"id": "tiny"}]})))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        time.sleep(self.server.latency_seconds)
        answer = self.server.answer(request)
        self._send(answer if isinstance(answer, Reply) else Reply(answer))

    def _send(self, reply):
        content = reply.content if isinstance(reply.content, str) else json.dumps(reply.content)
        message = {"role": "assistant", "content": content}
        envelope = {"message": message, "done": True, "done_reason": reply.finish}
        if self.path.startswith("/v1"):
            envelope = {"choices": [{"message": message, "finish_reason": reply.finish}]}
        body = (json.dumps(envelope) if reply.body is None else reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class JudgeServer(ThreadingHTTPServer):
    """Set `answer` to a function from the request to a `Reply`, or to its content."""

    request_queue_size = 256

    def __init__(self, latency_seconds: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.latency_seconds = latency_seconds
        self.answer = by_keywords
        self.requests: list[dict] = []

    @property
    def environment(self):
        return {"CCT_SA_OLLAMA_URL": self.url, "CCT_SA_JUDGE_BASE_URL": f"{self.url}/v1", "CCT_SA_JUDGE_MODEL": "tiny"}

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
