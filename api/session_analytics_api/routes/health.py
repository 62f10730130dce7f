"""Whether the server is up. It needs neither settings nor a store."""

from dataclasses import dataclass
from typing import Literal

from session_analytics_api.routing import api_router

router = api_router("health")


@dataclass(frozen=True)
class Alive:
    status: Literal["ok"]


@router.get("/health")
def health() -> Alive:
    return Alive("ok")
