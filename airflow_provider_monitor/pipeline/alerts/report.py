"""An alert's report, as HTML for e-mail, as plain text or as CSV."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib.resources import files
from zoneinfo import ZoneInfo

from markupsafe import Markup

from airflow_provider_monitor.model.clipping import Clipping
from airflow_provider_monitor.model.spreadsheet import csv_lines
from airflow_provider_monitor.model.urls import resolve
from airflow_provider_monitor.query.snippet import Snippet

_COLUMNS = ("headline", "outlet", "time", "snippet", "url", "kind", "reprint_of", "removed")


@dataclass(frozen=True)
class Report:
    alert: str
    period: str
    """In words, such as `since 2027-01-04`."""
    zone: str
    clippings: Sequence[Clipping | None]
    """None stands for one whose text has been pruned."""

    @cached_property
    def stories(self) -> list[list[Clipping]]:
        """Newest first. Each has its original, or else its first copy that matched, and then its reprints."""
        copies = defaultdict(list)
        for each in sorted(filter(None, self.clippings), key=lambda c: (bool(c.reprint_of), c.time, c.id)):
            copies[each.reprint_of or each.id].append(each)
        return sorted(copies.values(), key=lambda story: story[0].time, reverse=True)

    @property
    def summary(self) -> str:
        stories, reprints = len(self.stories), sum(len(story) - 1 for story in self.stories)
        counts = [f"{stories:,} {'story' if stories == 1 else 'stories'}" if stories else "No stories"]
        counts += [f"{reprints:,} reprint{'s' * (reprints > 1)}"] * bool(reprints)
        return f"{' and '.join(counts)} {self.period}"

    @property
    def pruned(self) -> int:
        return self.clippings.count(None)

    def html(self) -> str:
        from jinja2 import Environment, StrictUndefined

        environment = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        environment.filters |= {"time": self._time, "snippet": _marked, "web_address": resolve}
        source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        return environment.from_string(source).render(report=self)

    def text(self) -> str:
        lines = [f"{self.alert}: {self.summary}"]
        for first, *reprints in self.stories:
            note = ", gallery" * (first.kind == "gallery") + ", removed from the site" * first.is_removed
            lines += ["", first.headline, f"{first.outlet}, {self._time(first.time)}{note}"]
            lines += [snippet_of(first).bracketed(), first.url]
            lines += [f"  Reprint in {each.outlet}, {self._time(each.time)}: {each.url}" for each in reprints]
        return "\n".join(lines) + "\n"

    def csv(self) -> str:
        return "".join(csv_lines(_COLUMNS, self._rows()))

    def _rows(self) -> Iterator[Sequence[str]]:
        for story in self.stories:
            for each in story:
                time, original = f"{self._local(each.time):%F %R}", "" if each is story[0] else story[0].url
                shown = (each.headline, each.outlet, time, snippet_of(each).bracketed(), each.url, each.kind)
                yield *shown, original, "yes" * each.is_removed

    def _time(self, moment: datetime) -> str:
        local = self._local(moment)
        return f"{local.day} {local:%b %Y, %R %Z}"

    def _local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.zone)) if 1 < moment.year < 9999 else moment


def snippet_of(clipping: Clipping) -> Snippet:
    return Snippet(clipping.snippet, clipping.marks)


def _marked(clipping: Clipping) -> Markup:
    """The snippet with its hits in bold too, since some mail programs do not know `mark`."""
    html = str(snippet_of(clipping).html())
    return Markup(html.replace("<mark>", "<b><mark>").replace("</mark>", "</mark></b>"))
