"""Lines that speak to the reader about the site, known by their words."""

import re

from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.text import line_of

_ADVERT_LABEL = re.compile(
    r"""\W*(?:advert(?:isement)?|anzeige|werbung|publicidade?|publicité|pubblicità|reklama?
    |annonse?|advertentie|реклама|(?:story|article)\ continues\ below(?:\ (?:this\ )?ad\w*)?)\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_CROSS_REFERENCE = re.compile(
    r"""\W*(?:read\ (?:also|more|next)|also\ read|see\ also|don.t\ miss
    | related(?:\ (?:stories|articles|news))?
    | les(?:en\ sie|t)\ auch|auch\ (?:interessant|lesen|spannend)|mehr\ zum\ thema
    | (?:[àa]\ )?(?:lire|voir)\ (?:aussi|également)|sur\ le\ même\ sujet
    | le[ae]r?\ (?:también|más)|(?:también\ )?(?:te|le)\ (?:puede|podría)\ interesar|leia\ (?:também|mais)
    | leggi\ anche|lees\ ook|l[eæä]s\ (?:også|också|mer)|czytaj\ (?:także|też)|читайте\ также|ilgili\ haber
    | ये\ भी\ पढ़ें|यह\ भी\ पढ़ें|関連記事|관련\ ?기사
    )\s*(?:[:：|>»】\]–—-]|\W*$)""",
    re.IGNORECASE | re.VERBOSE,
)
# The imperative, at the start of a sentence. News has these words too, but not in this form.
_PLEA = re.compile(
    r"""(?:^[^\w"“„«‘']*|[.?!]\ )(?:sign\ up\ (?:for|to|here|now)|subscribe\ (?:to|now|here)
    | click\ here\ (?:to|for)|follow\ us|join\ our
    | download\ (?:our|the)\ [\w ]{0,25}app|get\ in\ touch\ with\ our
    | abonnieren\ sie|folgen\ sie\ uns|folgt\ uns|abonnez-vous|suivez-nous|inscrivez-vous
    | suscr[ií]b[ea][ts]e|s[ií]g[ua]e?nos|únete\ a|iscriviti|seguici|inscreva-se|подписывайтесь
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CHANNEL = re.compile(
    r"newsletter|subscribe|sign up|follow us|whatsapp|telegram|google news|abonn|suscr[ií]b"
    r"|nyhetsbrev|nieuwsbrief",
    re.IGNORECASE,
)
_CONSENT = re.compile(
    r"cookie|consent|privacy (?:settings|policy)|datenschutz|privatsphäre|einwillig|externe\w* inhalt",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W\d_]")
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
# In characters.
_LONGEST_JOINT = 5  # an `and` between two links
_LONGEST_APPEAL = 300
_LONGEST_NOTICE = 700


def is_advert_label(text: str) -> bool:
    return bool(_ADVERT_LABEL.fullmatch(text))


def is_cross_reference(text: str) -> bool:
    """`Read also:`, alone or before a headline."""
    return len(text) <= _LONGEST_APPEAL and bool(_CROSS_REFERENCE.match(text))


def is_appeal(element: Element, text: str) -> bool:
    """A call to sign up or follow. Among paragraphs it stands out by its type, or gives an order."""
    if len(text) > _LONGEST_APPEAL or next(element.iter("a", "button"), None) is None:
        return False
    if _PLEA.search(text):
        return True
    if not _CHANNEL.search(text):
        return False
    plain = line_of(element, set(element.iter("em", "i", "strong", "b", "a")))
    return element.tag != "p" or len(plain) <= _LONGEST_JOINT


def asks_for_consent(box: Element, text: str) -> bool:
    """It stands in for a video or a post until the reader presses its button."""
    has_button = next(box.iter("button"), None) is not None
    return has_button and len(text) <= _LONGEST_NOTICE and bool(_CONSENT.search(text))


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
