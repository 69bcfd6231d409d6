"""The Markdown that Airflow shows under "Dag Docs"."""

import re

from airflow_provider_monitor.config.section import Section

_HOW_TO = """\
### Trigger it with

| Parameter | To |
|---|---|
| `since`, `until` | Backfill those days in one run. |
| `urls` | Add missed articles. |
| `replay` | Run today's filters over stored pages, with no request. |
| `retry` | Try failed and quarantined links now. |

Airflow's own **Backfill** works too: each run collects the whole days that its interval touches, in {zone}.
Airflow skips dates that already have a run, as every date that was polled does. To collect those again,
choose **All Runs** (`--reprocess-behavior completed`), or use `since` and `until`.
"""


def section_docs(section: Section) -> str:
    parts = [f"### {section.path.name}", _fenced(section.source, "yaml")]
    if section.site_source:
        parts += ["### The site's defaults", _fenced(section.site_source, "yaml")]
    return "\n\n".join([*parts, _HOW_TO.format(zone=section.timezone)])


def broken_docs(mistakes: list[str]) -> str:
    return "### This section is not polled until its file is mended\n\n" + _fenced(
        "\n".join(mistakes), "text"
    )


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
