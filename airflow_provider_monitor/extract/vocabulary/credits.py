"""The words in bylines, in picture credits and in the counters of slides. Each name is a group of a regex."""

from airflow_provider_monitor.extract.vocabulary import any_language

BY = any_language(
    en="(?:written |posted |words |text )?by|author",
    de="von|autor",
    fr="par",
    es="por",
    nl="door",
    sv="av",
    da="af",
)
AND = any_language(en="and", de="und", fr="et", es="y", sv="och", da="og")

CREDIT_LABEL = any_language(
    en="photo|image|picture|credit|source", de="foto|bild|quelle", fr="crédit", ru="фото"
)
"""What stands before the colon in `Photo: Harbour Desk`."""
AGENCY = "(?:Getty(?: Images)?|Reuters|AFP|AP|EPA|EFE|PA(?: Wire| Media)?|dpa|Shutterstock|Alamy)"

_SLIDE = any_language(en="image|photo|picture|slide", de="bild|foto", es="imagen")
OUT_OF = any_language(en="of", de="von", fr="sur", es="de", it="di", nl="van", sv="av", ru="из")
SLIDE_COUNTER = rf"(?:(?:{_SLIDE} ?)?\d{{1,3}} ?(?:/|{OUT_OF}) ?\d{{1,3}})"
"""`3/12`, or `Photo 3 of 12`."""
