"""The words that mark a story as paid or as a gallery, in its URL, its headline or its box."""

import re

from airflow_provider_monitor.extract.vocabulary import any_language
from airflow_provider_monitor.extract.vocabulary.credits import OUT_OF

_PAID_FOLDERS = any_language(
    en=r"sponsored|advertorials?"
    r"|(?:sponsor(?:ed)?|paid|partner|brand(?:ed)?)-(?:content|posts?|stories|studio)",
    de=r"anzeige",
    es=r"patrocinado|publireportaje",
)
PAID_FOLDER = re.compile(f"/{_PAID_FOLDERS}/")

# "Advertisement" is not here: it also stands over an empty slot at the head of a box of stories.
_PAID_HEADINGS = any_language(
    en=r"sponsored|advertorials?|from our (?:partners|sponsors)"
    r"|(?:sponsored|paid|partner|promoted|branded) (?:content|posts?|stories|links)",
    de=r"gesponsert",
    es=r"contenido patrocinado",
    fr=r"contenus? sponsorisés?",
    it=r"contenut[oi] sponsorizzat[oi]",
    pt=r"conteúdo patrocinado",
)
PAID_HEADING = re.compile(_PAID_HEADINGS, re.IGNORECASE)

_GALLERIES = any_language(en=r"galler|slideshow", de=r"galeri", fr=r"diaporama")
_PICTURES = any_language(en=r"photo|pictures|images", de=r"foto|bilder", es=r"imagenes")
SUGGESTS_GALLERY = re.compile(f"{_GALLERIES}|(?<![a-z]){_PICTURES}", re.IGNORECASE)

FIRST_SLIDE_COUNTER = re.compile(rf"(?<![\d/])1 ?(?:/|{OUT_OF}) ?\d{{1,3}}(?![\d/])")
"""As in "1 of 12" or "1/12"."""
