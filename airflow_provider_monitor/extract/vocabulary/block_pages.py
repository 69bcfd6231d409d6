"""What error pages, bot challenges, consent pages and app shells say. The tables are for text in lower case.

A heading has to consist of these phrases alone, so "Hiker not found" is none of them.
"""

import re

from airflow_provider_monitor.extract.vocabulary import any_language, language_pattern

_MISSING_HEADING = any_language(
    en=r"(?:(?:error )?404 (?:error )?)?(?:(?:page|file|article|story|content) )?not found(?: 404)?"
    r"|nothing (?:was )?found|(?:page|article|content) (?:unavailable|not available)"
    r"|(?:th(?:e|is|at) )?(?:requested )?(?:page|article|story|content|url)"
    r"(?: (?:that )?you(?:'re|'ve| are| were| have)? (?:looking for|requested))?"
    r" (?:(?:can't|cannot|can not|could not|couldn't) be found|(?:was|is) not found|does(?: not|n't) exist"
    r"|no longer exists|(?:is )?(?:no longer |not |un)available|(?:has been|was) (?:removed|deleted))"
    r"|we (?:can't|cannot|couldn't|could not) (?:seem to )?find (?:th(?:e|is|at) page|what)\b.{0,30}",
    de=r"(?:(?:die|diese|der) )?(?:\w+te )?(?:seite|artikel) (?:(?:wurde|konnte|ist) )?(?:leider )?"
    r"(?:nicht gefunden(?: werden)?|nicht (?:mehr )?verfügbar|existiert nicht(?: mehr)?)",
    fr=r"(?:page|article) (?:introuvable|non trouvée?|inexistante?)"
    r"|(?:cette|la) page (?:demandée )?(?:n'existe (?:pas|plus)|est introuvable)",
    es=r"(?:(?:la|esta|a) )?p[áa]gina (?:que buscas? )?(?:no|não|non)"
    r" (?:encontrada|trovata|existe|esiste|disponible)|no se (?:ha encontrado|encontró|encuentra) la página",
    nl=r"pagina niet gevonden",
    pl=r"nie znaleziono strony|strona nie (?:istnieje|została znaleziona)",
    cs=r"stránka nenalezena",
    sv=r"sidan (?:hittades inte|kunde inte hittas|finns inte)",
    da=r"siden (?:ble|blev) ikke fun[nd]et",
    fi=r"sivua ei löy(?:dy|tynyt)",
    ru=r"страница не (?:найдена|существует)",
    uk=r"сторінку не знайдено",
    tr=r"sayfa bulunamad[ıi]",
    id=r"halaman tidak ditemukan",
    ja=r"(?:お探しの)?ページ[がは]見つかりません(?:でした)?",
    zh=r"[页頁]面(?:不存在|未找到)|找不到(?:[页頁]面|[网網][页頁])",
    ko=r"페이지를 찾을 수 없습니다",
    ar=r"الصفحة غير موجودة",
    el=r"η σελίδα δεν? βρέθηκε",
    vi=r"không tìm thấy trang",
    hu=r"az oldal nem található",
    ro=r"pagina nu a fost găsită",
    bg=r"страницата не е намерена",
    hr=r"stranica nije pronađena",
    he=r"(?:הדף|העמוד) לא נמצא",
    th=r"ไม่พบหน้า(?:ที่ต้องการ|นี้)?",
    fa=r"صفحه (?:مورد نظر )?(?:یافت|پیدا) نشد",
    hi=r"(?:पेज|पृष्ठ) नहीं मिला",
)
OUTAGE_HEADING = language_pattern(
    en=r"(?:(?:http )?(?:error )?(?:429|50[0234]) )?(?:internal server error|bad gateway"
    r"|gateway time-?out|(?:(?:service|site) )?(?:temporarily )?unavailable|too many requests"
    r"|rate limit exceeded)|429|50[0234]"
    r"|(?:(?:this |the )?(?:web)?site (?:is )?)?(?:currently )?(?:under|down for|undergoing) maintenance"
    r"|(?:scheduled |site )maintenance|maintenance mode"
    r"|we(?:'ll| will) be (?:right )?back(?: soon| shortly)?|error establishing a database connection"
    r"|database error|something went wrong",
    de=r"wartungs(?:arbeiten|modus)",
    fr=r"site en maintenance",
    es=r"(?:sitio|estamos) en mantenimiento",
    pt=r"site em manutenção",
    it=r"sito in manutenzione",
    pl=r"przerwa techniczna",
    ru=r"(?:ведутся )?технические работы",
    ja=r"メンテナンス中(?:です)?",
    zh=r"系统维护中",
)
# Pages that ask for a login or an age, or that refuse a region.
GATE_HEADING = language_pattern(
    en=r"(?:please )?(?:sign|log) ?in(?: to (?:continue|your account)| required)?|age verification"
    r"|(?:verify|confirm) your age|are you (?:over \d\d|\d\d or (?:older|over))|(?:(?:this|our) (?:content"
    r"|page|(?:web)?site) is )?(?:currently )?(?:not |un)available in your (?:region|country|location)"
    r"|(?:451 )?unavailable (?:for|due to) legal reasons",
    de=r"anmelden",
    fr=r"se connecter",
    es=r"iniciar sesión",
    nl=r"inloggen",
)
CHALLENGE_HEADING = language_pattern(
    en=r"just a moment|one more step|attention required|access denied|security check"
    r"|request (?:blocked|rejected)|access to this page has been denied|you have been blocked"
    r"|pardon our interruption|captcha|ddos-guard"
    r"|checking (?:your browser|if the site connection is secure).{0,60}|(?:human|bot) verification"
    r"|robot check|(?:please )?(?:verify(?:ing)?|confirm|prove|making sure) (?:that )?you(?: are|'re) "
    r"(?:a )?(?:human|not a (?:ro)?bot)|are you (?:a )?(?:human|(?:ro)?bot)",
    de=r"nur einen moment|einen moment bitte|zugriff verweigert|sicherheitsüberprüfung"
    r"|sind sie ein (?:mensch|roboter)",
    fr=r"un instant|accès refusé|êtes-vous un (?:humain|robot)",
    es=r"un momento|acceso denegado|eres un robot",
    pt=r"um momento|acesso negado",
    it=r"ci siamo quasi|accesso negato",
    nl=r"even geduld|toegang geweigerd",
    ru=r"один момент|доступ запрещ[её]н|вы не робот|проверка браузера",
    ja=r"しばらくお待ちください",
    zh=r"请稍候|安全验证",
)
CHALLENGE_TEXT = language_pattern(
    en=r"captcha|robot|\bbots?\b|\bhuman(?:o|e)?\b|automat|javascript|browser|ray id|reference #"
    r"|permission to access|security service|support id",
    de=r"mensch",
    fr=r"humain|navigateur",
    es=r"navegador",
    it=r"umano",
    ru=r"робот|браузер",
    zh=r"验证",
    ja=r"人間",
)
CONSENT_HEADING = language_pattern(
    en=r"(?:manage )?your (?:privacy |cookie )?(?:choices|privacy|consent)(?: matters"
    r"| is important to us)?|we (?:value|respect|care about) your privacy"
    r"|before you continue(?: to .{1,30})?|consent(?: required)?"
    r"|(?:cookie|privacy) (?:consent|settings|preferences|notice|wall|gate)"
    r"|(?:we|this (?:web)?site) uses? cookies",
    de=r"bevor sie (?:fortfahren|zu .{1,30} weitergehen)"
    r"|(?:datenschutz|cookie|privatsphäre)-?einstellungen|wir (?:verwenden|nutzen) cookies"
    r"|ihre (?:zustimmung|einwilligung|privatsphäre)(?: ist uns wichtig)?",
    fr=r"avant de continuer|vos choix|nous utilisons des cookies|nous respectons votre vie privée"
    r"|gestion des cookies",
    es=r"antes de continuar|(?:tu|su) privacidad(?: es importante.{0,20})?|valoramos (?:tu|su) privacidad"
    r"|(?:usamos|utilizamos) cookies",
    pt=r"(?:a )?sua privacidade",
    it=r"prima di continuare|(?:rispettiamo )?la tua privacy",
    nl=r"voordat je verdergaat|(?:jouw|uw) privacy(?:-?instellingen)?|wij gebruiken cookies"
    r"|cookie-?instellingen",
    pl=r"(?:cenimy|szanujemy) twoją prywatność",
    sv=r"vi använder cookies",
    ru=r"мы используем (?:файлы )?cookies?",
)
CONSENT_TEXT = language_pattern(
    en=r"cookie|consent|privac|personal data|tracking",
    de=r"datenschutz|einwillig|zustimm",
    fr=r"vie privée",
    nl=r"toestemming",
    pl=r"prywatno",
)
_AGREEMENT = any_language(
    en=r"agree|accept|allow|consent",
    de=r"akzept|zustimm|einverstanden",
    es=r"acept",
    pt=r"aceit",
    it=r"accett",
    nl=r"akkoord",
    pl=r"akcept|zgadzam",
    sv=r"godkänn",
    ru=r"приня|соглас",
    zh=r"\w*同意",
)
APOLOGY = language_pattern(
    en=r"o+ps|who+ps|uh[ -]oh|(?:we're |we are )?sorry|error",
    de=r"ups|hoppla|fehler",
    fr=r"oups|désolé|erreur",
    es=r"lo sentimos",
)
_ERROR = any_language(
    en="error", de="fehler", fr="erreur", pt="erro", it="errore", nl="fout", pl="błąd",
    ru="ошибка", tr="hata",
)  # fmt: skip
LOADING = any_language(
    en="loading|please wait|redirecting|you are being redirected",
    de="laden|lädt|wird geladen",
    fr="chargement",
    es="cargando",
    pt="carregando",
    it="caricamento",
    ru="загрузка",
    ja="読み込み中",
    zh="加载中",
)

MISSING_HEADING = re.compile(rf"(?:(?:http )?{_ERROR} )?4(?:04|10)(?: error| page)?|{_MISSING_HEADING}")
AGREEMENT = re.compile(rf"\b{_AGREEMENT}")

# The host's first label, or a segment of the path.
CONSENT_ADDRESS = re.compile(
    r"(?:my|collect|cookie-?)?consent|cookie-?wall|cookies?|privacy-?(?:gate|wall)|gdpr|guce|zustimmung"
)
LOGIN_ADDRESS = re.compile(r"log-?in|sign[-_]?in|sso|auth|authorize|anmelden|connexion")
MISSING_ADDRESS = re.compile(r"404|(?:page-?)?not-?found|error-?404|errors?")

# Only on the vendors' challenge pages, unlike the scripts that they add to every page that they protect.
CHALLENGE_CODE = (
    b"_cf_chl_opt", b"cf-browser-verification", b"captcha-delivery.com/c.js", b"captcha-delivery.com/i.js",
    b"px-captcha", b"Incapsula incident", b"window.gokuProps", b"anubis_challenge", b"sec-if-cpt-container",
)  # fmt: skip
