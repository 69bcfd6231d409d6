"""Turns a path into one of the newspaper's pages."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from email.utils import format_datetime
from http import HTTPStatus
from itertools import count
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from airflow_provider_monitor.demo import pictures
from airflow_provider_monitor.demo.newspaper import FRONT, Newspaper, grouped
from airflow_provider_monitor.demo.stories import SECTIONS, ZONE, Feature, reprinted

_STATIC = Path(__file__).with_name("static")
_SECTION = f"({'|'.join(SECTIONS)})"
_NUMBER = r"([1-9]\d{0,6})"
_FEED_PAGES = 2

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["rfc822"] = format_datetime
_TEMPLATES.globals.update(paper="The Port Selwen Courier", sections=SECTIONS)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    status: int = 200
    media_type: str = "text/html"
    headers: Mapping[str, str] = field(default_factory=dict)
    cacheable: bool = False
    """Whether it carries an ETag and honours `If-None-Match`."""


class Site:
    def __init__(self, newspaper: Newspaper, base_url: str) -> None:
        self._newspaper = newspaper
        self._base_url = base_url
        self._article_views = count()
        self._routes: dict[str, Callable[..., Reply | None]] = {
            "/": self._front,
            rf"/{_SECTION}/(?:page/{_NUMBER}/)?": self._listing,
            rf"/archive/{_SECTION}/(\d{{4}}/\d\d/\d\d)/": self._archive,
            rf"(/{_SECTION}/[\d/]{{11}}[a-z0-9-]+-{_NUMBER}/)(?:\?page=([12]))?": self._article,
            rf"/api/culture\.json\?page={_NUMBER}": self._culture_cards,
            rf"/api/slides/{_SECTION}/{_NUMBER}\.json": self._slides,
            rf"/{_SECTION}/feed\.xml": self._feed,
            "/echo/": lambda: self._list("echo.html", story=None, stories=self._newspaper.reprints()),
            rf"/echo/{_NUMBER}/": self._reprint,
            r"/sitemap\.xml": lambda: self._xml("sitemap_index.xml"),
            rf"/sitemaps/{_SECTION}\.xml": self._sitemap,
            r"/robots\.txt": lambda: Reply(self._render("robots.txt"), media_type="text/plain"),
            r"/(about|account|sponsored)/[a-z/-]*": self.notice,
            r"/pictures/([a-z0-9-]+)\.svg": lambda name: Reply(pictures.draw(name), 200, "image/svg+xml"),
            r"/static/paper\.css": self._stylesheet,
            r"/static/paper\.js": lambda: Reply(_static("paper.js"), media_type="text/javascript"),
        }

    def answer(self, target: str) -> Reply:
        """The reply to a path and query. An unknown query is ignored, as tracking parameters are."""
        for spelling in (target, target.partition("?")[0]):
            for pattern, page in self._routes.items():
                if found := re.fullmatch(pattern, spelling):
                    return page(*filter(None, found.groups())) or self.not_found()
        return self.not_found()

    def not_found(self) -> Reply:
        return Reply(self.notice("not-found").text, HTTPStatus.NOT_FOUND)

    def notice(self, notice: str) -> Reply:
        return Reply(self._render("notice.html", notice=notice))

    def _front(self) -> Reply:
        return self._list("front.html", section=FRONT, stories=self._newspaper.listed(FRONT))

    def _listing(self, section: str, number: str = "1") -> Reply | None:
        if section == "culture":
            return self._list("culture_app.html", section=section) if number == "1" else None
        pages, page = self._newspaper.pages(section), int(number)
        if page > len(pages):
            return None
        return self._list(
            f"{section}.html", section=section, stories=pages[page - 1], page=page, pages=len(pages)
        )

    def _archive(self, section: str, digits: str) -> Reply | None:
        try:
            day = date(*map(int, digits.split("/")))
        except ValueError:
            return None
        stories = grouped(self._newspaper.stories(section, day))
        return self._list(f"{section}.html", section=section, stories=stories, day=day) if stories else None

    def _article(self, path: str, section: str, number: str, page: str = "1") -> Reply | None:
        story = self._newspaper.story(section, int(number))
        if not story or story.path != path or (page == "2" and story.feature is not Feature.TWO_PAGES):
            return None
        related = [other for other in self._newspaper.stories(section) if other.path != path][:2]
        changing = {"clock": self._newspaper.now.astimezone(ZONE), "view": next(self._article_views)}
        values = {"section": section, "story": story, "page": int(page), "related": related}
        return Reply(self._render("article.html", **values, **changing))

    def _reprint(self, number: str) -> Reply | None:
        story = self._newspaper.story("local", int(number))
        return Reply(self._render("echo.html", story=reprinted(story))) if story else None

    def _culture_cards(self, number: str) -> Reply | None:
        pages, page = self._newspaper.pages("culture"), int(number)
        if page > len(pages):
            return None
        cards = [
            {"url": s.path, "title": s.title, "summary": s.standfirst, "image": s.image, "time": s.published}
            for s in pages[page - 1]
        ]
        return _json({"stories": cards, "next": page + 1 if page < len(pages) else None})

    def _slides(self, section: str, number: str) -> Reply | None:
        story = self._newspaper.story(section, int(number))
        return _json([slide._asdict() for slide in story.slides]) if story else None

    def _feed(self, section: str) -> Reply:
        stories = self._newspaper.listed(section, _FEED_PAGES)
        return self._xml("feed.xml", "application/rss+xml", section=section, stories=stories)

    def _sitemap(self, section: str) -> Reply:
        return self._xml("sitemap.xml", stories=self._newspaper.stories(section))

    def _stylesheet(self) -> Reply:
        css = _static("paper.css")
        css = re.sub(r"\.(?=[a-z])", ".v2-", css) if self._newspaper.redesigned else css
        return Reply(css, media_type="text/css")

    def _list(self, template: str, **values: object) -> Reply:
        return Reply(self._render(template, **values), cacheable=True)

    def _xml(self, template: str, media_type: str = "application/xml", **values: object) -> Reply:
        return Reply(self._render(template, **values), media_type=media_type, cacheable=True)

    def _render(self, template: str, **values: object) -> str:
        markup = _TEMPLATES.get_template(template).render(base_url=self._base_url, **values)
        return _redesigned(markup) if self._newspaper.redesigned else markup


def _redesigned(markup: str) -> str:
    """Renames every class, and drops the comments that a regex could hold on to."""
    markup = re.sub(r"<!--.*?-->", "", markup)
    return re.sub(r'(?<=class=")[^"]+', lambda names: re.sub(r"\S+", r"v2-\g<0>", names[0]), markup)


def _json(value: object) -> Reply:
    return Reply(json.dumps(value, default=datetime.isoformat), media_type="application/json", cacheable=True)


def _static(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
