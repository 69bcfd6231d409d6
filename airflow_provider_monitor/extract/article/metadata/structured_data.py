"""What a page declares about itself in JSON-LD, `meta` tags and `lang`."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import Any

from propcache.api import cached_property

from airflow_provider_monitor.extract.dom.embedded_json import json_in_text
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.text import clean
from airflow_provider_monitor.model.urls import host_of, url_key

_Node = dict[str, Any]

_ARTICLE_TYPE = re.compile(r"Article|Posting|Report|PressRelease|Review|Recipe", re.IGNORECASE)
_PAGE_TYPE = re.compile(r"Page|Gallery|VideoObject|Episode")
_MASTHEAD_REACH = 100  # links from the top of the page
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{2})|[-_][a-z0-9_-]+)?", re.IGNORECASE)


class StructuredData:
    """A page's JSON-LD and `meta` tags. Each is parsed on first use."""

    def __init__(self, html: Html) -> None:
        self.html = html

    def meta(self, *names: str) -> Iterator[str]:
        """The contents of the `meta` tags with these lower-case names, in the order of the names."""
        return (text for name in names for content in self._meta.get(name, ()) if (text := plain(content)))

    def values(self, key: str) -> Iterator[Any]:
        """A JSON-LD property of the article, then of the page around it, with references followed."""
        return (value for subject in self._subjects for value in self._values_of(subject, key))

    def texts(self, key: str, inner: str = "name") -> Iterator[str]:
        """Like `values`, as text. An object stands for its `inner` property."""
        for value in self.values(key):
            found = self._values_of(value, inner) if isinstance(value, dict) else [value]
            yield from (text for item in found if isinstance(item, str) and (text := plain(item)))

    def is_site_name(self, text: str) -> bool:
        return _letters(text) in self._site_names

    def is_home_label(self, text: str) -> bool:
        """Whether a link to the home page, or the logo in one, is labelled so."""
        return _letters(text) in self._home_labels

    @cached_property
    def _home_labels(self) -> set[str]:
        home = "/".join(self.html.url.split("/")[:3])
        addresses = {"/", home, f"{home}/"}
        links = (
            link
            for link in islice(self.html.root.iter("a"), _MASTHEAD_REACH)
            if link.get("href") in addresses
        )
        labels = (label for a in links for label in (a.text_content(), *a.xpath("@title | .//img/@alt")))
        return set(filter(None, map(_letters, labels)))

    @cached_property
    def _site_names(self) -> set[str]:
        host = host_of(self.html.url).removeprefix("www.")
        stated = [*self.meta("og:site_name", "application-name"), *self.texts("publisher")]
        stated += [plain(str(node.get("name"))) for node in self._nodes if node.get("@type") == "WebSite"]
        labels = host.split(".")[:-1]
        return {_letters(name) for name in (*stated, host, *labels, *(x.removeprefix("the") for x in labels))}

    @cached_property
    def _meta(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for tag in self.html.root.iter("meta"):
            if content := tag.get("content"):
                for name in filter(None, {tag.get("property"), tag.get("name"), tag.get("http-equiv")}):
                    found.setdefault(name.lower(), []).append(content)
        return found

    @cached_property
    def _nodes(self) -> list[_Node]:
        scripts = (s.text for s in self.html.root.iter("script") if "ld+json" in s.get("type", ""))
        tops = [top for text in scripts for value in json_in_text(text or "") for top in _objects(value)]
        tops += [node for top in tops for node in _objects(top.get("@graph"))]
        return tops + [node for top in tops for node in _objects(top.get("mainEntity"))]

    @cached_property
    def _by_id(self) -> dict[str, _Node]:
        return {str(node["@id"]): node for node in reversed(self._nodes) if "@id" in node}

    @cached_property
    def _own_keys(self) -> set[str]:
        return {url_key(url) for url in (self.html.url, *self.meta("og:url"))}

    @cached_property
    def _subjects(self) -> list[_Node]:
        """The JSON-LD nodes of the article, then of its page. Cards of other articles may have nodes too."""
        articles = [node for node in self._nodes if _ARTICLE_TYPE.search(str(node.get("@type")))]
        if len(articles) > 1:
            articles = [node for node in articles if self._names_this_page(node)] or articles[:1]
        return articles + [node for node in self._nodes if _PAGE_TYPE.search(str(node.get("@type")))][:1]

    def _names_this_page(self, node: _Node) -> bool:
        page = node.get("mainEntityOfPage")
        stated = [node.get("url"), node.get("@id"), page.get("@id") if isinstance(page, dict) else page]
        urls = (self.html.resolve(url) for url in stated if isinstance(url, str))
        return any(url_key(url or "") in self._own_keys for url in urls)

    def _values_of(self, node: _Node, key: str) -> list[Any]:
        return [self._followed(value) for value in _listed(node.get(key)) if value is not None]

    def _followed(self, value: Any) -> Any:
        if isinstance(value, dict) and "@id" in value and value.keys() <= {"@id", "@type"}:
            return self._by_id.get(str(value["@id"]), value)
        return value


def language_of(declared: StructuredData) -> str | None:
    """The page's language, as a tag such as `es` or `en-GB`."""
    html = declared.html
    tags = [
        html.root.get("lang") or html.root.get("xml:lang", ""),
        *declared.meta("content-language", "og:locale"),
        *declared.texts("inLanguage", inner="alternateName"),
        html.page.headers.get("content-language", ""),
    ]
    tag = next(filter(None, (_LANGUAGE_TAG.fullmatch(text.strip()) for text in tags)), None)
    return tag and tag[1].lower() + (f"-{tag[2].upper()}" if tag[2] else "")


def plain(text: str) -> str:
    """The text without entities and inline tags, which publishing systems leave in these values."""
    return clean(re.sub(r"</?(?:[biu]|em|strong|span|p|a)\b[^<>]*>", "", unescape(text)))


def _letters(name: str) -> str:
    return re.sub(r"^the |\W", "", name.casefold())


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(value: Any) -> list[_Node]:
    return [item for item in _listed(value) if isinstance(item, dict)]
