"""A chat model served by Ollama."""

from collections.abc import Sequence

import ollama

from session_analytics_dagster.backends.chat import ChatModel, Message, Schema
from session_analytics_dagster.backends.ollama_errors import explained_ollama, ollama_client
from session_analytics_dagster.config.settings import JudgeChoice

_SMALLEST_DEFAULT_WINDOW = 4096
_BYTES_PER_TOKEN = 3
_THINKING_TOKENS = 4096


class OllamaChat(ChatModel):
    def __init__(self, choice: JudgeChoice, url: str, timeout_seconds: float) -> None:
        super().__init__(choice)
        self._url = url
        self._always_thinks = False
        self._client = ollama_client(url, self.model, timeout_seconds)

    def list_models(self) -> list[str]:
        with explained_ollama(self._url):
            return sorted(each.model for each in self._client.list().models if each.model)

    def close(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]

    def _complete(self, messages: Sequence[Message], schema: Schema, answer_tokens: int) -> str:
        always_thinks = self._always_thinks
        reply = self._chat(messages, schema, answer_tokens + _THINKING_TOKENS * always_thinks)
        if reply.done_reason != "length":
            return reply.message.content or ""
        if always_thinks or not reply.message.thinking:
            raise self._cut_off()
        # Some models cannot be told not to think, and their thinking counts against the answer's limit.
        self._always_thinks = True
        return self._complete(messages, schema, answer_tokens)

    def _chat(self, messages: Sequence[Message], schema: Schema, answer_tokens: int) -> ollama.ChatResponse:
        options = {"temperature": 0, "num_predict": answer_tokens}
        tokens = sum(len(each["content"].encode()) for each in messages) // _BYTES_PER_TOKEN + answer_tokens
        if tokens > _SMALLEST_DEFAULT_WINDOW:
            # Each new size reloads the model, so few sizes are used.
            options["num_ctx"] = 1 << tokens.bit_length()
        request = {"model": self.model, "messages": list(messages), "format": schema, "options": options}
        with explained_ollama(self._url):
            # The client's `chat` cannot send `truncate`, and without it Ollama cuts a long prompt silently.
            return self._client._request(
                ollama.ChatResponse,
                "POST",
                "/api/chat",
                json=request | {"stream": False, "think": False, "truncate": False},
            )
