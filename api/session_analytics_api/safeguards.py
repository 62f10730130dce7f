"""Middleware that bounds a request's body and keeps a fault's details out of answers and logs."""

import logging
import traceback

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from session_analytics_api.errors import Problem
from session_analytics_api.routing import json_response

MAX_BODY_BYTES = 1_000_000
FAULT = "This is a fault in session-analytics. What was stored is intact; the server's terminal shows where it failed."

log = logging.getLogger(__name__)


class BodyLimit:
    """Starlette's own limit answers in plain text that does not state the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_BODY_BYTES:
                raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes. Send less.")
            return message

        await self._app(scope, receive_within_limit, send)


class FaultBarrier:
    """Logs where a fault happened but not its message, which can quote session text or a key."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_answered = False

        async def send_and_note(message: Message) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        except Exception as error:
            if scope["type"] != "http":
                raise
            log.error(
                "A request failed:\n%s%s", "".join(traceback.format_tb(error.__traceback__)), type(error).__name__
            )
            if not has_answered:
                await json_response(Problem(FAULT), 500)(scope, receive, send)
