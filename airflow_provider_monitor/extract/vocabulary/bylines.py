"""The words in a byline that are no part of a name. Each name is a group of a regex."""

from airflow_provider_monitor.extract.vocabulary import any_language

BY = any_language(
    en="(?:(?:written|posted|published|words|text|story|edit(?:ed|ing)|report(?:ed|ing)) )?by|authors?",
    ar="كتبت?|كتبها?|بقلم|إعداد|الكاتبة?",
    da="af",
    de="(?:ein (?:artikel|bericht|kommentar) )?von|autor(?:in|en)?",
    el="γράφει (?:ο|η)",
    es="(?:escrito )?por|autora",
    fa="نویسنده|به قلم|گزارش از",
    fr="(?:écrit |rédigé |propos recueillis )?par|auteur",
    he="מאת|כתבה?",
    hi="लेखक",
    id="oleh|penulis",
    it="a cura di|(?-i:di)|autore",
    nl="door",
    ru="авторы?|текст",
    sv="av",
    tr="yazar",
    zh="作者|撰文",
)
AND = any_language(
    en="and", ar="و", da="og", de="und", el="και", es="y", fr="et", hi="और", id="dan", it="(?-i:e)",
    nl="(?-i:en)", pl="(?-i:i)", ru="(?-i:и)", sv="och", tr="(?-i:ve)",
)  # fmt: skip
BASED_IN = any_language(en="in|at|for|reporting from", de="aus", es="desde", fr="à")
"""What stands between a name and a place or an employer."""
ORGANISATION = any_language(
    en="Agency|Association|Cent(?:er|re)s?|Committee|Council|Department|Foundation|Institute|Ministry|Office"
    "|Society|University"
)
"""What marks a name in which those words belong, such as `National Institute for Harbours`."""

JOB = any_language(
    en="editors?(?:-in-chief|-at-large)?|reporters?|correspondents?|writers?|columnists?|contributors?"
    "|journalists?|producer|analyst|critic|commentator|director|manager|intern|presenter"
    "|photographer|bureau chief|head of|president|ceo|founder|professor|lecturer|researcher|fellow",
    ar="(?:ال)?(?:مراسل|محرر|صحفي|صحافي|كاتب|باحث)ة?|رئيس التحرير",
    de=r"\w*(?:redakteur|korrespondent|reporter|ressortleiter|kolumnist|volontär)(?:in|en)?|journalistin",
    el="δημοσιογράφος|συντάκτης|ανταποκριτής",
    es="corresponsal|redactora?|periodista|editora|columnista|enviad[oa] especial",
    fa="خبرنگار|روزنامه.?نگار|سردبیر|دبیر",
    fr="journaliste|correspondante?|rédact(?:eur|rice)|envoyée? spéciale?|chroniqueu(?:r|se)",
    he="ה?(?:כתב(?:ת|נו|תנו)?|עור(?:ך|כת)|פרשן|פרשנית)",
    hi="संवाददाता",
    it="giornalista|corrispondente|inviat[oa]|redatt(?:ore|rice)",
    nl=r"\w*(?:verslaggever|redacteur)",
    pl="dziennikar(?:z|ka)|redaktor(?:ka)?|korespondentka?",
    pt="repórter|jornalista|correspondente|colunista",
    ru=r"\w*корреспондент|редактор|обозреватель|журналист",
    tr="muhabiri?|editörü?",
)
JOB_QUALIFIER = any_language(
    en="senior|sr\\.?|chief|deputy|assistant|associate|executive|managing|staff|special|contributing|guest|freelance"
    "|trainee|digital|political|politics|business|economics?|finance|financial|foreign|diplomatic|defen[cs]e"
    "|health|science|technology|tech|environment|education|crime|courts?|sports?|football|arts|culture|news"
    "|media|national|international|investigative|local|democracy|affairs|home|europe|white house|consumer"
    "|royal|transport|travel|energy|climate|legal|security|social|showbiz|entertainment|property|industry"
    "|middle east|africa|our|vice",
    de="unsere[mr]",
    nl="onze",
    ru="специальный|собственный|главный|старший",
)
"""What may stand before a `JOB`."""
UNSPACED_JOB = any_language(
    ja="編集委員|特派員", ko="(?:선임|인턴|객원|수습|전문)?기자|특파원|논설위원",
    zh="(?:本[报報台网]|特[约約派]|实习|见习|首席)?[记記]者|通讯员|[报報][道導]",
)  # fmt: skip
"""A job that may be joined to the name."""
DEGREE = r"(?:Ph\.? ?D|M\.?[DSA]|MSc|MBA|MPH|R\.?[DN]N?|J\.?D|Esq|CPA|CF[AP]|[OM]BE)\.?®?"
NAME_SUFFIX = r"(?:Jr|Sr|II|III|IV|Inc|Ltd|LLC)\.?"
