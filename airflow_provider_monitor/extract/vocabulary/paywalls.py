"""Recognises what paywalls and registration forms say. The tables are for text in lower case."""

import re
from functools import lru_cache

from airflow_provider_monitor.extract.vocabulary import language_pattern

LONGEST_NOTICE = 300  # characters

# A way to get access: a subscription, an account or a login.
_ACCESS = language_pattern(
    en=r"subscri|\b(?:log|sign)[ -]?(?:in|up)\b|regist[er]|(?:free|an|your) account|free trial"
    r"|\ba member\b(?! of)|membership|premium|\bupgrade",
    de=r"abonn|\babos?\b|anmeld|melden sie sich|einlogg|\w\+",
    fr=r"connectez|inscri|(?:un|votre) compte\b",
    es=r"inici[ae] sesión|suscr|regíst",
    pt=r"\bassin[ae]|cadastr",
    it=r"abbona|accedi",
    nl=r"inlog",
    sv=r"prenumer|logga? inn?\b",
    da=r"log ind",
    fi=r"\btilaa|kirjaudu",
    pl=r"subskry|zaloguj|wykup",
    cs=r"předplat",
    hu=r"előfizet",
    tr=r"\babon[ea]|giriş yap",
    ru=r"подпис|войдите|зарегистр",
    uk=r"передплат",
    el=r"συνδρομ",
    id=r"berlangganan",
    ar=r"اشتر[ا]?ك",
    he=r"מנוי",
    hi=r"सब्सक्र|मेंबरशिप",
    ja=r"会員|購読|ログイン",
    zh=r"订阅|訂閱|登[录錄入]|会员|會員|付[费費]",
    ko=r"구독|로그인|회원|유료",
)
# Words about the rest of this article.
_READ_ON = language_pattern(
    en=r"(?:\bto |^|[.?!] )(?:continue|keep|carry on|finish) reading(?! (?:our|more|all|stories|articles"
    r"|news|great|quality|independent|below|us)\b)|\bto (?:read on|continue|read more)(?:[.,!:]|$)"
    r"|\bread on (?:with|for|by)\b|\b(?:read|unlock|access(?: to)?|view|see|get) (?:the (?:rest|remainder)\b"
    r"|(?:the|this) (?:full|whole|entire|complete) (?:story|article|post|text))"
    r"|\b(?:to (?:read|access|view)|unlock) this (?:\w+ )?(?:story|article|post|content)",
    de=r"weiter(?:zu)?lesen|lesen sie (?:jetzt )?weiter|(?:ganzen|vollständigen|kompletten) artikel"
    r"|artikel frei(?:zu)?schalten",
    fr=r"lire la suite|(?:continuer|poursuivre) (?:à lire|(?:la|votre) lecture)"
    r"|(?:lire|débloque[rz]) (?:cet |l')article",
    es=r"(?:seguir|sigue|continuar|continúa) leyendo|leer (?:el artículo|la noticia|la nota) complet",
    pt=r"continu(?:ar|e) (?:a ler|lendo)|ler (?:o artigo|a matéria) complet",
    it=r"continua(?:re)? (?:a leggere|la lettura)|leggere l'articolo",
    nl=r"verder (?:te )?lezen|lees verder",
    sv=r"läsa? (?:vidare|hela)|fortsätta? läsa",
    da=r"l[eæ]se? (?:videre|hele)",
    fi=r"(?:lukeaksesi|lue) koko|jatka lukemista",
    pl=r"czyta[jć] dalej|(?:cały|dalszą część) artykuł",
    cs=r"dočíst",
    tr=r"okumaya devam",
    ru=r"(?:продолжить|продолжения) чтени|чтобы (?:про)?читать|дочитать",
    uk=r"читати далі",
    el=r"διαβάσετε (?:τη συνέχεια|ολόκληρο)",
    id=r"lanjut(?:kan)? membaca",
    ar=r"(?:متابعة|مواصلة) القراءة",
    he=r"להמשך (?:ה)?קריאה",
    hi=r"पूरी खबर पढ़",
    ja=r"続きを(?:読|お読み|ご覧)|全文を(?:読|お読み)",
    zh=r"继续阅读|繼續閱讀|[阅閱][读讀]全文",
    ko=r"계속 읽|전문을? (?:보|읽)",
)
# Sentences that say by themselves that this reader may not see the article.
_RESERVED = language_pattern(
    en=r"\b(?:this|the rest of th\w+|the full) (?:\w+ )?(?:article|story|post|content) is .{0,40}"
    r"(?:subscribers|members|registered)"
    r"|you(?:'ve| have) (?:now )?(?:reached|read|used|hit) .{0,30}(?:limit|free (?:articles|stories))",
    de=r"(?:artikel|inhalt) ist .{0,30}abonnent",
    fr=r"(?:article|suite|contenu) est réservée? (?:aux|à nos) abonné",
    es=r"(?:artículo|contenido|nota) (?:es )?(?:exclusiv[oa]|solo) para suscriptores",
    pt=r"(?:artigo|conteúdo|matéria) (?:é )?exclusiv[oa] para assinantes",
    it=r"riservato agli abbonati",
    nl=r"artikel is (?:alleen|exclusief) voor abonnees",
    pl=r"(?:tylko|wyłącznie) dla (?:prenumerator|subskrybent)",
    ru=r"(?:статья|статьи|материал|текст) доступ\w+ (?:только )?(?:для )?подписчик",
    ja=r"この記事は.{0,12}(?:会員限定|有料)",
    zh=r"(?:会员|會員|订户|訂戶)(?:专享|專享|限定)",
)
_AMOUNT_LEFT = language_pattern(
    en=r"[\d.,]+ ?% of th\w+ (?:article|story) (?:left|remain)",
    fr=r"il vous reste [\d.,]+ ?% de cet article",
    pl=r"(?:pozostało|zostało) (?:jeszcze )?\d+ ?% (?:artykułu|tekstu|treści)",
    ja=r"残り[:：]? ?[\d,]+ ?文字",
)
# The words of `_ACCESS` that are an offer even without a word about the rest of the article.
_SUBSCRIPTION = language_pattern(
    en=r"subscri|(?:log|sign) ?in\b|free account|\bregister\b|become a member",
    de=r"abonn|\babo\b",
    es=r"suscr",
    pt=r"assinante|\bassine\b",
    it=r"abbona",
    sv=r"prenumer",
    ja=r"会員",
    ru=r"подпис",
    zh=r"订阅|訂閱",
    ko=r"구독",
)
# Requests for something other than payment for this article.
_OTHER_APPEAL = language_pattern(
    en=r"newsletter|inbox|e-?mail|podcast|youtube|channel|telegram|whatsapp|\brss\b|alert|[ck]omm?ent"
    r"|support|donat|thank",
    de=r"unterstütz|spende|danke",
    fr=r"soutenez|soutenir|merci",
    es=r"boletín|apoy[ae]|gracias",
    pt=r"apoie",
    it=r"sostieni",
    nl=r"nieuwsbrief|steun",
    sv=r"nyhetsbrev",
    ru=r"рассылк|канал|поддерж",
    ja=r"メールマガジン",
    pl=r"wesprzyj",
)
_NOTICE_HEADING = language_pattern(
    en=r"^(?:please )?(?:subscribe|(?:log|sign) ?(?:in|up)|register|join)"
    r"(?: (?:now|today|us|to|for|or|and)\b|\W*$)"
    r"|^(?:become a (?:member|subscriber)|create (?:a free|an|your) account|support (?:our|us)\b)"
    r"|^(?:for )?(?:subscribers?|members?|premium|subscription)[ -](?:only|content|article|required)\W*$"
    r"|\b(?:you|your)\b.*\b(?:limit|free (?:articles?|stories)|subscription)|^(?:keep|continue) reading\W*$"
    r"|^(?:\w+ )?(?:article |reading )?limit (?:reached|erreicht)"
    r"|^(?:no more|out of) free (?:articles|stories)",
    de=r"^sie haben .*(?:limit|gratis|kostenlos|frei)|^jetzt (?:abonnieren|weiterlesen)",
    fr=r"^vous avez .*(?:limit|gratui)|^abonnez-vous",
    es=r"^has? .*(?:l[ií]mi[te]|gratu?i)|^suscríbete",
    pt=r"^você .*(?:limit|gratui)|^assine",
    it=r"^hai .*(?:limit|gratu?i)|^abbonati",
    nl=r"^(?:je hebt|u heeft) .*(?:limi[te]|gratis)|^word abonnee",
    ru=r"^вы .*лимит|^оформите подписку",
    ja=r"上限に達しました",
)

_QUOTATION = re.compile('["“„«].{15}')  # an article about paywalls quotes them


@lru_cache(maxsize=1024)  # the same lines follow every article of a site
def is_paywall_notice(line: str) -> bool:
    """Whether the line says that the article goes on only for those who pay or log in."""
    if len(line) > LONGEST_NOTICE or _QUOTATION.search(line):
        return False
    line = _normal(line)
    is_offer = _READ_ON.search(line) and _ACCESS.search(line)
    return bool(is_offer or _RESERVED.search(line) or _AMOUNT_LEFT.search(line))


def asks_to_subscribe(line: str) -> bool:
    line = _normal(line)
    return len(line) <= LONGEST_NOTICE and bool(_SUBSCRIPTION.search(line)) and not _OTHER_APPEAL.search(line)


def mentions_access(line: str) -> bool:
    return bool(_ACCESS.search(_normal(line)))


def says_how_much_is_left(line: str) -> bool:
    return bool(_AMOUNT_LEFT.search(_normal(line)))


def is_notice_heading(title: str) -> bool:
    """Whether it is the heading of a paywall, and not of an article."""
    return is_paywall_notice(title) or bool(_NOTICE_HEADING.search(_normal(title)))


def _normal(line: str) -> str:
    return line.lower().replace("’", "'")
