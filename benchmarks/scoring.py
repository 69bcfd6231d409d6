"""Scores what the commands printed for a page against the page's labels. Each score is from 0 to 1."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

Json = dict[str, Any]
Scores = dict[str, float | None]
"""None where the labels give nothing to compare with."""

_ENOUGH = 0.8  # of the words, for two titles to agree or for a caption to count as delivered
_BODY_RUN = 4  # words
_CAPTION_RUN = 2
_SHORTEST_CAPTION = 3
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")  # kana and ideographs, each of which counts as a word


def listing(labels: Json, headlines: list[Json]) -> Scores:
    """Precision, recall and F1 of the links, and the share of those found that have the right title."""
    stories, number_of = labels["links"], _story_numbers(labels)
    addresses = {_address(headline["url"]) for headline in headlines}
    strays = addresses - number_of.keys() - set(map(_address, labels["optional"]))
    found = {number: each.get("title") for number, each in reversed(_labelled(labels, headlines))}
    right_titles = (
        any(_agree(title, known) for known in (story["title"], *story.get("other_titles", ())))
        for number, title in found.items()
        if (story := stories[number])["title"]
    )
    return _retrieval(len(found), len(strays), len(stories)) | {"titles": _share(right_titles)}


def groups(labels: Json, headlines: list[Json]) -> Scores:
    """The shares of the stories found that are placed as labelled, and that are in another group."""
    verdicts = []
    for number, headline in _labelled(labels, headlines):
        name, accepted = (headline.get("pocket") or {}).get("title"), labels["groups"][number]
        if any(_agree(name, each) for each in accepted) if name else None in accepted:
            verdicts.append("right")
        else:
            verdicts.append("misplaced" if name else "unplaced")
    return {verdict: verdicts.count(verdict) / (len(verdicts) or 1) for verdict in ("right", "misplaced")}


def article(labels: Json, documents: list[Json]) -> Scores:
    """Precision, recall and F1 of the body, the share of captions delivered, and which facts are right."""
    main = next((document for document in documents if document["kind"] == "article"), {})
    title, published, authors = map(labels.get, ("title", "published", "authors"))
    captions = labels.get("captions", [])
    given, wanted = runs(main.get("text"), _BODY_RUN), runs(labels["text"], _BODY_RUN)
    surplus = given - wanted
    for harmless in (title, *captions, *labels.get("optional", ())):
        surplus -= runs(harmless, _BODY_RUN)
    return _retrieval((given & wanted).total(), surplus.total(), wanted.total()) | {
        "captions": _delivered(captions, documents),
        "title": _agree(main.get("title"), title) if title else None,
        "published": _is_on_time(main.get("published"), published) if published else None,
        "authors": _agree(" ".join(main.get("authors", ())), " ".join(authors)) if authors else None,
    }


def gallery(labels: Json, documents: list[Json]) -> Scores:
    """The share of the slides' captions that were delivered."""
    return {"captions": _delivered([slide["caption"] for slide in labels["slides"]], documents)}


def _retrieval(hits: int, strays: int, wanted: int) -> Scores:
    if not hits:
        return {"f1": 0, "precision": 0, "recall": 0}
    given = hits + strays
    return {"f1": 2 * hits / (given + wanted), "precision": hits / given, "recall": hits / wanted}


def _share(verdicts: Iterable[bool]) -> float | None:
    return fmean(listed) if (listed := list(verdicts)) else None


def _labelled(labels: Json, headlines: list[Json]) -> list[tuple[int, Json]]:
    """The headlines that lead to a labelled story, each with that story's number."""
    number_of = _story_numbers(labels)
    numbered = ((number_of.get(_address(headline["url"])), headline) for headline in headlines)
    return [(number, headline) for number, headline in numbered if number is not None]


def _story_numbers(labels: Json) -> dict[object, int]:
    numbers = {}
    for number, story in enumerate(labels["links"]):
        numbers |= dict.fromkeys(map(_address, (story["url"], *story.get("aliases", ()))), number)
    return numbers


def _address(url: str) -> object:
    """What tells one story's URL from another's. It is not the product's own key, which is under test."""
    split = urlsplit(url.strip())
    parameters = [(name, value) for name, value in parse_qsl(split.query) if not name.startswith("utm_")]
    return split.hostname, unquote(split.path).rstrip("/"), *sorted(parameters)


def words(text: str | None) -> list[str]:
    folded = unicodedata.normalize("NFKC", text or "").replace("\N{SOFT HYPHEN}", "").casefold()
    return re.findall(
        r"\w+", _UNSPACED.sub(lambda sign: f" {sign[0]} " if sign[0].isalnum() else " ", folded)
    )


def runs(text: str | None, length: int) -> Counter[tuple[str, ...]]:
    """Each run of so many successive words. A shorter text is one run."""
    found = words(text)
    return Counter(zip(*(found[skipped:] for skipped in range(min(length, len(found)))), strict=False))


def _agree(one: str | None, other: str | None) -> bool:
    ours, theirs = Counter(words(one)), Counter(words(other))
    shared = (ours & theirs).total()
    return shared > 0 and shared >= _ENOUGH * fmean((ours.total(), theirs.total()))


def _delivered(captions: list[str], documents: list[Json]) -> float | None:
    text = runs(" ".join(document["text"] for document in documents), _CAPTION_RUN).keys()
    wanted = (runs(each, _CAPTION_RUN).keys() for each in captions if len(words(each)) >= _SHORTEST_CAPTION)
    return _share(len(own & text) >= _ENOUGH * len(own) for own in wanted)


def _is_on_time(given: str | None, labelled: str) -> bool:
    """Whether the two are within a minute. If either lacks a zone, their wall clocks are compared."""
    if given is None:
        return False
    moments = [datetime.fromisoformat(text) for text in (given, labelled)]
    if any(moment.tzinfo is None for moment in moments):
        moments = [moment.replace(tzinfo=None) for moment in moments]
    return max(moments) - min(moments) <= timedelta(minutes=1)
