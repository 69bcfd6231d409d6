"""What a link's URL says about the page behind it."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from airflow_provider_monitor.extract.vocabulary.controls import SERVICE_PAGE
from airflow_provider_monitor.extract.vocabulary.sentences import word_count
from airflow_provider_monitor.model.urls import registrable_domain

_DAY = re.compile(r"(?<!\d)(?:19|20)\d\d[/-]?(?:\d\d?|[a-z]{3})[/-]")
_ID = re.compile(r"\d{4,}|(?<![a-z0-9])(?=[a-z]*\d+[a-z]+\d)[a-z0-9]{8,}|/\d+(?:\.\w+|/)?$")
_ID_PARAMETER = re.compile(
    r"(?:^|&)(?:\w*id\w{0,3}|p|no|n|story|article|news|item|post)=[^&]*\d", re.IGNORECASE
)
_ARCHIVE = re.compile(r"/(?:19|20)\d\d(?:[/-]\d\d?){0,2}/?$")
_INDEX_FILE = re.compile(r"/(?:index|default|home)\.\w+$")
_EXTENSION = re.compile(r"\.[a-z]{3,5}$")
_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|xml|rss|atom|zip|exe|apk|mp3|css|js)$|/(?:feed|rss)/?$"
)
_SERVICE = re.compile(rf"{SERVICE_PAGE}(?![a-z])")
_ADVERT = re.compile(r"(?:^|/)(?:ads?|adserver|adclick|sponsored|advertorial|partner-content)[./]")
_SOCIAL = frozenset(
    """facebook twitter x instagram youtube linkedin pinterest tiktok whatsapp telegram t vk weibo
    reddit flipboard threads bsky""".split()  # noqa: SIM905
)


@dataclass
class UrlFeatures:
    """A URL in lower case, without `www.`, an index file or a last slash. Its query is as written."""

    host: str
    path: str
    query: str

    @classmethod
    def of(cls, url: str) -> "UrlFeatures":
        parts = urlsplit(url)
        route = "/" + parts.fragment.lstrip("!/") if parts.fragment else ""
        path = _INDEX_FILE.sub("", unquote(parts.path + route).lower())
        return cls((parts.hostname or "").removeprefix("www."), path.rstrip("/"), parts.query)

    @cached_property
    def site_name(self) -> str:
        """`example` for both `news.example.com` and `example.co.uk`, which `same_site` would tell apart."""
        return registrable_domain(self.host).partition(".")[0]

    @cached_property
    def slug_words(self) -> float:
        """The number of words in the path segment that has most."""
        segments = _EXTENSION.sub("", self.path).split("/")
        return max(word_count(re.sub(r"[-_.+,]+", " ", segment)) for segment in segments)

    @cached_property
    def is_numbered(self) -> bool:
        """Whether it holds a date or an id."""
        return bool(_DAY.search(self.path) or _ID.search(self.path) or _ID_PARAMETER.search(self.query))

    @property
    def is_like_a_story(self) -> bool:
        return self.is_numbered or self.slug_words >= 4

    @property
    def is_home(self) -> bool:
        return not self.path and not self.is_numbered

    @property
    def is_archive(self) -> bool:
        """Whether it ends with a month or a day. A lone number such as 2019 may be a story's id."""
        found = _ARCHIVE.search(self.path)
        return bool(found and len(found[0]) > 5 and not self.query)

    @property
    def is_file(self) -> bool:
        return bool(_NOT_A_PAGE.search(self.path))

    @property
    def is_service(self) -> bool:
        """Whether it is a page such as "help" or "privacy". A story's slug with such a word is longer."""
        short = (part for part in self.path.split("/") if part.count("-") < 3 or part.startswith("terms"))
        return not _DAY.search(self.path) and any(map(_SERVICE.match, short))

    @property
    def is_advert(self) -> bool:
        return bool(_ADVERT.search(self.path) or self.host.startswith(("ads.", "adserver.")))

    @property
    def is_social(self) -> bool:
        return self.site_name in _SOCIAL

    @property
    def folders(self) -> list[tuple[str, str]]:
        """The host and path of each folder above it."""
        return [(self.host, self.path[: slash.start()]) for slash in re.finditer("/", self.path)]

    @cached_property
    def has_distinct_pattern(self) -> bool:
        """Whether its pattern can tell stories from other pages. That of `/some-words` cannot."""
        return self.is_numbered or self.path.count("/") > 1

    @cached_property
    def pattern(self) -> tuple[object, ...]:
        """The URL without its last segment and its numbers. The stories of one section share it."""
        folder, _, name = self.path.rpartition("/")
        keys = tuple(re.findall(r"(?:^|&)(?!utm_)([^&=]+)=", self.query))
        script = name if "." in name and keys else ""
        return self.host, re.sub(r"\d+", "0", folder), self.is_numbered, script, keys
