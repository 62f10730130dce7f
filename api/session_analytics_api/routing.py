"""Routes that answer with what a query returned, encoded as the CLI's `--json` encodes it."""

import functools
from collections.abc import Callable
from typing import Any, get_type_hints

import msgspec
from fastapi import APIRouter, Response
from fastapi.routing import APIRoute

PREFIX = "/api"
# Answers hold session text, which a browser's cache would keep after a scrub.
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, _HEADERS, "application/json")


class QueryRoute(APIRoute):
    """The endpoint is a plain function. Its return type, any that msgspec can encode, is the documented answer.

    One that is declared to return a `Response`, such as a stream, is left to FastAPI.
    """

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        shape = get_type_hints(endpoint, include_extras=True)["return"]
        self.answer_shape = None if isinstance(shape, type) and issubclass(shape, Response) else shape

        @functools.wraps(endpoint)
        def encoded(**arguments: Any) -> Response:
            return json_response(endpoint(**arguments))

        options["response_model"] = None
        super().__init__(path, encoded if self.answer_shape else endpoint, **options)


def api_router(subject: str) -> APIRouter:
    """Its paths follow `/api`."""
    return APIRouter(prefix=PREFIX, tags=[subject], route_class=QueryRoute)
