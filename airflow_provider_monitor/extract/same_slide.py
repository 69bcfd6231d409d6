"""Decides when two slides are one: a clone, another size, or the same slide in another format."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from airflow_provider_monitor.model.story import Slide

_RENDITION_PARAMETER = re.compile(
    r"[whqs]|(?:max|im)?[-_]?(?:width|height)|size|resize|fit|crop|quality|format|fm|auto|dpr|strip|ssl|zoom",
    re.IGNORECASE,
)
# Only usual widths count as sizes. Any other bare number is more likely the picture's own.
_RENDITION_WORD = re.compile(
    r"\d+x\d*|[whq]\d+|\d+(?:w|px)|x*(?:small|medium|large)|thumb(?:nail)?s?|big|full|orig(?:inal)?|scaled"
    r"|mobile|desktop|jpe?g|png|webp|avif|gif|150|300|320|400|480|600|640|768|800|960|1024|1200|1280|1600|1920|2048"
)
_TRANSFORMATION = re.compile(r"(?<=[/,])(?:[whqcfg]|ar|dpr)_[\w.:]+(?=[/,])")  # as in `/w_600,c_fill/`
_SHORTEST_UNIQUE_NAME = 16
_PLAIN_TYPE = str.maketrans({" ": "", "…": "..."} | dict(zip("‘’“”–—", "''\"\"--", strict=True)))


def distinct(slides: Iterable[Slide]) -> list[Slide]:
    """Each slide once, in the place of its first copy, with whatever its other copies add."""
    kept: list[Slide] = []
    places: defaultdict[str, list[int]] = defaultdict(list)
    for slide in slides:
        keys = _keys(slide)
        place = next((i for key in keys for i in places[key] if _is_same(kept[i], slide)), len(kept))
        if place < len(kept):
            kept[place] = _merged(kept[place], slide)
        elif keys:
            kept.append(slide)
        for key in keys:
            places[key].append(place)
    return kept


@lru_cache(maxsize=1024)
def wording(text: str | None) -> str:
    """What the copies of a caption have in common. Templates differ in spaces and in curling quotes."""
    return (text or "").translate(_PLAIN_TYPE)


@lru_cache(maxsize=1024)
def picture_words(url: str) -> tuple[str, ...]:
    """What the addresses of one picture's sizes and file formats have in common."""
    parts = urlsplit(url)
    query = [value for name, value in parse_qsl(parts.query) if not _RENDITION_PARAMETER.fullmatch(name)]
    address = _TRANSFORMATION.sub("", " ".join([unquote(parts.path), *query])).lower()
    words = re.findall(r"[^\W_]+", address)
    return tuple(word for word in words if not _RENDITION_WORD.fullmatch(word)) or tuple(words)


def _keys(slide: Slide) -> list[str]:
    """Copies of a slide share at least one of these."""
    return list(
        filter(None, [wording(slide.caption), slide.image and "/" + "/".join(picture_words(slide.image))])
    )


def _is_same(one: Slide, other: Slide) -> bool:
    shorter, longer = sorted((wording(one.caption), wording(other.caption)), key=len)
    if not (one.image and other.image):
        return bool(shorter) and shorter == longer
    # One picture under two captions is kept twice, unless one caption is the other cut short.
    return longer.startswith(shorter.rstrip(".")) and _is_same_picture(one.image, other.image)


def _is_same_picture(one: str, other: str) -> bool:
    """A resizing service puts its own path, and perhaps a signature, before the picture's."""
    shorter, longer = sorted((picture_words(one), picture_words(other)), key=len)
    if not shorter:
        return one == other
    has_unique_name = len(shorter[-1]) >= _SHORTEST_UNIQUE_NAME and shorter[-1] == longer[-1]
    return has_unique_name or longer[-len(shorter) :] == shorter


def _merged(first: Slide, copy: Slide) -> Slide:
    caption = max(first.caption or "", copy.caption or "", key=len) or None
    return Slide(image=first.image or copy.image, caption=caption, credit=first.credit or copy.credit)
