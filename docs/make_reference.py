"""Writes config.md from the models. Run `make docs` after changing a key."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from airflow_provider_monitor.config.alert import AlertConfig
from airflow_provider_monitor.config.block import Block, blocks_in
from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.time import format_duration

PAGE = Path(__file__).with_name("config.md")
INTRO = """\
# Config reference

<!-- Made by `make docs` from the models. Edit those, and not this page. -->

Every key of a section's file and of an [alert's](#alertconfig). [Writing a section](sections.md) and
[Alerts](alerts.md) explain them with examples, and `monitor schema` prints a section's as JSON Schema.
A list of one may be written as that one item.
"""


def reference() -> str:
    blocks = [SectionConfig, Locator, AlertConfig]
    for block in blocks:
        for info in block.model_fields.values():
            blocks += [found for found in blocks_in(info.annotation) if found not in blocks]
    return "\n".join([INTRO, *("\n".join(_table(block)) + "\n" for block in blocks)])


def _table(block: type[Block]) -> Iterator[str]:
    is_locator = issubclass(block, Locator) and block is not Locator
    inherited = " It also has the keys of a [Locator](#locator)." if is_locator else ""
    yield f"## {block.__name__}\n\n{' '.join(block.__doc__.split())}{inherited}"
    own = {n: i for n, i in block.model_fields.items() if not (is_locator and n in Locator.model_fields)}
    if own:
        yield "\n| Key | Default | Meaning |\n|---|---|---|"
    for name, info in own.items():
        links = "".join(f" See [{b.__name__}](#{b.__name__.lower()})." for b in blocks_in(info.annotation))
        default = "required" if info.is_required() else "" if info.default_factory else _written(info.default)
        yield f"| `{info.alias or name}` | {default} | {' '.join(info.description.split())}{links} |"


def _written(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_written, value))
    if isinstance(value, timedelta):
        return f"`{format_duration(value.total_seconds())}`"
    return "" if value in (None, "", {}) else f"`{str(value).lower() if isinstance(value, bool) else value}`"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
