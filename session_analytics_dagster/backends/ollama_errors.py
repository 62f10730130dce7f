"""An Ollama client whose failures name the cause and the remedy."""

from contextlib import AbstractContextManager
from functools import partial

import httpx
import ollama

from session_analytics_dagster.backends.errors import ModelError, ModelUnavailableError, PromptTooLongError
from session_analytics_dagster.backends.http import (
    client_options,
    common_refusal,
    explained_transport,
    says_too_long,
    shown_address,
)


def ollama_client(url: str, model: str, timeout_seconds: float) -> ollama.Client:
    """Make each call inside `explained_ollama(url)`; it then raises nothing but a `ModelError`."""
    return ollama.Client(url, **client_options(url, timeout_seconds, partial(_refusal, _server(url), model)))


def ollama_http(url: str, model: str, timeout_seconds: float) -> httpx.Client:
    """The same, for requests and replies that Ollama's own client would alter."""
    return httpx.Client(base_url=url, **client_options(url, timeout_seconds, partial(_refusal, _server(url), model)))


def explained_ollama(url: str) -> AbstractContextManager[None]:
    return explained_transport(_server(url), "Start it with `ollama serve`, or set CCT_SA_OLLAMA_URL to its address.")


def _server(url: str) -> str:
    return f"Ollama at {shown_address(url)}"


def _refusal(server: str, model: str, response: httpx.Response) -> ModelError:
    said = response.text.lower()
    if response.status_code == httpx.codes.NOT_FOUND and "model" not in said:
        return ModelUnavailableError(
            f"There is no {server}. Set CCT_SA_OLLAMA_URL to its address, with no /api or /v1 at the end."
        )
    if response.status_code == httpx.codes.NOT_FOUND or "invalid model name" in said:
        return ModelUnavailableError(
            f"{server} has no model {model!r}. Run `ollama pull {model}`, or choose one from `ollama list`."
        )
    if "does not support chat" in said:
        return ModelUnavailableError(f"{model!r} is not a chat model. Choose one from `ollama list` that is.")
    if "support embedding" in said:
        return ModelUnavailableError(f"{model!r} is not an embedding model. Choose one from `ollama list` that is.")
    if "more system memory" in said:
        return ModelUnavailableError(f"{server} has too little memory for {model!r}. Choose a smaller model.")
    if says_too_long(response):
        return PromptTooLongError(model)
    return common_refusal(server, response)
