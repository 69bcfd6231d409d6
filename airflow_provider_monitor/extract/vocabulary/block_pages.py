"""What error pages, bot challenges and consent walls say, in the main languages.

A heading has to consist of these phrases alone, so "Hiker not found" is none of them.
"""

import re


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


MISSING_HEADING = _any_of(
    r"(?:(?:http )?(?:error|erreur|fehler|errore|erro|fout|błąd|ошибка|hata) )?4(?:04|10)(?: error| page)?",
    r"(?:(?:error )?404 (?:error )?)?(?:(?:page|file|article|story|content) )?not found(?: 404)?",
    r"nothing (?:was )?found|(?:page|article|content) (?:unavailable|not available)",
    r"(?:th(?:e|is|at) )?(?:requested )?(?:page|article|story|content|url)"
    r"(?: (?:that )?you(?:'re|'ve| are| were| have)? (?:looking for|requested))?"
    r" (?:(?:can't|cannot|can not|could not|couldn't) be found|(?:was|is) not found|does(?: not|n't) exist"
    r"|no longer exists|(?:is )?(?:no longer |not |un)available|(?:has been|was) (?:removed|deleted))",
    r"we (?:can't|cannot|couldn't|could not) (?:seem to )?find (?:th(?:e|is|at) page|what)\b.{0,30}",
    r"(?:(?:die|diese|der) )?(?:\w+te )?(?:seite|artikel) (?:(?:wurde|konnte|ist) )?(?:leider )?"
    r"(?:nicht gefunden(?: werden)?|nicht (?:mehr )?verfügbar|existiert nicht(?: mehr)?)",
    r"(?:page|article) (?:introuvable|non trouvée?|inexistante?)",
    r"(?:cette|la) page (?:demandée )?(?:n'existe (?:pas|plus)|est introuvable)",
    r"(?:(?:la|esta|a) )?p[áa]gina (?:que buscas? )?(?:no|não|non)"
    r" (?:encontrada|trovata|existe|esiste|disponible)",
    r"no se (?:ha encontrado|encontró|encuentra) la página|pagina niet gevonden",
    r"nie znaleziono strony|strona nie (?:istnieje|została znaleziona)|stránka nenalezena",
    r"sidan (?:hittades inte|kunde inte hittas|finns inte)|siden (?:ble|blev) ikke fun[nd]et",
    r"sivua ei löy(?:dy|tynyt)",
    r"страница не (?:найдена|существует)|сторінку не знайдено|sayfa bulunamad[ıi]|halaman tidak ditemukan",
    r"(?:お探しの)?ページ[がは]見つかりません(?:でした)?|[页頁]面(?:不存在|未找到)|找不到(?:[页頁]面|[网網][页頁])",
    r"페이지를 찾을 수 없습니다|الصفحة غير موجودة",
    r"η σελίδα δεν? βρέθηκε|không tìm thấy trang|az oldal nem található|pagina nu a fost găsită",
    r"страницата не е намерена|stranica nije pronađena|(?:הדף|העמוד) לא נמצא|ไม่พบหน้า(?:ที่ต้องการ|นี้)?",
    r"صفحه (?:مورد نظر )?(?:یافت|پیدا) نشد|(?:पेज|पृष्ठ) नहीं मिला",
)
OUTAGE_HEADING = _any_of(
    r"(?:(?:http )?(?:error )?(?:429|50[0234]) )?(?:internal server error|bad gateway|gateway time-?out"
    r"|(?:(?:service|site) )?(?:temporarily )?unavailable|too many requests|rate limit exceeded)",
    r"429|50[0234]",
    r"(?:(?:this |the )?(?:web)?site (?:is )?)?(?:currently )?(?:under|down for|undergoing) maintenance",
    r"(?:scheduled |site )maintenance|maintenance mode|we(?:'ll| will) be (?:right )?back(?: soon| shortly)?",
    r"error establishing a database connection|database error|something went wrong",
    r"wartungs(?:arbeiten|modus)|site en maintenance|(?:sitio|estamos) en mantenimiento|site em manutenção",
    r"sito in manutenzione|przerwa techniczna|(?:ведутся )?технические работы",
    r"メンテナンス中(?:です)?|系统维护中",
)
GATE_HEADING = _any_of(
    r"(?:please )?(?:sign|log) ?in(?: to (?:continue|your account)| required)?",
    r"anmelden|se connecter|iniciar sesión|inloggen",
    r"age verification|(?:verify|confirm) your age|are you (?:over \d\d|\d\d or (?:older|over))",
    r"(?:(?:this|our) (?:content|page|(?:web)?site) is )?(?:currently )?(?:not |un)available"
    r" in your (?:region|country|location)|(?:451 )?unavailable (?:for|due to) legal reasons",
)
CHALLENGE_HEADING = _any_of(
    r"just a moment|one more step|attention required|access denied|security check",
    r"request (?:blocked|rejected)",
    r"access to this page has been denied|you have been blocked|pardon our interruption|captcha|ddos-guard",
    r"checking (?:your browser|if the site connection is secure).{0,60}|(?:human|bot) verification",
    r"robot check",
    r"(?:please )?(?:verify(?:ing)?|confirm|prove|making sure) (?:that )?you(?: are|'re)"
    r" (?:a )?(?:human|not a (?:ro)?bot)",
    r"are you (?:a )?(?:human|(?:ro)?bot)",
    r"nur einen moment|einen moment bitte|zugriff verweigert|sicherheitsüberprüfung",
    r"sind sie ein (?:mensch|roboter)",
    r"un instant|accès refusé|êtes-vous un (?:humain|robot)|un momento|acceso denegado|eres un robot",
    r"um momento|acesso negado|ci siamo quasi|accesso negato|even geduld|toegang geweigerd",
    r"один момент|доступ запрещ[её]н|вы не робот|проверка браузера|しばらくお待ちください|请稍候|安全验证",
)
CHALLENGE_TALK = _any_of(
    r"captcha|robot|\bbots?\b|\bhuman(?:o|e)?\b|humain|mensch|umano|automat|javascript|browser",
    r"navigateur|navegador",
    r"ray id|reference #|permission to access|security service|support id|робот|браузер|验证|人間",
)
CONSENT_HEADING = _any_of(
    r"(?:manage )?your (?:privacy |cookie )?(?:choices|privacy|consent)(?: matters| is important to us)?",
    r"we (?:value|respect|care about) your privacy|before you continue(?: to .{1,30})?|consent(?: required)?",
    r"(?:cookie|privacy) (?:consent|settings|preferences|notice|wall|gate)",
    r"(?:we|this (?:web)?site) uses? cookies",
    r"bevor sie (?:fortfahren|zu .{1,30} weitergehen)|(?:datenschutz|cookie|privatsphäre)-?einstellungen",
    r"wir (?:verwenden|nutzen) cookies|ihre (?:zustimmung|einwilligung|privatsphäre)(?: ist uns wichtig)?",
    r"avant de continuer|vos choix|nous utilisons des cookies|nous respectons votre vie privée",
    r"gestion des cookies",
    r"antes de continuar|(?:tu|su) privacidad(?: es importante.{0,20})?|valoramos (?:tu|su) privacidad",
    r"(?:usamos|utilizamos) cookies|(?:a )?sua privacidade|prima di continuare",
    r"(?:rispettiamo )?la tua privacy",
    r"voordat je verdergaat|(?:jouw|uw) privacy(?:-?instellingen)?|wij gebruiken cookies",
    r"cookie-?instellingen",
    r"(?:cenimy|szanujemy) twoją prywatność|vi använder cookies|мы используем (?:файлы )?cookies?",
)
CONSENT_TALK = _any_of(
    r"cookie|consent|privac|personal data|tracking|datenschutz|einwillig|zustimm|vie privée|toestemming",
    r"prywatno",
)
AGREEMENT = _any_of(
    r"\b(?:agree|accept|allow|consent|akzept|zustimm|einverstanden|acept|aceit|accett|akkoord|akcept|zgadzam"
    r"|godkänn|приня|соглас)|同意"
)
APOLOGY = _any_of(
    r"(?:o+ps|who+ps|uh[ -]oh|o?ups|hoppla|(?:we're |we are )?sorry|désolé|lo sentimos|error|fehler|erreur)"
)

CONSENT_ADDRESS = re.compile(
    r"(?:my|collect|cookie-?)?consent|cookie-?wall|cookies?|privacy-?(?:gate|wall)|gdpr|guce|zustimmung"
)
LOGIN_ADDRESS = re.compile(r"log-?in|sign[-_]?in|sso|auth|authorize|anmelden|connexion")
MISSING_ADDRESS = re.compile(r"404|(?:page-?)?not-?found|error-?404|errors?")

CHALLENGE_CODE = (
    b"_cf_chl_opt",
    b"cf-browser-verification",
    b"captcha-delivery.com/c.js",
    b"captcha-delivery.com/i.js",
    b"px-captcha",
    b"Incapsula incident",
    b"window.gokuProps",
    b"anubis_challenge",
    b"sec-if-cpt-container",
)
"""Found on the vendors' challenge pages, unlike the scripts that they add to every page that they protect."""
