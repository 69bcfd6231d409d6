"""Finds the links that a pasted address means.

The ledger keeps similar addresses apart, since merging two stories loses one. A lookup merges nothing,
so it ignores more differences, and lists them.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, quote, unquote, urlsplit, urlunsplit

from sqlalchemy import Connection, Row, select, union

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.urls import resolve, url_key
from airflow_provider_monitor.store.schema import aliases, links

_LEADING_TEXT = re.compile(r"""(?:.*?[\s<(\["'“‘«„])??(?=https?://)|[\s<(\["'“‘«„]*""", re.IGNORECASE)
_PUNCTUATION = ".,;:!?)]}>\"'*”’“»…。，、）」 "
_MAX_PUNCTUATION = 6
_HOST_PREFIXES = ("", "www.", "m.", "mobile.", "amp.")
_HOST_PREFIX = re.compile(r"^(?:(?:www|m|mobile|amp)\.)+(?=.*\.)")
_AMP = re.compile(r"^/amp(?=/.)|[/.]amp(?=$|\.html?$)")
_TRACKING_PARAMETER = re.compile(
    r"\w*(?:ref|referr?er|source|src|cmp|cmpid|campaign|medium)|share\w*|via|from|origin|smid|smtyp|ito|ocid"
    r"|ncid|mod|amp|output(?:type)?|(?:php|j)?sess(?:ion)?_?id",
    re.IGNORECASE,
)
# In a wrapper's path: a whole address, which a mail filter may follow with `__;`, or one in an AMP cache.
_IN_PATH = re.compile(r"[/_](https?(?::/|%3A).+?)(?:__;.*)?$|^/(?:amp|[cv])/s/(.+\..+)", re.IGNORECASE)
_MAX_WRAPPERS = 3
_KEYS_AT_ONCE = 500
_MAX_SEARCHES = 30  # for one spelling of a page
_MAX_SIMILAR = 5

_Pair = tuple[str, str]


@dataclass(frozen=True)
class LookupResult:
    url: str
    """The pasted address."""
    links: list[Row[Any]] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """Each difference between the pasted address and theirs, in words."""
    similar: list[Row[Any]] = field(default_factory=list)
    """If there are no links: some whose parameters differ in a way that may mean another story."""


class _Address(NamedTuple):
    scheme: str
    host: str
    path: str
    pairs: frozenset[_Pair]
    fragment: str

    @classmethod
    def of(cls, url: str) -> Self:
        parts = urlsplit(url)
        pairs = frozenset(parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace"))
        return cls(parts.scheme, parts.netloc, parts.path, pairs, parts.fragment)

    @property
    def identifying(self) -> frozenset[_Pair]:
        """The parameters that may say which story is meant. A route after `#` counts as one."""
        route = {("#", self.fragment)} if self.fragment else set()
        return frozenset(pair for pair in self.pairs if not _TRACKING_PARAMETER.fullmatch(pair[0])) | route


def look_up(db: Connection, pasted: str) -> LookupResult:
    """The links at the address or, if it has none, at the one that it redirects to by its own text."""
    result, wrappers = _look_up(db, pasted), list[str]()
    while not result.links and len(wrappers) < _MAX_WRAPPERS and (inner := _wrapped_in(result.url)):
        wrappers.append(f"the redirect through `{urlsplit(result.url).netloc}`")
        result = _look_up(db, inner)
    return replace(result, ignored=[*wrappers, *result.ignored])


def _wrapped_in(url: str) -> str | None:
    """The address that a search engine, a mail filter or an archive has put inside its own."""
    parts = urlsplit(url)
    values = (value for name, value in parse_qsl(parts.query) if not _TRACKING_PARAMETER.fullmatch(name))
    inner = [value for value in values if re.match("https?://", value, re.IGNORECASE)]
    if found := _IN_PATH.search(urlunsplit(("", "", *parts[2:]))):
        whole = found[1] or f"https://{found[2]}"
        inner.append(whole if "://" in whole else unquote(whole))
    return next(filter(None, map(resolve, inner)), None)


def _look_up(db: Connection, pasted: str) -> LookupResult:
    candidates = list(_candidates(pasted))
    if not candidates:
        raise UsageError(f"`{pasted}` is not a web address")
    for url, dropped in candidates:
        if rows := _links_at(db, [url_key(url)]):
            return LookupResult(url, rows, [*dropped, *_differences(url, url_key(url))])
    similar: list[str] = []
    for url, dropped in reversed(candidates):  # punctuation at the end is rarely part of an address
        keys = _keys_of_page(db, url_key(url))
        if closest := _closest_keys(db, url_key(url), keys):
            differences = (each for key in closest for each in _differences(url, key))
            return LookupResult(url, _links_at(db, closest), [*dropped, *dict.fromkeys(differences)])
        similar = similar or keys
    return LookupResult(candidates[0][0], similar=_links_at(db, similar[:_MAX_SIMILAR]))


def _candidates(pasted: str) -> Iterator[tuple[str, list[str]]]:
    """The address with less and less of the punctuation after it, and what was dropped."""
    text = pasted.strip()
    if re.match("https?%3A", text, re.IGNORECASE):
        text = unquote(text)
    lead = found[0] if (found := _LEADING_TEXT.match(text)) else ""
    text = text.removeprefix(lead).replace("&amp;", "&")
    shortest = max(len(text.rstrip(_PUNCTUATION)), len(text) - _MAX_PUNCTUATION)
    for end in range(len(text), shortest - 1, -1):
        url = text[:end] if re.match(r"\w+://", text) else f"https://{text[:end]}"
        if address := resolve(url):
            around = {"before": lead.strip(), "after": text[end:].strip()}
            dropped = [f"`{part}` {place} the address" for place, part in around.items() if part]
            fragment = "" if "#" in address else url.partition("#")[2]
            yield address, dropped + [f"the fragment `#{fragment}`"] * bool(fragment)


def _links_at(db: Connection, keys: list[str]) -> list[Row[Any]]:
    """The links with these keys, or else those that lead there."""
    leading_here = select(aliases.c.link).where(aliases.c.key.in_(keys))
    for condition in (links.c.key.in_(keys), links.c.id.in_(leading_here)):
        if rows := list(db.execute(select(links).where(condition).order_by(links.c.id))):
            return rows
    return []


def _keys_of_page(db: Connection, key: str) -> list[str]:
    """The stored keys for any spelling of this host and path, whatever their parameters."""
    pages = _spellings(_Address.of(key))
    query, route = urlsplit(key)[3:]
    pairs = {encoded for pair in query.split("&") if pair for encoded in _encodings(pair, safe="=")}
    found = _stored(db, [*pages, *(f"{page}#{route}" for page in pages if route)])
    for page in pages:
        found |= _keys_with_parameters(db, page, pairs)
    return sorted(found)


def _spellings(address: _Address) -> list[str]:
    """The keys of the page with any scheme, mobile or AMP host, encoding and final slash."""
    host = _HOST_PREFIX.sub("", address.host)
    path = _AMP.sub("", address.path.rstrip("/"))
    paths = {address.path.rstrip("/"), f"{path}/amp", *_encodings(path, safe="/")}
    hosts = {address.host, *(prefix + host for prefix in _HOST_PREFIXES)}
    parts = product(("https://", "http://"), hosts, paths, ("", "/"))
    return list({url_key("".join(spelling)) for spelling in parts})


def _encodings(text: str, safe: str) -> set[str]:
    """The text as it is, with the fewest escapes and with the most. Mail programs escape it twice."""
    plain = unquote(text.replace("%25", "%"))
    most = quote(plain, safe=safe)
    return {text, most, quote(plain, safe=f"{safe}/!$&'()*+,;=:@[]|"), most.replace("%20", "+")}


def _keys_with_parameters(db: Connection, page: str, pairs: set[str]) -> set[str]:
    """The page's keys that have a query. If there are very many, those that start with pasted pairs."""
    found: set[str] = set()
    searches = [(f"{page}?", pairs)]
    for _ in range(_MAX_SEARCHES):
        if not searches:
            break
        prefix, unused = searches.pop()
        found |= (keys := _starting_with(db, prefix))
        if len(keys) >= _KEYS_AT_ONCE:
            found |= _stored(db, [prefix + pair for pair in unused])
            searches += [(f"{prefix}{pair}&", unused - {pair}) for pair in sorted(unused)]
    return found


def _stored(db: Connection, keys: list[str]) -> set[str]:
    queries = (select(table.c.key).where(table.c.key.in_(keys)) for table in (links, aliases))
    return set(db.scalars(union(*queries)))


def _starting_with(db: Connection, prefix: str) -> set[str]:
    found: set[str] = set()
    for key in (links.c.key, aliases.c.key):
        # LIKE alone uses no index. The range ends in letters, since collations differ on punctuation.
        query = select(key).where(key.between(prefix, prefix + "z" * 9)).order_by(key).limit(_KEYS_AT_ONCE)
        found.update(each for each in db.scalars(query) if each.startswith(prefix))
    return found


def _closest_keys(db: Connection, key: str, keys: list[str]) -> list[str]:
    """The keys that are closest to the pasted one, unless they are of different stories."""
    pasted, stored = _Address.of(key), {each: _Address.of(each) for each in keys}
    identifiers = {address.identifying for address in stored.values()}
    distances = {
        each: (len(pasted.identifying - address.identifying), bool(address.identifying - pasted.identifying))
        for each, address in stored.items()
        if not _contradict(pasted, address) and not _is_more_specific(pasted, address, identifiers)
    }
    least = min(distances.values(), default=None)
    closest = [each for each, distance in distances.items() if distance == least]
    if not any(_contradict(stored[one], stored[other]) for one, other in product(closest, repeat=2)):
        return closest
    documents = {row.document_id for row in _links_at(db, closest)}
    return closest if len(documents) == 1 and None not in documents else []


def _contradict(one: _Address, other: _Address) -> bool:
    """Whether a parameter has two values, or each address has a number that the other lacks."""
    if _names(one.identifying - other.identifying) & _names(other.identifying - one.identifying):
        return True
    own, others = (
        {
            pair
            for pair in a.pairs - b.pairs
            if re.search(r"\d" if pair in a.identifying else r"^\d+$", pair[1])
        }
        for a, b in ((one, other), (other, one))
    )
    return bool(_names(own) & _names(others) or (own & one.identifying and others & other.identifying))


def _is_more_specific(pasted: _Address, stored: _Address, identifiers: set[frozenset[_Pair]]) -> bool:
    """Whether the stored address lacks a pasted parameter by which other links differ from it."""
    own = stored.identifying
    lacking = _names(pasted.identifying - own)
    return "#" in lacking or any(own < other and lacking & _names(other - own) for other in identifiers)


def _names(pairs: Iterable[_Pair]) -> set[str]:
    return {name for name, _ in pairs}


def _differences(url: str, key: str) -> Iterator[str]:
    """In words, how a pasted address differs from a stored key."""
    pasted, stored = _Address.of(url), _Address.of(key)
    for part in ("scheme", "host", "path"):
        if (given := getattr(pasted, part)) != (known := getattr(stored, part)):
            yield f"the {part} `{given}`, stored as `{known}`"
    yield from (f"the parameter `{_format_pair(pair)}`" for pair in sorted(pasted.pairs - stored.pairs))
    yield from (
        f"the stored link's parameter `{_format_pair(p)}`" for p in sorted(stored.pairs - pasted.pairs)
    )
    if stored.fragment and not pasted.fragment:
        yield f"the stored link's fragment `#{stored.fragment}`"


def _format_pair(pair: _Pair) -> str:
    return "=".join(pair).removesuffix("=")
