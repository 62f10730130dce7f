"""Calls the API in this process, as a program on the same machine would."""

from fastapi.testclient import TestClient
from session_analytics_api.app import create_app

ADDRESS = "http://127.0.0.1:8765"


class ApiClient(TestClient):
    def __init__(self, app=None):
        super().__init__(app or create_app(), base_url=ADDRESS)

    def json(self, path, **parameters):
        """The answer to a GET that must succeed."""
        response = self.get(path, params=parameters or None)
        assert response.status_code == 200, response.text
        return response.json()
