"""Guesses a site's time zone. An offset alone does not name one, so a comment says how sure it is."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from zoneinfo import ZoneInfo

from airflow_provider_monitor.capture.yaml_edit.write import Commented
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.urls import host_of

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?[+-]\d\d:?\d\d")
_STAMP_HOLDERS = "//time/@datetime | //meta/@content | //script[contains(@type, 'ld+json')]/text()"
_STATED = re.compile(r"""ime_?[zZ]one\w*\\?["']?\s*[:=]\s*\\?["']([A-Z][a-z]+(?:\\?/[A-Z]\w+){1,2})""")
_GENERIC_COUNTRY_DOMAINS = frozenset({"AI", "CC", "CO", "FM", "IO", "LY", "ME", "TO", "TV", "WS"})
_MAX_STAMPS = 20  # of a page


def guess_zone(pages: Sequence[Html], language: str | None) -> Commented:
    stamps = [stamp for html in pages for stamp in _local_stamps(html)]
    stated = {name.replace("\\", "") for html in pages[:2] for name in _STATED.findall(html.source)}
    if len(stated) == 1 and _fits(name := stated.pop(), stamps):
        return Commented("As the site's scripts name it.", name)
    offsets = " and ".join(sorted({stamp.isoformat()[-6:] for stamp in stamps}))
    country = _country(pages[0].url, language if stamps else None)
    zones = [name for name in _zones_in(country) if _fits(name, stamps)]
    if len(set(map(_winter_and_summer_offsets, zones))) == 1:
        basis = f"the site's country ({country})" + (f" and its offset ({offsets})" if stamps else "")
        return Commented(f"A guess from {basis}. Check it.", zones[0])
    seen = f" The site's times carry the offset {offsets}, which several zones share." if stamps else ""
    advice = "Set `timezone`, or times without an offset are read as UTC."
    return Commented(f"The time zone is unknown.{seen}\n{advice}")


def _local_stamps(html: Html) -> Iterator[datetime]:
    """The page's times that have an offset other than UTC, which sites all over the world use."""
    for text in _STAMP.findall(" ".join(html.root.xpath(_STAMP_HOLDERS)))[:_MAX_STAMPS]:
        with suppress(ValueError):
            if (stamp := datetime.fromisoformat(text)).utcoffset() and 1970 < stamp.year < 9999:
                yield stamp


def _fits(name: str, stamps: Sequence[datetime]) -> bool:
    try:
        zone = ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return all(stamp.astimezone(zone).utcoffset() == stamp.utcoffset() for stamp in stamps)


def _country(url: str, language: str | None) -> str:
    ending = host_of(url).rpartition(".")[2].upper()
    if len(ending) == 2 and ending.isalpha() and ending not in _GENERIC_COUNTRY_DOMAINS:
        return "GB" if ending == "UK" else ending
    return (language or "").partition("-")[2]


def _zones_in(country: str) -> list[str]:
    """The country's zones, the one with most people first as far as the database tells."""
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8")
    zones = [line.split("\t") for line in table.splitlines() if line.startswith(f"{country}\t")]
    return [row[2] for row in sorted(zones, key=lambda row: not re.search("most|mainland", row[-1]))]


def _winter_and_summer_offsets(name: str) -> tuple[object, ...]:
    return tuple(ZoneInfo(name).utcoffset(datetime(2025, month, 15, tzinfo=UTC)) for month in (1, 7))
