"""Takes the names out of a byline, without its label, job titles, places and dates."""

import re
from collections.abc import Iterator

from airflow_provider_monitor.extract.vocabulary import bylines as words
from airflow_provider_monitor.extract.vocabulary.credits import AGENCY
from airflow_provider_monitor.extract.vocabulary.dates import PUBLISHED, UPDATED
from airflow_provider_monitor.extract.vocabulary.sentences import UNSPACED, word_count

LABEL = re.compile(
    rf"\W*(?:{words.BY}(?: ?[:：/／]| ?[-–] | |$)|(?:words|text|story) ?:|文 ?[/／|｜:：])\s*", re.IGNORECASE
)
"""The start of a byline, such as `By`."""

_SEPARATOR = re.compile(r"\s*[;؛|｜•、／]\s*|\s+[-–—/·]\s+")
_COMMA = re.compile(rf"\s*[,،，]\s*(?!\s*{words.NAME_SUFFIX}(?:$|,| {words.AND} ))")
_AND = re.compile(rf"(?:^| )(?:&|{words.AND}) (?=\S+ \S)", re.IGNORECASE)
# Some people have one name. Spanish and Catalan join two surnames in the same way.
_AND_ONE_WORD = re.compile(rf"(\S+ \S.*) (?![yie] )(?:&|{words.AND}) ([A-ZÀ-Þ]\w+)")
# Arabic and Hebrew join "and" to the next name, and some names start with that letter.
_JOINED_AND = re.compile(r"(\S+ \S+(?: \S+)?) [وו](\S{2,} \S+(?: \S+)?)")
_JOB = re.compile(rf"(?<!\w){words.JOB}(?!\w)", re.IGNORECASE)
_JOB_TITLE = rf"(?:{words.JOB_QUALIFIER} (?:(?:and|&) )?)*{words.JOB}(?!\w)"
_AFTER_JOB = re.compile(
    rf"{_JOB_TITLE}(?: ?[:：] ?| (?!(?:{words.BASED_IN}|of|en|de) )(?=\S+ \S+$))(.+)", re.IGNORECASE
)
_BEFORE_JOB = re.compile(rf"(\S+ \S.*?) \(?{_JOB_TITLE}.*", re.IGNORECASE)
_ONLY_JOB = re.compile(_JOB_TITLE, re.IGNORECASE)
_UNSPACED_JOB = re.compile(
    rf"^.*?{words.UNSPACED_JOB}[ :：]*(?=[{UNSPACED}]{{2,3}}(?: |$|[报報]))| ?{words.UNSPACED_JOB}.*"
)
_UNSPACED_NAMES = re.compile(r"[\u3400-\u9fff]{2,3}(?: [\u3400-\u9fff]{2,3})+")
_PLACE = re.compile(rf"(?<=\S) {words.BASED_IN} (?=[A-ZÀ-Þ]|the )")
_ORGANISATION = re.compile(words.ORGANISATION)
_ENDING = re.compile(
    rf" ?\([^()]*\)$| ?\S*@\S+| (?:on|am|le|el) (?:\w+,? )?\d.*"
    rf"| (?:last |first )?(?:{PUBLISHED}|{UPDATED})\w*(?::| on | \d| \w+\.? \d).*",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(
    r"[:：](?: |$)|https?:|^www\.|@|\d{3}|\d:\d|^\W*$|^\d+$"
    r"|^(?:undefined|null|(?i:(?:published|posted|updated)(?: on)?))$"
)
_DATE_OR_COUNT = re.compile(r"^\d+\b|\b\d\d?$")  # unless it comes first, as `France 24` does
_CITY = re.compile(rf"^(?!{AGENCY} )\S+ [-–—] (?=\S+ \S+$)|(?<=\S) [-–—] (?!{AGENCY}$)\S+$")
_DEGREE = re.compile(words.DEGREE)
_AGENCY = re.compile(AGENCY, re.IGNORECASE)
_LONGEST_NAME = 60  # characters
_LONGEST_PART = 200  # between two commas; a longer one is a biography
_LONGEST_BYLINE = 10_000


def names_in(byline: str) -> list[str]:
    """The people, desks and agencies that it credits. A job title counts only if it stands alone."""
    text = _unlabelled(byline[:_LONGEST_BYLINE])
    clauses = [_unlabelled(clause) for clause in _SEPARATOR.split(_without_city(text))]
    names = [name for number, clause in enumerate(clauses) for name in _names(clause, is_first=not number)]
    names[1:] = [name for name in names[1:] if not _DATE_OR_COUNT.search(name)]
    return list(filter(_is_a_name, (name.strip(" ,") for name in names or clauses[:1])))


def _unlabelled(text: str) -> str:
    return text[label.end() :] if (label := LABEL.match(text)) else text


def _without_city(text: str) -> str:
    """The text without the one word that a dash sets before or after a full name."""
    rest = _CITY.sub("", text)
    return rest if " " in rest else text


def _names(clause: str, *, is_first: bool) -> Iterator[str]:
    parts = [part for part in _COMMA.split(clause) if len(part) <= _LONGEST_PART]
    if len(parts) == 2 and all(word_count(part) == 1 for part in parts) and not _JOB.search(clause):
        yield clause  # a surname, then the given name
        return
    for number, part in enumerate(parts):
        first, *others = _split_at_and(part)
        # In `A, B and C` all are authors, unlike in `A, London and C, Paris`.
        is_listed = bool(others) and number == len(parts) - 1
        ends_the_list = number and word_count(parts[0]) > 1 and all(" " not in p for p in parts[number + 1 :])
        is_job = (
            (number or not is_first) and _JOB.search(first) and not _has_name_and_job(first, parts[:number])
        )
        is_place = ends_the_list and not is_listed and word_count(first) == 1 and not _AGENCY.fullmatch(first)
        is_employer = number and _JOB.search(parts[number - 1]) and number == len(parts) - 1 and not others
        if not (is_job or is_place or is_employer or _DEGREE.fullmatch(first)):
            others.insert(0, first)
        yield from (name for other in others for name in _without_job(other))


def _has_name_and_job(part: str, earlier: list[str]) -> bool:
    """Whether it is one more of a list like `Jane Doe Editor, John Doe Reporter`."""
    return bool(earlier and _BEFORE_JOB.fullmatch(earlier[-1]) and _BEFORE_JOB.fullmatch(part))


def _split_at_and(part: str) -> list[str]:
    if joined := _JOINED_AND.fullmatch(part):
        return list(joined.groups())
    if (pair := _AND_ONE_WORD.fullmatch(part)) and not (
        _JOB.search(part) or _ORGANISATION.search(part) or _PLACE.search(part)
    ):
        return [*_AND.split(pair[1]), pair[2]]
    return [part] if _ONLY_JOB.fullmatch(part) else _AND.split(part)


def _without_job(part: str) -> list[str]:
    name = _ENDING.sub("", part.strip("()（） ") if part.startswith(("(", "（")) else part)
    if (
        (place := _PLACE.search(name))
        and " " in name[: place.start()]
        and not _ORGANISATION.search(name, 0, place.start())
    ):
        name = name[: place.start()]
    if _ONLY_JOB.fullmatch(name):
        return []
    if beside := _AFTER_JOB.fullmatch(name) or _BEFORE_JOB.fullmatch(name):
        return [beside[1]]
    bare = _UNSPACED_JOB.sub("", name).strip()
    is_list = bare != name and _UNSPACED_NAMES.fullmatch(bare)
    return bare.split() if is_list or not bare else [bare]


def _is_a_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and not _NOT_A_NAME.search(text)
