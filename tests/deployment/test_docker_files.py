import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

DOCKER = Path(__file__).parents[2] / "docker"


@pytest.fixture
def made_secrets(tmp_path):
    def make(folder):
        (tmp_path / folder).mkdir(exist_ok=True)
        subprocess.run([shutil.copy(DOCKER / "make-secrets", tmp_path / folder)], check=True)
        return dict(line.split("=", 1) for line in (tmp_path / folder / ".env").read_text().splitlines())

    return make


def test_secrets_are_random_private_and_never_replaced(made_secrets, tmp_path):
    first = made_secrets("one")
    assert not set(first.values()) & set(made_secrets("two").values())
    assert made_secrets("one") == first
    assert (tmp_path / "one" / ".env").stat().st_mode & 0o077 == 0


def test_compose_demands_every_secret(made_secrets):
    text = (DOCKER / "compose.yaml").read_text()
    assert set(re.findall(r"\$\{(\w+):\?", text)) == set(made_secrets("one"))
    assert set(re.findall(r"\$\{(\w+):-", text)) == {"PORT", "SECTION_CONFIGS"}


def test_only_the_web_ui_is_published_and_on_loopback():
    services = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]
    [port] = [port for service in services.values() for port in service.get("ports", [])]
    assert port.startswith("127.0.0.1:")


def test_the_image_does_not_run_as_root():
    assert int(re.findall(r"(?m)^USER (.*)", (DOCKER / "Dockerfile").read_text())[-1]) > 0
