"""What a link's address says about the page behind it."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from airflow_provider_monitor.extract.vocabulary.sentences import word_count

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
_SERVICE = re.compile(
    r"(?:about|contact|contacto|kontakt|privacy|privacidad|datenschutz|impressum|terms|cookies?|legal"
    r"|log-?in|sign-?(?:in|up)|register|account|subscribe|subscriptions?|newsletters?|abo|advertis\w+|careers"
    r"|help|faqs?|search|sitemap|cart|donate|(?:(?:forgot|lost|reset)[-_]?)?password$)(?![a-z])"
)
_ADVERT = re.compile(r"(?:^|/)(?:ads?|adserver|adclick|sponsored|advertorial|partner-content)[./]")
_SOCIAL = frozenset(
    """facebook twitter x instagram youtube linkedin pinterest tiktok whatsapp telegram t vk weibo
    reddit flipboard threads bsky""".split()  # noqa: SIM905
)
_SECOND_LEVELS = frozenset({"co", "com", "org", "net", "gov", "gob", "ac", "edu", "or", "ne", "go"})


@dataclass
class UrlFeatures:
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
        """The name that `news.example.com` and `example.co.uk` share."""
        labels = self.host.split(".")[:-1] or [self.host]
        return labels[-2] if len(labels) > 1 and labels[-1] in _SECOND_LEVELS else labels[-1]

    @cached_property
    def slug_words(self) -> float:
        """The number of words in the path's wordiest step."""
        steps = _EXTENSION.sub("", self.path).split("/")
        return max(word_count(re.sub(r"[-_.+,]+", " ", step)) for step in steps)

    @cached_property
    def is_numbered(self) -> bool:
        """Whether it holds a date or an id."""
        return bool(_DAY.search(self.path) or _ID.search(self.path) or _ID_PARAMETER.search(self.query))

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
        """A story's own words may hold "help" or "privacy", but then there are more of them."""
        steps = [step for step in self.path.split("/") if step.count("-") < 3 or step.startswith("terms")]
        return not _DAY.search(self.path) and any(map(_SERVICE.match, steps))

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
    def has_own_family(self) -> bool:
        """Whether its family says something. Stories at the top of a site look like any other page."""
        return self.is_numbered or self.path.count("/") > 1

    @cached_property
    def family(self) -> tuple[object, ...]:
        """Stories of one kind differ only in their last step and their numbers."""
        folder, _, name = self.path.rpartition("/")
        keys = tuple(re.findall(r"(?:^|&)(?!utm_)([^&=]+)=", self.query))
        return (
            self.host,
            re.sub(r"\d+", "0", folder),
            self.is_numbered,
            name if "." in name and keys else "",
            keys,
        )
