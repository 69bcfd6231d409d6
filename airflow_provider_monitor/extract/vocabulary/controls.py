"""The words on a site's own controls, such as "Next" and "Load more", and the words in its URLs."""

import re

from airflow_provider_monitor.extract.vocabulary import any_language

_NEXT = any_language(
    en="next|older",
    de=r"weiter|nächste\w*|ältere",
    es="siguientes?|próxim[ao]",
    fr="suivante?s?|page suivante",
    it="successiv[ao]|avanti",
    ja="次へ|次のページ",
    ko="다음",
    nl="volgende",
    no="neste",
    pl=r"następn\w+",
    pt="seguinte",
    ru=r"далее|следующ\w+",
    sv="nästa",
    tr="sonraki",
    zh="下一页",
)
NEXT_LABEL = re.compile(rf"\W*{_NEXT}(?: \w+)?\W*|[›»→>]", re.IGNORECASE)
"""The whole label of a control that leads to the next page."""

_MORE = any_language(
    en=r"(?:load|show|view|see) (?:\d+ )?(?:more|older)|more (?:stories|articles|news|posts|results)",
    de=r"(?:mehr|weitere)(?: \w+)? (?:laden|anzeigen)",
    es="(?:cargar|mostrar|ver) más",
    fr="(?:voir|afficher|charger) plus",
    it=r"(?:mostra|carica) altr\w",
    ja="もっと見る",
    ko="더보기",
    nl="meer laden",
    pt="(?:carregar|ver) mais",
    ru="показать ещ[её]",
    zh="加载更多",
)
MORE_LABEL = re.compile(rf"\W*{_MORE}(?: \w+){{0,2}}\W*", re.IGNORECASE)
"""The whole label of a control that adds stories to a list."""

# The rest are words in URLs, in lower case and without accents. Each is a group, for use in a longer pattern.
PAGE_WORD = any_language(
    en="page|paged|pg|page_?(?:no|num|number)",
    da="side",
    de="seite",
    es="pagina",
    id="halaman",
    pl="strona",
    sv="sida",
    tr="sayfa",
)
"""What may stand before a page's number."""
SLIDE_WORD = any_language(en="slide|photo|image|picture|pic|img", de="bild|foto", es="imagen", pl="zdjecie")
"""What may stand before the number of a slide that has a page of its own."""

PAGER_FOLDER = any_language(en="page", de="seite", es="pagina")
PAGER_PARAMETER = any_language(en="paged?", es="pagina")
"""With `PAGER_FOLDER`, the page words that rule a link out as a story. The others may precede an id."""

TAG_FOLDER = any_language(
    en="tags?|categor(?:y|ies)|topics?|labels?|sections?",
    de="kategori[ea]?|themen|thema",
    es="categoria|temas?",
    fr=r"categorie|rubri\w+",
)
KEYWORD_FOLDER = any_language(
    en="tags?|labels?|keywords?",
    de="schlagworte?|stichworte?",
    es="etiquetas?",
    fr="mots?-cles?",
    tr="etiket",
)
TOPIC_FOLDER = any_language(en="topics?", de="themen|thema", es="temas?", fr="sujets?", it="argomenti")
"""A keyword's pages are never sections. A topic's are, on a site whose menu is made of them."""
SHOP_FOLDER = any_language(
    en="shop|store|coupons?|vouchers?|classifieds|jobs|dating|tickets|e-?paper",
    de="gutscheine|anzeigen",
    es="tienda|descuentos|clasificados",
    fr="boutique|annonces|codes?-promo",
    it="negozio|annunci",
    pt="loja",
)
AUTHOR_FOLDER = any_language(
    en="authors?|by|profiles?|people|staff|contributors?|users?|members?",
    de="autor(?:en)?",
    es="autores",
    fr="auteurs?",
    it="autore",
)
STORY_FOLDER = any_language(
    en="articles?|stor(?:y|ies)|news|posts?|blog|(?:press-|news-)?releases?|content|details?|read",
    de="artikel|nachrichten",
    es="articulos?|noticias?",
    fr="actualites?",
    id="berita",
    it="articolo|notizie",
    nl="nieuws",
    no="nyheter",
    pt="artigo",
    ru="novosti",
    tr="haber",
)
SERVICE_PAGE = any_language(
    en=r"about|contact|privacy|terms|cookies?|legal|log-?in|sign-?(?:in|up)|register|account|subscribe"
    r"|subscriptions?|newsletters?|advertis\w+|careers|help|faqs?|search|sitemap|cart|donate"
    r"|(?:(?:forgot|lost|reset)[-_]?)?password$",
    de="kontakt|datenschutz|impressum|abo",
    es="contacto|privacidad",
)
"""How the name of a page about the site itself begins."""
