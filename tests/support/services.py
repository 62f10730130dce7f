"""What tests of real services share."""

import os
import socket

import pytest


def require_service(found, reason):
    """Skip when the service is missing. CI installs every service, so there it is a failure."""
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    return pytest.skip(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
