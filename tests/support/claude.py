"""Builds made-up Claude Code transcripts."""

from tests.support.logs import START, Log, new_uuid, numbers

MODEL = "claude-opus-4-8"


def usage(input=100, output=10, cache_read=0, cache_write=0, **extra):
    return {
        "input_tokens": input,
        "output_tokens": output,
        "cache_read_input_tokens": cache_read,
        "cache_creation_input_tokens": cache_write,
        **extra,
    }


class ClaudeSession(Log):
    """Its records are 20 seconds apart."""

    def __init__(self, home, *, cwd="/home/dev/shop", start=START, session_id=None, branch="main", agent_id=None):
        self.home, self.cwd, self.branch, self.agent_id = home, cwd, branch, agent_id
        super().__init__(start, session_id)
        folder = home / ".claude" / "projects" / "".join(char if char.isalnum() else "-" for char in cwd)
        self.path = folder / (f"{self.id}/subagents/agent-{agent_id}.jsonl" if agent_id else f"{self.id}.jsonl")

    def add(self, kind, **fields):
        record = {
            "parentUuid": self.records[-1].get("uuid") if self.records else None,
            "isSidechain": bool(self.agent_id),
            "cwd": self.cwd,
            "sessionId": self.id,
            "version": "2.1.100",
            "gitBranch": self.branch,
            "type": kind,
            "uuid": new_uuid(),
            "timestamp": self.tick(20),
        }
        return super().add(record | ({"agentId": self.agent_id} if self.agent_id else {}) | fields)

    def wait(self, seconds):
        self.tick(seconds)
        return self

    def prompt(self, text="Add a coupon field.", **fields):
        return self.add("user", message={"role": "user", "content": text}, **fields)

    def line(self, blocks, *, message_id=None, model=MODEL, tokens=None, gateway=False, **fields):
        """One `assistant` line. Lines with the same `message_id` belong to one response."""
        message_id = message_id or f"msg_{next(numbers):024d}"
        message = {"id": message_id, "role": "assistant", "model": model, "content": blocks, "usage": tokens or usage()}
        request = {} if gateway else {"requestId": message_id.replace("msg_", "req_")}
        return self.add("assistant", message=message, **(request | fields))

    def reply(self, text="Done.", **options):
        return self.line([{"type": "text", "text": text}], **options)

    def call(self, name, arguments, output="ok", *, is_error=False, **options):
        """A response that calls one tool, and that call's result."""
        call_id = f"toolu_{next(numbers):024d}"
        self.line([{"type": "tool_use", "id": call_id, "name": name, "input": arguments}], **options)
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": is_error}
        return self.add("user", message={"role": "user", "content": [result]})

    def bash(self, command, output="ok", **options):
        return self.call("Bash", {"command": command}, output, **options)

    def subagent(self, agent_id="a1b2c3d"):
        start = self.clock.isoformat()
        return ClaudeSession(self.home, cwd=self.cwd, start=start, session_id=self.id, agent_id=agent_id)

    def fork(self, *, marked=True):
        """A new session that begins with a copy of this one's records."""
        fork = ClaudeSession(self.home, cwd=self.cwd, start=self.clock.isoformat())
        for record in self.records:
            mark = {"requestSessionId": self.id} if marked and record["type"] == "assistant" else {}
            fork.records.append(mark | record | {"sessionId": fork.id})
        return fork
