"""The Port Selwen Courier: a made-up newspaper on loopback, to try the monitor on and to test it against."""

from pathlib import Path

from airflow_provider_monitor.demo.faults import DemoBlock, Fault, Faults, Reply
from airflow_provider_monitor.demo.newspaper import Newspaper
from airflow_provider_monitor.demo.server import serve
from airflow_provider_monitor.demo.stories import SECTIONS, DemoStory, Feature

__all__ = [
    "DEFAULT_PORT",
    "SECTIONS",
    "DemoBlock",
    "DemoStory",
    "Fault",
    "Faults",
    "Feature",
    "Newspaper",
    "Reply",
    "serve",
    "write_configs",
]

DEFAULT_PORT = 8765

_SHIPPED = Path(__file__).with_name("section_configs") / "demo"
_SHIPPED_URL = f"http://127.0.0.1:{DEFAULT_PORT}"


def write_configs(folder: Path, base_url: str) -> Path:
    """Copies the configs to `folder/demo`, pointed at `base_url`, and returns that folder."""
    site = folder / _SHIPPED.name
    site.mkdir(parents=True, exist_ok=True)
    for file in _SHIPPED.glob("*.yaml"):
        text = file.read_text(encoding="utf-8").replace(_SHIPPED_URL, base_url.rstrip("/"))
        (site / file.name).write_text(text, encoding="utf-8")
    return site
