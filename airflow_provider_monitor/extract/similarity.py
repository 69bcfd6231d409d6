"""Measures how alike two texts are, in any script."""

import re

from airflow_provider_monitor.extract.vocabulary.phrases import is_cross_reference

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+")
_SYLLABLE_PAIR = re.compile(rf"(?=([{_UNSPACED}\uac00-\ud7a3]{{2}}))")  # Korean words are too short for stems
_RUN = 4  # words
_STEM = 4  # letters; shorter words are mostly articles and prepositions

_NUMBER = r"(?:\d[\d.,\u00a0\u202f ]{0,12}[km]?|an?|una?|une?|eine?[rm]?|uma?|een)"
_UNIT = (
    r"(?:s|m|h|d|se[ckg]\w*|min\w*|hours?|hrs?|days?|horas?|d[ií]as?|heures?|jours?|stunden?|std|tag\w*|or[ae]"
    r"|giorn\w+|uur|dag\w*|godz\w*|dni|сек\w*|мин\w*|час\w*|дн\w+|день)"
)
_COUNTED = (
    r"(?:views?|reads?|readers|hits|comments?|shares?|likes?|visitas|vistas|lecturas|comentarios?|comentários?"
    r"|visualiza\w+|visualizzazioni|commenti|vues|commentaires?|partages?|aufrufe|kommentare?|reacties"
    r"|wyświetle\w+|komentarz\w*|просмотр\w*|комментари\w*|阅读|浏览|点击|评论|閲覧|조회)"
)
_AGE_OR_COUNTER = re.compile(
    rf"""(?<!\w)(?:
        {_NUMBER}\ ?{_UNIT}\.?\ (?:ago|fa|atrás|geleden|temu|sedan|назад)
        | (?:hace|há|vor|il\ y\ a)\ {_NUMBER}\ ?{_UNIT} | just\ now | moments\ ago
        | \d[\d.,\u00a0\u202f ]{{0,12}}[km]?\ ?{_COUNTED} | {_COUNTED}\w?[:：(\ ]{{0,3}}\d[\d.,]*[km]?
    )(?!\w) | \d+\ ?(?:秒|分钟?|小时|時間|天|日|분|시간)\ ?[前전]""",
    re.IGNORECASE | re.VERBOSE,
)
_STAMP = re.compile(
    r"(?:last )?(?:updated|published|posted|actuali[sz]|aktualisiert|mis à jour|aggiornato)", re.IGNORECASE
)
_LONGEST_LABEL = 100  # characters


def without_counters(text: str) -> str:
    """The text without ages, counters and pointers to other stories. In a sentence, an age is a fact."""
    lines = (_steady(line) if len(line) <= _LONGEST_LABEL else line for line in text.split("\n"))
    return "\n".join(filter(None, lines))


def words_of(text: str) -> list[str]:
    """In lower case. In a script without spaces, each character is one."""
    return _WORD.findall(text.casefold())


def overlap(one: str, other: str) -> float:
    """The share of the shorter text that the longer one has too, by runs of four words."""
    runs, other_runs = _runs(one), _runs(other)
    return len(runs & other_runs) / min(len(runs), len(other_runs)) if runs and other_runs else 0


def count_stems(headline: str | None) -> int:
    """How many telling words it has."""
    return len(_stems(headline or ""))


def share_found(headline: str | None, text: str | None) -> float:
    """The share of a headline's telling words that the text has, in any form."""
    stems = _stems(headline or "")
    return len(stems & _stems(text or "")) / len(stems) if stems else 0


def _steady(line: str) -> str:
    if is_cross_reference(line):  # "Read also" names another story at each request
        return ""
    is_sentence = line.endswith((".", "!", "?", "。", "”", '"')) and not _STAMP.match(line)
    rest = line if is_sentence else _AGE_OR_COUNTER.sub("", line)
    return line if rest == line else " ".join(words_of(rest))


def _runs(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return {tuple(words[start : start + _RUN]) for start in range(max(bool(words), len(words) - _RUN + 1))}


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words_of(text) if len(word) >= _STEM} | set(_SYLLABLE_PAIR.findall(text))
