"""An Airflow that runs only its API server, which is all that the pages need."""

import json
import socket
from contextlib import contextmanager
from pathlib import Path

import httpx

from airflow_provider_monitor.demo.launcher import LocalAirflow

ROOT = Path(__file__).parents[2]
ROLES = {"admin": "admin", "viewer": "viewer", "outsider": "user"}


class WebOnlyAirflow(LocalAirflow):
    def __init__(self, home, dags, extra):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        users = ",".join(f"{name}:{role}" for name, role in ROLES.items())
        super().__init__(home, dags, port, {"AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": users} | extra)
        password = self.password
        (self.home / "passwords.json").write_text(json.dumps(dict.fromkeys(ROLES, password)))

    @contextmanager
    def serving(self):
        try:
            self.start_component("api-server")
            self._wait_until_up()
            yield
        finally:
            self._stop()

    def client(self, user):
        """Logged in with a cookie, as a browser is."""
        client = httpx.Client(base_url=self.url, trust_env=False, timeout=120)
        login = client.post("/auth/token", json={"username": user, "password": self.password})
        client.cookies.set("_token", login.json()["access_token"])
        return client
