"""The Port Selwen Courier: a made-up newspaper on loopback, to try the monitor on and to test it against."""

from airflow_provider_monitor.demo.config_files import DEFAULT_PORT, write_configs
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
