"""Serves the Studio's static export at `/`."""

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from session_analytics_api.routing import PREFIX
from session_analytics_dagster.config.bundled import bundled_path

EXPORT = "studio/out"
_NO_ROUTE = f"There is no such route. {PREFIX}/openapi.json lists them."
# The export has no inline script or style, so none needs allowing, and nothing comes from another address.
_CONTENT_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


class _Pages(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        if f"{scope['path']}/".startswith(f"{PREFIX}/"):
            raise HTTPException(404, _NO_ROUTE)
        response = await super().get_response(path, scope)
        # These files are named after their content. Any other must not outlive an upgrade.
        is_lasting = response.status_code < 400 and scope["path"].startswith("/_next/static/")
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if is_lasting else "no-cache"
        response.headers["Content-Security-Policy"] = _CONTENT_POLICY
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["X-Content-Type-Options"] = "nosniff"
        # A page elsewhere could frame the Settings and steer a click.
        response.headers["X-Frame-Options"] = "DENY"
        return response


def add_studio(app: FastAPI) -> None:
    folder = bundled_path(EXPORT)
    if folder.is_dir():
        # As the last resort rather than a mount, so that a wrong method on a route is still a 405.
        app.router.default = _Pages(directory=folder, html=True)
    else:
        app.add_route("/", lambda _request: RedirectResponse(f"{PREFIX}/openapi.json"), include_in_schema=False)
