"""Recognises lines that are about the site and not the news: "Advertisement", "Read also", "5 min ago"."""

import re

from airflow_provider_monitor.extract.vocabulary import any_language

_ADVERT_LABELS = any_language(
    en=r"advert(?:isement)?|(?:story|article) continues below(?: (?:this )?ad\w*)?",
    ar="إعلان",
    de="anzeige|werbung",
    es="publicidad",
    fa="تبلیغات",
    fr="publicité",
    he="פרסומת",
    it="pubblicità",
    nl="advertentie",
    pl="reklama?",
    pt="publicidade",
    ru="реклама",
    sv="annonse?",
)
# What stands before the headline of another story, inside an article.
_CROSS_REFERENCES = any_language(
    en="read (?:also|more|next)|also read|see also|don.t miss|related(?: (?:stories|articles|news))?",
    ar="[اإ]قرأ أيض(?:ا|اً|ًا)",
    de="les(?:en sie|t) auch|auch (?:interessant|lesen|spannend)|mehr zum thema",
    es="le[ae]r? (?:también|más)|(?:también )?(?:te|le) (?:puede|podría) interesar",
    fa="(?:بیشتر|همچنین) بخوانید",
    fr="(?:[àa] )?(?:lire|voir) (?:aussi|également)|sur le même sujet",
    he="קראו (?:גם|עוד)|עוד בנושא",
    hi="(?:ये|यह) भी पढ़ें",
    it="leggi anche",
    ja="関連記事",
    ko="관련 ?기사",
    nl="lees ook",
    pl="czytaj (?:także|też)",
    pt="leia (?:também|mais)",
    ru="(?:читайте|смотрите) также",
    sv="l[eæä]s (?:også|också|mer)",
    tr="ilgili haber",
    zh="(?:相关|相關|延伸)(?:阅读|閱讀|新闻|新聞)",
)
# The link from a card to its story.
_READ_MORE = any_language(
    en=r"(?:read|see|view|learn|show|load|find out) (?:more|all|on|(?:the )?(?:full|rest|story|article"
    r"|post)(?: \w+){0,3})|continue(?: reading)?|keep reading|more(?: (?:articles|stories|news|posts))?"
    r"|full (?:story|article)|details|permalink|click here",
    ar="المزيد",
    de=r"weiterlesen|mehr(?: \w+)?",
    el="περισσότερα",
    es="(?:leer|ver) m[aá]s|(?:seguir|sigue) leyendo",
    fr="lire (?:la suite|plus|l.article)|en savoir plus",
    id="selengkapnya",
    it="leggi(?: tutto| di più)?|continua(?: a leggere)?",
    ja="続きを読む|もっと見る",
    ko="더보기",
    nl="lees (?:meer|verder)",
    pl=r"czytaj \w+",
    pt="(?:leia|ler|saiba) mais",
    ru=r"подробнее|далее|читать(?: \w+)?",
    sv="l[äæe]s mere?",
    tr="devamı(?:nı oku)?",
    zh="(?:查看|阅读|了解)?(?:更多|全文|详情|详细)",
)
# Only in the imperative, since news has these words too.
_CALLS_TO_ACTION = any_language(
    en=r"sign up (?:for|to|here|now)|subscribe (?:to|now|here)|click here (?:to|for)|follow us|join our"
    r"|download (?:our|the) [\w ]{0,25}app|get in touch with our",
    de="abonnieren sie|folgen sie uns|folgt uns",
    es="suscr[ií]b[ea][ts]e|s[ií]g[ua]e?nos|únete a",
    fr="abonnez-vous|suivez-nous|inscrivez-vous",
    it="iscriviti|seguici",
    pt="inscreva-se",
    ru="подписывайтесь",
)
# Ways to follow a site. These and the next table match parts of words.
_CHANNELS = any_language(
    en="newsletter|subscribe|sign up|follow us|whatsapp|telegram|google news",
    de="abonn",
    es="suscr[ií]b",
    nl="nieuwsbrief",
    sv="nyhetsbrev",
)
_CONSENT_WORDS = any_language(
    en="cookie|consent|privacy (?:settings|policy)",
    de=r"datenschutz|privatsphäre|einwillig|externe\w* inhalt",
)
_REQUEST_WORDS = any_language(
    en=r"your?|we use|accept|allow|agree|enable|settings|preferences",
    de=r"(?-i:Sie|Ihre\w?)|dein\w*|akzeptieren|zustimmen|erlauben|aktivieren|laden|anzeigen|einverstanden",
    es="aceptar|permitir",
    fr="vous|votre|accepter|autoriser",
    it="accett[ao]",
    nl="accepteren|toestaan",
)
# Words of notes on the site, the author or the rights. News has them too, so they only count against a block.
_ABOUT_THE_SITE = any_language(
    en=r"copyright|rights reserved|newsletter|subscri|sign (?:up|in)|log ?in|follow (?:us|h[ie]|@)|click"
    r"|(?:uses?|accept|allow) cookies|cookie (?:polic|setting)"
    r"|your browser|javascript|comments|e-?mail(?: us|:)|affiliate"
    r"|(?:reporting|editing) by|contributed to this|(?:reporter|writer|editor) (?:for|at|with)",
    ar="حقوق|اشترك|تابعونا|تعليقات",
    de="abonn|kommentare|datenschutz|einwillig|redakt(?:eur|ion)|klicken",
    el="σχόλια|πηγή",
    es="suscr[ií]b|derechos reservados|comentarios",
    fa="کپی|دیدگاه|انتهای پیام",
    fr="droits réservés|commentaires",
    he="הזכויות|תגובות|הירשמו",
    it="riproduzione riservata|iscriviti",
    ja="会員|無断|ログイン",
    ko="무단|저작권",
    pl="komentarz|źródło|prawa zastrzeżone",
    pt="direitos reservados|comentários",
    ru="комментари|подпис[ыкат]|ссылка|ctrl|источник:",
    zh="编辑|編輯|版权|版權|转载|轉載|评论|来源|声明：|分享",
)
# What a player, an embedded post or a machine's summary says of itself. Each matches at the start of a line.
_NOTICES = any_language(
    en=r"(?:this|these) (?:ai[ -])?(?:summary|key points|audio|voice|overview) (?:is|are|was|were|has been) "
    r".{0,20}(?:generated|created|produced).{0,30}\b(?:ai|artificial|automatically)\b|ai[ -]generated summary"
    r"|(?:sorry, )?your (?:web )?browser (?:does ?n.t|does not|cannot|is not)|to view this video,? please"
    r"|listen to (?:this|the) (?:article|story)\W*(?:\d.*)?$|view this post on instagram",
    de=r"diese zusammenfassung wurde|(?:ihr|dein) browser (?:unterstützt|kann)|artikel anhören"
    r"|an dieser stelle (?:finde[nst]+|befindet|steht|ist) .{0,40}(?:externe|inhalte? (?:von|aus))"
    r"|empfohlener (?:externer|redaktioneller) inhalt",
    es=r"(?:este )?resumen (?:ha sido |fue )?generado (?:por|con)|tu navegador no"
    r"|ver esta publicación en instagram",
    fr=r"(?:ce )?résumé (?:est |a été )?généré par|votre navigateur ne|écouter cet article"
    r"|passer la publicité",
    it="il tuo browser non|ascolta l.articolo",
    no="(?:oppsummeringen|kortversjonen|sammendraget) er laget",
    pt="resumo gerado por|seu navegador não",
    ru="ваш браузер не",
    sv="sammanfattningen är (?:gjord|skapad)",
)
# The label of a note that corrects the article.
_CORRECTIONS = any_language(
    en="corrections?|clarification|editor.s note",
    ar="تصحيح|تصويب",
    de="korrektur(?:hinweis)?|richtigstellung|anmerkung der redaktion",
    es="fe de errores|corrección|rectificación",
    fr="rectificatif|précision",
    it="rettifica",
    nl="correctie|rectificatie",
    pt="correção",
    sv="rättelse",
)
# An age. `{}` stands for a number with its unit.
_AGES = any_language(
    en="{} ago|just now|moments ago",
    de="vor {}",
    es="hace {}",
    fr="il y a {}",
    it="{} fa",
    nl="{} geleden",
    pl="{} temu",
    pt="há {}|{} atrás",
    ru="{} назад",
    sv="{} (?-i:sedan)",  # with a capital, it ends the name of a car
)
_ONE = any_language(en="an?", de="eine?[rm]?", es="una?", fr="une", nl="een", pt="uma?")
_TIME_UNITS = any_language(
    en=r"[smhd]|se[ckg]\w*|min\w*|hours?|hrs?|days?",
    de=r"stunden?|std|tag\w*",
    es="horas?|d[ií]as?",
    fr="heures?|jours?",
    it=r"or[ae]|giorn\w+",
    nl=r"uur|dag\w*",
    pl=r"godz\w*|dni",
    ru=r"сек\w*|мин\w*|час\w*|дн\w+|день",
)
# What a counter counts.
_COUNTED = any_language(
    en="views?|reads?|readers|hits|comments?|shares?|likes?",
    de="aufrufe|kommentare?",
    es=r"visitas|vistas|lecturas|comentarios?|visualiza\w+",
    fr="vues|commentaires?|partages?",
    it="visualizzazioni|commenti",
    ja="閲覧",
    ko="조회",
    nl="reacties",
    pl=r"wyświetle\w+|komentarz\w*",
    pt="comentários?",
    ru=r"просмотр\w*|комментари\w*",
    zh="阅读|浏览|点击|评论",
)
# The start of a line that says when the page was published or changed.
_UPDATED = any_language(
    en="(?:last )?(?:updated|published|posted)",
    de="aktualisiert",
    es="actualiz",
    fr="actualis|mis à jour",
    it="aggiornato",
)

_ADVERT_LABEL = re.compile(rf"\W*{_ADVERT_LABELS}\W*", re.IGNORECASE)
_CROSS_REFERENCE = re.compile(rf"\W*{_CROSS_REFERENCES}\s*(?:[:：|>»】\]–—-]|\W*$)", re.IGNORECASE)
_NOTICE = re.compile(rf"\W*{_NOTICES}", re.IGNORECASE)
_CORRECTION = re.compile(rf"\W*{_CORRECTIONS}(?:,? [^:]{{0,25}})?: ?\S", re.IGNORECASE)
CALL_TO_ACTION = re.compile(rf"""(?:^[^\w"“„«‘']*|[.?!] ){_CALLS_TO_ACTION}\b""", re.IGNORECASE)
"""A sentence that starts by telling the reader to sign up, follow or download."""
CHANNEL = re.compile(_CHANNELS, re.IGNORECASE)
CONSENT = re.compile(_CONSENT_WORDS, re.IGNORECASE)
REQUEST = re.compile(rf"\b{_REQUEST_WORDS}\b", re.IGNORECASE)
"""What tells a request for consent, or its button, from news of cookies."""
ABOUT_THE_SITE = re.compile(_ABOUT_THE_SITE)
"""For text in lower case."""
UPDATE_LABEL = re.compile(_UPDATED, re.IGNORECASE)

_NUMBER = r"\d[\d.,\u00a0\u202f ]{0,12}[km]?"
_DURATION = rf"(?:{_NUMBER}|{_ONE}) ?{_TIME_UNITS}\.?"
AGE_OR_COUNTER = re.compile(
    rf"(?<!\w)(?:{_AGES.replace('{}', _DURATION)}|{_NUMBER} ?{_COUNTED}"
    rf"|{_COUNTED}\w?[:：( ]{{0,3}}\d[\d.,]*[km]?)(?!\w)"
    r"|\d+ ?(?:秒|分钟?|小时|時間|天|日|분|시간) ?[前전]",
    re.IGNORECASE,
)
"""`5 min ago`, `120 views` and the like."""

_ANY_AGE = _AGES.replace("{}", r"\d+ ?\w+\.?")
_TIMESTAMP = (
    rf"(?:updated )?{_ANY_AGE}|\d+ ?\w+\.? read|\d+ ?(?:[smhd]|mins?|hrs?|\w{{1,3}}前)"
    r"|(?:\w+, )?(?:\w{3,9}\.? \d\d?\w{0,2}|\d\d?\.? \w{3,9}\.?),? \d{4}"
    r"(?:\W+(?:\w\w? )?\d\d?[:h]\d\d(?:\W+\w+){0,2})?|[\d :./年月日-]+(?:[ap]m)?"
)
_COMMENT_COUNT = r"(?:\d+|no|leave a) ?(?:comm?ent|komm?ent|коммент|repl[iy]|react)\w*"
_FILLER = re.compile(rf"[\W\d_]*|\W*(?:{_READ_MORE}|{_TIMESTAMP}|{_COMMENT_COUNT})\W*", re.IGNORECASE)
_DATELINE = re.compile(r"(?:\S+ ){0,2}\d\d? \w+\.?,? \d{4}\W+\d\d?[:h]\d\d(?: ?\|.{1,30})?")
_DATE = re.compile(
    r"\d\d?[./-]\d\d?[./-]\d\d|\d{4}[./年-]\d\d?[./月-]\d|\b\d\d?\W{1,2}(?:\w+\W{1,2})?20\d\d\b"
)

# In characters.
_LONGEST_FILLER = 40
_LONGEST_DATE_LINE = 59
_LONGEST_CROSS_REFERENCE = 300


def is_advert_label(text: str) -> bool:
    return bool(_ADVERT_LABEL.fullmatch(text))


def is_cross_reference(text: str) -> bool:
    """Whether it is "Read also:" or the like, alone or before a headline."""
    return len(text) <= _LONGEST_CROSS_REFERENCE and bool(_CROSS_REFERENCE.match(text))


def is_notice(text: str) -> bool:
    """Whether it is a player's label, a summary's disclaimer or the like."""
    return len(text) <= _LONGEST_CROSS_REFERENCE and bool(_NOTICE.match(text))


def is_correction(text: str) -> bool:
    """Whether it is a note that starts with "Correction:" or the like."""
    return bool(_CORRECTION.match(text))


def holds_date(text: str) -> bool:
    """Whether it is short and has a date in it."""
    return len(text := text.strip()) <= _LONGEST_DATE_LINE and bool(_DATE.search(text))


def is_filler(line: str) -> bool:
    """Whether a clean line says nothing about a story, like "Read more", "5 min ago" and "12 comments"."""
    return bool((len(line) <= _LONGEST_FILLER and _FILLER.fullmatch(line)) or _DATELINE.fullmatch(line))
