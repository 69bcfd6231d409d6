"""For each feature: a site that needs it, a config that uses it, and the proof that it worked."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial

from babel.dates import format_date
from lxml import etree

from benchmarks import paper
from benchmarks.checks import check_documents, number_of, require
from benchmarks.server import Site
from benchmarks.tools import Monitor

_LANGUAGES = ("en", "es", "de", "fr", "pt", "ru", "tr", "ja")
_LINKS_A_GROUP, _SLIDES, _DAYS, _DOCUMENTS_A_POST = 5, 12, 10, 50
_FIRST_DAY = date(2025, 3, 1)


def _all_delivered(monitor: Monitor, count: int) -> None:
    documents = monitor.documents()
    check_documents(documents, count)
    require(all(each["extracted_by"] == "filter" for each in documents), "the content filter missed")


@dataclass(frozen=True)
class Case:
    config: dict
    check: Callable[[Monitor, int], None] = _all_delivered
    order: dict[str, str | bool] = field(default_factory=dict)
    """The run's parameters in Airflow, which are the command's options too."""
    settings: dict[str, str] = field(default_factory=dict)
    prepare: Callable[[Monitor], object] = lambda _: None
    fetches: bool = True
    browser: bool = False


def plain(site: Site, count: int) -> Case:
    return Case(_config(site, paper.add_articles(site, count)))


def regex_filters(site: Site, count: int) -> Case:
    filters = {
        "title": [{"regex": '<a class="bench-link" href="(?P<url>[^"]+)">(?P<title>.*?)</a>'}],
        "content": [{"regex": '<div class="bench-body">(.*?)</div><!-- end -->'}],
    }
    return Case(plain(site, count).config | {"filters": filters})


def groups(site: Site, count: int, *, children: bool) -> Case:
    teasers = paper.add_articles(site, count)
    blocks = "".join(
        f"<section><h2>Desk {index}</h2>{paper.cards(teasers[start : start + _LINKS_A_GROUP])}</section>"
        for index, start in enumerate(range(0, count, _LINKS_A_GROUP))
    )
    selector, name = ("section", "h2") if children else ("h2", "INNER_TEXT")
    config = {
        "url": site.add("/news/", paper.page("News", blocks)),
        "filters": paper.FILTERS,
        "groups": [{"selector": selector, "children": children, "extractors": {"name": name}}],
    }
    in_its_group = _each_has("pocket", lambda number: f"'desk{number // _LINKS_A_GROUP}'")
    return Case(config, in_its_group, browser=not children)


def galleries(site: Site, count: int) -> Case:
    def slider(number: int) -> str:
        return "".join(
            f'<figure class="slide"><img src="/pictures/{number}-{slide}.jpg">'
            f"<figcaption>The dredger at berth {slide} on trip {number}.</figcaption></figure>"
            for slide in range(_SLIDES)
        )

    def check(monitor: Monitor, count: int) -> None:
        _all_delivered(monitor, count)
        sizes = [len(gallery["slides"]) for gallery in monitor.documents("gallery")]
        require(sizes == [_SLIDES] * count, f"{len(sizes)} galleries, of {set(sizes)} slides")

    config = _config(site, [_add(site, n, paper.article(n, slider(n))) for n in range(count)])
    gallery = [{"css": "figure.slide", "caption": "figcaption"}]
    return Case(config | {"filters": paper.FILTERS | {"gallery": gallery}}, check)


def written_dates(site: Site, count: int) -> Case:
    def day(number: int) -> date:
        return _FIRST_DAY - timedelta(days=number)  # no two alike, so that no cache helps

    def dated(number: int) -> str:
        language = _LANGUAGES[number % len(_LANGUAGES)]
        written = format_date(day(number), "long", locale=language)
        return paper.article(number, f'<p class="date">{written}</p>', language)

    config = _config(site, [_add(site, number, dated(number)) for number in range(count)])
    return Case(config | {"fields": {"published": ".date"}}, _each_has("published", day))


def feed(site: Site, count: int) -> Case:
    published = "<pubDate>Tue, 04 Mar 2025 09:30:00 GMT</pubDate>"
    items = "".join(
        f"<item><title>{title}</title><link>{url}</link>{published}</item>"
        for url, title in paper.add_articles(site, count)
    )
    return _from_xml(site, f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>')


def sitemap(site: Site, count: int) -> Case:
    urls = "".join(f"<url><loc>{url}</loc></url>" for url, _ in paper.add_articles(site, count))
    return _from_xml(site, f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>')


def backfill(site: Site, count: int) -> Case:
    teasers, days = paper.add_articles(site, count), [_FIRST_DAY + timedelta(days=n) for n in range(_DAYS)]
    for index, day in enumerate(days):
        site.add(f"/archive/{day}/", paper.listing(teasers[index::_DAYS]))
    config = _config(site, []) | {"backfill": {"url": site.origin + "/archive/{date:%Y-%m-%d}/"}}
    return Case(config, order={"since": str(days[0]), "until": str(days[-1])})


def replay(site: Site, count: int) -> Case:
    def collect_then_edit(monitor: Monitor) -> None:
        monitor.run()
        with monitor.config.open("a") as config:
            config.write("fields: {heading: h1}\n")

    def check(monitor: Monitor, count: int) -> None:
        check_documents([each for each in monitor.documents() if each["fields"].get("heading")], count)

    return Case(plain(site, count).config, check, {"replay": True}, prepare=collect_then_edit, fetches=False)


def atom_sink(site: Site, count: int) -> Case:
    def check(monitor: Monitor, count: int) -> None:
        entries = etree.parse(monitor.home / "feeds" / monitor.site / "news.xml").findall("{*}entry")
        titles = sorted(entry.findtext("{*}title") for entry in entries)
        require(titles == list(map(paper.title, range(count))), f"the feed's {len(titles)} entries are wrong")

    return Case(plain(site, count).config | {"emit": [{"atom": {"path": "feeds", "entries": count}}]}, check)


def webhook_sink(site: Site, count: int) -> Case:
    def check(monitor: Monitor, count: int) -> None:
        _all_delivered(monitor, count)
        require(site.requests("/desk") >= count / _DOCUMENTS_A_POST, "the receiver had too few requests")

    name, receiver = f"desk{count}", site.add("/desk", "")
    emit = [{"jsonl": "documents"}, {"webhook": {"connection": name, "batch_size": _DOCUMENTS_A_POST}}]
    connection = json.dumps({"conn_type": "http", "host": receiver, "password": "benchmark-key"})
    settings = {f"AIRFLOW_CONN_{name.upper()}": connection}
    return Case(plain(site, count).config | {"emit": emit}, check, settings=settings)


def _config(site: Site, teasers: list[paper.Teaser]) -> dict:
    return {"url": site.add("/news/", paper.listing(teasers)), "filters": paper.FILTERS}


def _add(site: Site, number: int, page: str) -> paper.Teaser:
    return paper.Teaser(site.add(f"/articles/{number}", page), paper.title(number))


def _from_xml(site: Site, xml: str) -> Case:
    url = site.add("/news.xml", f'<?xml version="1.0"?>{xml}', kind="application/xml")
    return Case({"url": url, "filters": {"content": paper.FILTERS["content"]}})


def _each_has(key: str, expected: Callable[[int], object]) -> Callable[[Monitor, int], None]:
    def check(monitor: Monitor, count: int) -> None:
        _all_delivered(monitor, count)
        for document in monitor.documents():
            wanted, found = str(expected(number_of(document))), str(document[key])
            require(wanted in found, f"`{key}` of {document['url']} is {found}, without {wanted}")

    return check


CASES = {
    "CSS filters and the JSON Lines sink": plain,
    "Regex filters": regex_filters,
    "Groups by containment": partial(groups, children=True),
    "Groups by position": partial(groups, children=False),
    f"Galleries of {_SLIDES} slides": galleries,
    f"Dates in {len(_LANGUAGES)} languages": written_dates,
    "Feed": feed,
    "Sitemap": sitemap,
    "Backfill": backfill,
    "Replay": replay,
    "Atom sink": atom_sink,
    "Webhook sink as well": webhook_sink,
}
