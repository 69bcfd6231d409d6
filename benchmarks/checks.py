"""A time counts only if the work was done."""

import re
from statistics import mean

FIELDS = ("url", "title", "text", "published", "authors", "image")
_TEXTS_COMPARED = 200


class CheckError(Exception):
    """A tool failed, or its output is wrong."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise CheckError(complaint)


def marker(number: int) -> str:
    """The word that only this article has, in its title and its text."""
    return f"Ref{number:07}"


def number_of(document: dict) -> int:
    return int(re.search(r"\d+$", document["url"])[0])


def check_documents(documents: list[dict], count: int, *, share: float = 1) -> None:
    """Each article is there once, and this `share` of them have their own marker in title and text."""
    require(len(documents) == count, f"{len(documents)} documents, not {count}")
    require(all(each.keys() >= set(FIELDS) for each in documents), f"a document lacks one of {FIELDS}")
    require(sorted(map(number_of, documents)) == list(range(count)), "an article is repeated, one missing")
    for field in ("title", "text"):
        marked = sum(marker(number_of(each)) in (each[field] or "") for each in documents)
        require(marked >= share * count, f"only {marked} of {count} have their marker in `{field}`")


def check_filled(documents: list[dict], *fields: str, share: float = 1) -> None:
    for field in fields:
        filled = sum(bool(each[field]) for each in documents)
        require(filled >= share * len(documents), f"only {filled} of {len(documents)} have `{field}`")


def check_agreement(ours: list[dict], theirs: list[dict], at_least: float) -> float:
    pairs = zip(sorted(ours, key=number_of), sorted(theirs, key=number_of), strict=True)
    agreement = mean(_overlap(a["text"], b["text"] or "") for a, b in list(pairs)[:_TEXTS_COMPARED])
    require(agreement >= at_least, f"its texts agree with ours by {agreement:.2f}, under {at_least}")
    return agreement


def _overlap(first: str, second: str) -> float:
    a, b = _runs(first), _runs(second)
    return 2 * len(a & b) / (len(a) + len(b) or 1)


def _runs(text: str) -> set[str]:
    """Runs of characters, since tools differ in spacing and some scripts have no spaces."""
    solid = "".join(text.split())
    return {solid[start : start + 5] for start in range(len(solid) - 4)}
