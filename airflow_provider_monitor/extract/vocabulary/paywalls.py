"""What paywalls and registration walls say, in the main languages. All patterns are for lower-case text."""

import re

LONGEST_NOTICE = 300  # characters


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


ACCESS = _any_of(
    r"subscri|\b(?:log|sign)[ -]?(?:in|up)\b|regist[er]|(?:free|an|your) account|free trial",
    r"\ba member\b(?! of)|membership|premium|\bupgrade",
    r"abonn|\babos?\b|anmeld|melden sie sich|einlogg|\w\+|connectez|inscri|(?:un|votre) compte\b",
    r"inici[ae] sesión|\bassin[ae]|cadastr|abbona|accedi|inlog|prenumer|logga? inn?\b|log ind",
    r"\btilaa|kirjaudu|subskry|zaloguj|wykup|suscr|regíst",
    r"předplat|előfizet|\babon[ea]|giriş yap|подпис|войдите|зарегистр|передплат",
    r"συνδρομ|berlangganan|اشتر[ا]?ك|מנוי|सब्सक्र|मेंबरशिप|会員|購読|ログイン|订阅|訂閱|登[录錄入]|会员|會員|付[费費]",
    r"구독|로그인|회원|유료",
)
"""A way in: a subscription, an account or a login."""

READ_ON = _any_of(
    r"(?:\bto |^|[.?!] )(?:continue|keep|carry on|finish) reading"
    r"(?! (?:our|more|all|stories|articles|news|great|quality|independent|below|us)\b)",
    r"\bto (?:read on|continue|read more)(?:[.,!:]|$)|\bread on (?:with|for|by)\b",
    r"\b(?:read|unlock|access(?: to)?|view|see|get) (?:the (?:rest|remainder)\b|"
    r"(?:the|this) (?:full|whole|entire|complete) (?:story|article|post|text))",
    r"\b(?:to (?:read|access|view)|unlock) this (?:\w+ )?(?:story|article|post|content)",
    r"weiter(?:zu)?lesen|lesen sie (?:jetzt )?weiter|(?:ganzen|vollständigen|kompletten) artikel",
    r"artikel frei(?:zu)?schalten|lire la suite|(?:continuer|poursuivre) (?:à lire|(?:la|votre) lecture)",
    r"(?:lire|débloque[rz]) (?:cet |l')article|(?:seguir|sigue|continuar|continúa) leyendo",
    r"leer (?:el artículo|la noticia|la nota) complet|continu(?:ar|e) (?:a ler|lendo)",
    r"ler (?:o artigo|a matéria) complet|continua(?:re)? (?:a leggere|la lettura)|leggere l'articolo",
    r"verder (?:te )?lezen|lees verder|läsa? (?:vidare|hela)|fortsätta? läsa|l[eæ]se? (?:videre|hele)",
    r"(?:lukeaksesi|lue) koko|jatka lukemista|czyta[jć] dalej|(?:cały|dalszą część) artykuł|dočíst",
    r"okumaya devam|(?:продолжить|продолжения) чтени|чтобы (?:про)?читать|дочитать",
    r"читати далі|διαβάσετε (?:τη συνέχεια|ολόκληρο)|lanjut(?:kan)? membaca|(?:متابعة|مواصلة) القراءة",
    r"להמשך (?:ה)?קריאה|पूरी खबर पढ़|続きを(?:読|お読み|ご覧)|全文を(?:読|お読み)|继续阅读|繼續閱讀",
    r"[阅閱][读讀]全文|계속 읽|전문을? (?:보|읽)",
)
"""Speaks of the rest of this story."""

RESERVED = _any_of(
    r"\b(?:this|the rest of th\w+|the full) (?:\w+ )?(?:article|story|post|content) is .{0,40}"
    r"(?:subscribers|members|registered)",
    r"you(?:'ve| have) (?:now )?(?:reached|read|used|hit) .{0,30}(?:limit|free (?:articles|stories))",
    r"(?:artikel|inhalt) ist .{0,30}abonnent|(?:article|suite|contenu) est réservée? (?:aux|à nos) abonné",
    r"(?:artículo|contenido|nota) (?:es )?(?:exclusiv[oa]|solo) para suscriptores",
    r"(?:artigo|conteúdo|matéria) (?:é )?exclusiv[oa] para assinantes|riservato agli abbonati",
    r"artikel is (?:alleen|exclusief) voor abonnees|(?:tylko|wyłącznie) dla (?:prenumerator|subskrybent)",
    r"(?:статья|статьи|материал|текст) доступ\w+ (?:только )?(?:для )?подписчик",
    r"この記事は.{0,12}(?:会員限定|有料)|(?:会员|會員|订户|訂戶)(?:专享|專享|限定)",
)
"""Says by itself that the story is closed to this reader."""

AMOUNT_LEFT = _any_of(
    r"il vous reste [\d.,]+ ?% de cet article|[\d.,]+ ?% of th\w+ (?:article|story) (?:left|remain)",
    r"(?:pozostało|zostało) (?:jeszcze )?\d+ ?% (?:artykułu|tekstu|treści)|残り[:：]? ?[\d,]+ ?文字",
)

SUBSCRIPTION = _any_of(
    r"subscri|suscr|abonn|abbona|assinante|\bassine\b|prenumer|\babo\b|(?:log|sign) ?in\b|free account",
    r"\bregister\b|become a member|会員|подпис|订阅|訂閱|구독",
)
"""The words of `ACCESS` that are an offer even with no word on the rest of the story."""

OTHER_APPEAL = _any_of(
    r"newsletter|inbox|e-?mail|podcast|youtube|channel|telegram|whatsapp|\brss\b|alert|nieuwsbrief|boletín",
    r"nyhetsbrev|рассылк|канал|メールマガジン|[ck]omm?ent|support|donat|unterstütz|spende|soutenez|soutenir",
    r"apoy[ae]|apoie|sostieni|steun|wesprzyj|поддерж|thank|danke|merci|gracias",
)
"""Asks for something else than payment for this story."""

NOTICE_HEADING = _any_of(
    r"^(?:please )?(?:subscribe|(?:log|sign) ?(?:in|up)|register|join)"
    r"(?: (?:now|today|us|to|for|or|and)\b|\W*$)",
    r"^(?:become a (?:member|subscriber)|create (?:a free|an|your) account|support (?:our|us)\b)",
    r"^(?:for )?(?:subscribers?|members?|premium|subscription)[ -](?:only|content|article|required)\W*$",
    r"\b(?:you|your)\b.*\b(?:limit|free (?:articles?|stories)|subscription)|^(?:keep|continue) reading\W*$",
    r"^(?:\w+ )?(?:article |reading )?limit (?:reached|erreicht)",
    r"^(?:no more|out of) free (?:articles|stories)",
    r"^(?:sie haben|vous avez|has|ha|você|hai|je hebt|u heeft) .*(?:l[ií]mi[te]|gratu?i|kostenlos|frei)",
    r"^(?:jetzt (?:abonnieren|weiterlesen)|abonnez-vous|suscríbete|assine|abbonati|word abonnee)",
    r"^вы .*лимит|^оформите подписку|上限に達しました",
)
_QUOTATION = re.compile('["“„«].{15}')  # a story about paywalls quotes them


def is_wall_notice(line: str) -> bool:
    """Whether the line says that the story goes on only for those who pay or log in."""
    if len(line) > LONGEST_NOTICE or _QUOTATION.search(line):
        return False
    line = _normal(line)
    is_offer = READ_ON.search(line) and ACCESS.search(line)
    return bool(is_offer or RESERVED.search(line) or AMOUNT_LEFT.search(line))


def asks_to_subscribe(line: str) -> bool:
    line = _normal(line)
    return len(line) <= LONGEST_NOTICE and bool(SUBSCRIPTION.search(line)) and not OTHER_APPEAL.search(line)


def names_access(line: str) -> bool:
    return bool(ACCESS.search(_normal(line)))


def says_how_much_is_left(line: str) -> bool:
    return bool(AMOUNT_LEFT.search(_normal(line)))


def is_notice_heading(title: str) -> bool:
    """Whether it heads a wall, and no story."""
    return is_wall_notice(title) or bool(NOTICE_HEADING.search(_normal(title)))


def _normal(line: str) -> str:
    return line.lower().replace("’", "'")
