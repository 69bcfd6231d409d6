"""What a piece of text reads like, in any script."""

import re

# These scripts put no spaces between words, and a word takes about two characters.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LETTER = re.compile(r"[^\W\d_]")
_HEADLINE_WORDS = 4

_INVITATION = re.compile(
    r"""\W*(?:(?:read|see|view|learn|show|load|find\sout)\s(?:more|all|on|(?:the\s)?(?:full|rest|story|article|post)
    (?:\s\w+){0,3})|continue(?:\sreading)?|keep\sreading|more(?:\s(?:articles|stories|news|posts))?|full\s(?:story|article)|details|permalink|click\shere
    |weiterlesen|mehr(?:\s\w+)?|(?:leer|ver)\sm[aá]s|(?:seguir|sigue)\sleyendo|lire\s(?:la\ssuite|plus|l.article)
    |en\ssavoir\splus|leggi(?:\stutto|\sdi\spiù)?|continua(?:\sa\sleggere)?|(?:leia|ler|saiba)\smais|lees\s(?:meer|verder)
    |l[äæe]s\smere?|czytaj\s\w+|selengkapnya|devamı(?:nı\soku)?|подробнее|далее|читать(?:\s\w+)?|περισσότερα
    |المزيد|続きを読む|もっと見る|(?:查看|阅读|了解)?(?:更多|全文|详情|详细)|더보기)\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_TIMESTAMP = re.compile(
    r"""\W*(?:(?:updated\s)?\d+\s?\w+\.?\s(?:ago|read|назад|fa|geleden)|(?:hace|vor|il\sy\sa|há)\s\d+\s?\w+\.?
    |\d+\s?(?:[smhd]|mins?|hrs?)|\d+\s?\w{1,3}前|just\snow|(?:\w+,\s)?(?:\w{3,9}\.?\s\d\d?\w{0,2}|\d\d?\.?\s\w{3,9}\.?),?\s\d{4}
    (?:\W+(?:\w\w?\s)?\d\d?[:h]\d\d(?:\W+\w+){0,2})?
    |[\d\s:./年月日-]+(?:[ap]m)?)\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_DATELINE = re.compile(r"(?:\S+\s){0,2}\d\d?\s\w+\.?,?\s\d{4}\W+\d\d?[:h]\d\d(?:\s?\|.{1,30})?")
_DATE = re.compile(
    r"\d\d?[./-]\d\d?[./-]\d\d|\d{4}[./年-]\d\d?[./月-]\d|\b\d\d?\W{1,2}(?:\w+\W{1,2})?20\d\d\b"
)
_COMMENT_COUNT = re.compile(
    r"\W*(?:\d+|no|leave\sa)\s?(?:comm?ent|komm?ent|коммент|repl[iy]|react)\w*\W*", re.IGNORECASE
)


def word_count(text: str) -> float:
    """Roughly how many words it has."""
    unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text))
    return max(len(text.split()), unspaced / 2)


def is_headline_length(text: str | None) -> bool:
    """Menu entries, names and labels are shorter than this. Some headlines are too."""
    return bool(text and word_count(text) >= _HEADLINE_WORDS)


def holds_date(text: str) -> bool:
    """Whether a short text prints a day."""
    return len(text := text.strip()) < 60 and bool(_DATE.search(text))


def is_filler(text: str) -> bool:
    """Whether it says nothing of a story, as "Read more", "5 min ago" and "12 comments" do."""
    if len(text) > 40:
        return bool(_DATELINE.fullmatch(text))
    return not _LETTER.search(text) or any(
        pattern.fullmatch(text) for pattern in (_INVITATION, _TIMESTAMP, _DATELINE, _COMMENT_COUNT)
    )
