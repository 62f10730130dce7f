"""Embeddings from an Ollama server."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import httpx
import msgspec

from session_analytics_dagster.backends.embedding.embedder import ModelFacts, Reply
from session_analytics_dagster.backends.errors import ModelUnavailableError
from session_analytics_dagster.backends.ollama_errors import explained_ollama, ollama_http

# A batch on a processor alone, after the model has loaded.
_EMBED_SECONDS = 300
_LISTING_SECONDS = 10


class _Shown(msgspec.Struct):
    # Old servers do not say.
    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None


class _Listed(msgspec.Struct):
    name: str
    digest: str | None = None


class _Listing(msgspec.Struct):
    models: list[_Listed]


class _Embedded(msgspec.Struct):
    model: str = ""
    embeddings: list[Any] = []


class OllamaBackend:
    """Speaks HTTP itself, as Ollama's client would turn `true` or "1" in a vector into a number unnoticed."""

    def __init__(self, url: str, model: str) -> None:
        self._url, self._model = url, model
        self._client = ollama_http(url, model, _EMBED_SECONDS)

    def describe(self) -> ModelFacts:
        with explained_ollama(self._url):
            shown = _show(self._client, self._model)
            digests = {model.name.lower(): model.digest for model in _installed(self._client)}
        # A chat model can answer a request for embeddings, with vectors that mean little.
        if not _can_embed(shown):
            raise ModelUnavailableError(
                f"{self._model!r} is not an embedding model. Choose one that is, such as all-minilm."
            )
        facts = shown.model_info or {}
        window = facts.get(f"{facts.get('general.architecture')}.context_length")
        return ModelFacts(window if isinstance(window, int) else None, digests.get(_tagged(self._model)))

    def embed(self, texts: Sequence[str]) -> Reply:
        with explained_ollama(self._url):
            response = self._client.post("api/embed", json={"model": self._model, "input": texts, "truncate": False})
            reply = msgspec.convert(response.json(), _Embedded)
        if not reply.model:
            raise ModelUnavailableError("Ollama did not say which model made the vectors. Update the server.")
        return Reply(_tagged(reply.model), reply.embeddings)

    def close(self) -> None:
        self._client.close()


def ollama_models(url: str) -> list[str]:
    with explained_ollama(url), closing(ollama_http(url, "", _LISTING_SECONDS)) as client:
        return sorted(model.name for model in _installed(client) if _can_embed(_show(client, model.name)))


def _installed(client: httpx.Client) -> list[_Listed]:
    return msgspec.convert(client.get("api/tags").json(), _Listing).models


def _show(client: httpx.Client, model: str) -> _Shown:
    return msgspec.convert(client.post("api/show", json={"model": model}).json(), _Shown)


def _can_embed(shown: _Shown) -> bool:
    return shown.capabilities is None or "embedding" in shown.capabilities


def _tagged(model: str) -> str:
    """Ollama repeats a name as it was asked for, so `M` and `m:latest` would pass for two models."""
    return model.lower() if ":" in model.rpartition("/")[2] else f"{model.lower()}:latest"
