"""The words that sites use in class names and ids, grouped by what they name.

A group is a regular expression for the words that `dom.names.words_in` gives: in lower case, with spaces
between them. Developers mostly name things in English, so these lists are not sorted by language.
"""

import re


def name_pattern(*groups: str) -> re.Pattern[str]:
    """A pattern that finds any of the groups as whole words."""
    return re.compile(rf"\b(?:{'|'.join(groups)})\b")


# Boxes around an article or a list of stories.
OTHER_STORIES = (
    r"related\w*|recommend\w*|recirc\w*|read ?(?:also|next)|see also|also read|most read|popular|trending"
    r"|more (?:stories|news|galleries|on|from)|relacionad\w+|correlati"
)
TEASERS = "teasers?"
READ_MORE = "read ?more"
ADVERTS = r"ads?|adv|advert\w*|sponsored"
AD_NETWORKS = "outbrain|taboola"
PROMOTIONS = r"sponsor\w*|promo\w*|affiliate"
COMMENTS = r"comments?|kommentar\w*|comentarios?|commentaires?|commenti|disqus"
CONSENT = "consent|cookies?"
APPEALS = r"newsletters?|donat\w+"
OFFERS = "subscribe|subscription|sign ?up|regwall|cta|popup|modal"
SHARING = "share|sharing|sharedaddy|social(?! (?:media )?embed)"
TOOLS = "toolbar|follow|bookmark|tooltip|btn"
MENUS = "nav|navigation|menu|breadcrumbs?"
INDEXES = "tags|pagination|pager|toc|table (?:of )?contents"
SIDEBARS = "sidebar"
RAILS = "rail|side|aside"
FOOTERS = "footer"
DISCLAIMERS = "disclaimer"

# Parts of an article.
BODIES = "(?:article|story|post|entry|news) ?(?:body|content|text)|(?:body|rich) ?text|prose|paragraph"
AUTHORS = "auth?ors?|auteur|bio"
BYLINES = "byline"
METADATA = "timestamp|clock|date|published|meta|metadata"
PLAYERS = "video|audio|jwplayer|(?:video|audio|media) ?player"
GALLERIES = (  # with the libraries that draw one; most of these may be a part of a word
    r"galler|galeri|slide(?! ?(?:in|out|up|down)\b)|carr?ous+el|carrusel|karussell|diaporama|diashow"
    r"|(?:foto|bilde?r?|billed) ?(?:strecke|serie|reeks|spel|show)|lightbox|swiper|image ?viewer"
    r"|photo ?(?:swipe|set|essay|story|stream|list|viewer)"
    r"|\b(?:slick|flickity|splide|glide|owl|embla|fotorama|pswp|album)\b"
)
CAPTIONS = (
    r"\w*(?<!\btext )caption\w*|cutline|legend[ae]?|leyenda|didascalia|bildunterschrift|bildtext"
    r"|(?:image|img|photo|picture|figure) desc(?:ription)?"
)
CREDITS = r"credits?|copyright|photographer|fotograf\w*"
STANDFIRSTS = (
    r"stand ?first|lead|lede|dek|deck|intro\w*|sub ?(?:title|head\w*|line)|summary|excerpt|abstract"
    r"|description|perex|chapo|chapeau|ingress|vorspann|entradilla|sommario|strapline"
    r"|key ?(?:points|takeaways)"
)

# Parts of a card on a listing. Each of these matches one word.
CARD_TITLES = r"(?!subtitle$)\w*title|headline|heading|hed|titel|titre|titulo|titolo|tit|ttl"
CARD_SUMMARIES = (
    "summary|excerpt|description|desc|standfirst|dek|deck|subtitle|subheadline|subhead|lead|lede|intro"
    "|abstract|blurb|snippet|chapo"
)
CARD_DETAILS = (
    "kicker|eyebrow|overline|rubric|label|badge|flag|category|cat|tags?|topic|section|date|time|timestamp"
    "|datetime|ago|meta|metadata|byline|authors?|comments|count|counter|duration|credit|caption|sub|icon"
    "|number|rank"
)
