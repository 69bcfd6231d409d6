"""URLs: the address to fetch, the key by which links are compared, and the site that they belong to."""

import hashlib
import re
import string
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import quote

import ada_url

from airflow_provider_monitor.model.errors import UsageError

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# Only parameters that never select content. `ref`, `source` or `id` may, so they stay:
# fetching a story twice costs a request, merging two stories loses one.
_TRACKING = re.compile(
    r"(utm_\w+|fbclid|gclid|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|mc_cid|mc_eid|_ga|_gl"
    r"|at_(medium|campaign|link_\w+)|ns_(mchannel|source|campaign|linkname|fee)|wt_mc|xtor)(=|$)",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_PLACEHOLDER = re.compile(r"\*{3}[0-9a-f]{8}\*{3}")  # for a secret; 0.1.0 stored links with `***` alone
_EDITION = re.compile(r"^(?:(?:www?\d?|m|mobile|amp)\.)+")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_URL_PARTS = re.compile(r"([^/]*//[^/?#]*)?([^#]*)(#?)(.*)", re.DOTALL)
_NOT_IN_URI = re.compile(r"%(?![0-9a-fA-F]{2})|[^\w%.~!$&'()*+,;=:@/?-]", re.ASCII)
_MAX_KEY_LENGTH = 1000  # PostgreSQL cannot index much longer values


def resolve(reference: str, base: str | None = None) -> str | None:
    """The absolute web address that a browser would request for `reference`, or None if there is none."""
    try:
        url: str = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    address, _, fragment = url.partition("#")
    is_route = fragment.startswith(("!", "/")) and len(fragment) > 1  # single-page sites name stories so
    return url if is_route else address


def web_address(typed: str) -> str:
    """`resolve` for a URL that a person gave."""
    if url := resolve(typed):
        return url
    raise UsageError(f"`{typed}` is not a web address; it must start with http:// or https://")


def as_uri(url: str) -> str:
    """The address as RFC 3986 spells it. A browser leaves `|`, `[` and a few more unescaped."""
    origin, path, hash_sign, route = _URL_PARTS.findall(url)[0]
    path, route = (_NOT_IN_URI.sub(lambda found: quote(found[0]), part) for part in (path, route))
    return f"{origin}{path}{hash_sign}{route}"


@lru_cache(maxsize=4096)  # several steps ask for the keys of the same links
def url_key(url: str) -> str:
    """The key by which links are compared. Two spellings of one address have the same key."""
    address, hash_sign, route = _PLACEHOLDER.sub("***", resolve(url) or url).partition("#")
    path, _, query = _ESCAPE.sub(_plain_escape, address).partition("?")
    query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    key = f"{path}{'?' if query else ''}{query}{hash_sign}{route}"
    if len(key) > _MAX_KEY_LENGTH:
        return f"{key[:_MAX_KEY_LENGTH]}…{hashlib.sha256(key.encode()).hexdigest()}"
    return key


def host_of(url: str) -> str:
    """The host name, without a port."""
    return str(ada_url.URL(url).hostname).strip("[]")


def same_site(url: str, other: str) -> bool:
    """Whether two URLs have one registrable domain, as `sport.daily.co.uk` and `www.daily.co.uk` do."""
    host, other_host = host_of(url), host_of(other)
    if host.split(".")[-2:] != other_host.split(".")[-2:]:  # which spares most processes loading the list
        return False
    return host == other_host or registrable_domain(host) == registrable_domain(other_host)


def same_host_but_for_edition(url: str, other: str) -> bool:
    """Whether the hosts differ at most by `www.`, `m.` or the like.

    This is stricter than `same_site`, since another subdomain may hold other articles.
    """
    return _EDITION.sub("", host_of(url)) == _EDITION.sub("", host_of(other))


@lru_cache(maxsize=1024)
def registrable_domain(host: str) -> str:
    """`daily.co.uk` for `sport.daily.co.uk`. An IP address or a name with no such domain stays as it is."""
    is_address = ":" in host or host.rpartition(".")[2].isdigit()
    return host if is_address else _public_suffixes().privatesuffix(host) or host


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # it comes with the list, and takes 30 ms to load

    return PublicSuffixList()


def origin_of(url: str) -> str:
    return str(ada_url.URL(url).origin)


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()
