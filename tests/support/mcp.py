"""Calls the MCP server with the real client."""

import os
from contextlib import closing, contextmanager

import mcp
from anyio.from_thread import start_blocking_portal

from session_analytics_dagster.mcp.reader import Reader
from session_analytics_dagster.mcp.server import build_server
from tests.support.product import COMMAND


class McpClient:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def request(self, method, *arguments):
        return self._portal.call(getattr(self._client, method), *arguments)

    def call(self, name, **arguments):
        return self.request("call_tool", name, arguments)

    def value(self, name, **arguments):
        """The result of a call that must be sound."""
        result = self.call(name, **arguments)
        assert not result.is_error, result
        return result.structured_content


@contextmanager
def _connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(server)) as client:
        yield McpClient(portal, client)


def mcp_over_stdio(command=COMMAND):
    return _connected(mcp.StdioServerParameters(command=command[0], args=[*command[1:], "mcp"], env=dict(os.environ)))


@contextmanager
def mcp_in_process():
    with closing(Reader(None)) as reader, _connected(build_server(reader)) as client:
        yield client
