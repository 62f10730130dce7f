"""Routes that answer with what a query returned, encoded as the CLI's `--json` encodes it."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, get_args, get_origin, get_type_hints

import msgspec
from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute

PREFIX = "/api"
_NDJSON = "application/x-ndjson"
# Answers hold session text, which a browser's cache would keep after a scrub.
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, _HEADERS, "application/json")


def _lines_response(values: Iterator[object]) -> Response:
    lines = (msgspec.json.encode(value) + b"\n" for value in values)
    return StreamingResponse(lines, 200, _HEADERS, _NDJSON)


class QueryRoute(APIRoute):
    """The endpoint is a plain function. Its return type, any that msgspec can encode, is the documented answer.

    An `Iterator` is streamed, one value to a line. A `Response` is left to FastAPI.
    """

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        shape = get_type_hints(endpoint, include_extras=True)["return"]
        is_stream = get_origin(shape) is Iterator
        shape = get_args(shape)[0] if is_stream else shape
        self.answer_type = _NDJSON if is_stream else "application/json"
        self.answer_shape = None if isinstance(shape, type) and issubclass(shape, Response) else shape

        @functools.wraps(endpoint)
        def encoded(**arguments: Any) -> Response:
            answer = endpoint(**arguments)
            return _lines_response(answer) if is_stream else json_response(answer)

        options["response_model"] = None
        super().__init__(path, encoded if self.answer_shape else endpoint, **options)


def api_router(subject: str) -> APIRouter:
    """Its paths follow `/api`."""
    return APIRouter(prefix=PREFIX, tags=[subject], route_class=QueryRoute)
