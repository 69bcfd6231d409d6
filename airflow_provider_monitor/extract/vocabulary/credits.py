"""The words in picture credits and in the counters of slides. Each name is a group of a regex."""

from airflow_provider_monitor.extract.vocabulary import any_language

CREDIT_LABEL = any_language(
    en="photo|image|picture|credit|source",
    ar="تصوير",
    de="foto|bild|quelle",
    fa="عکس|عکاس",
    fr="crédit",
    he="צילום",
    ru="фото",
)
"""What stands before the colon in `Photo: Harbour Desk`."""
AGENCY = "(?:Getty(?: Images)?|Reuters|AFP|AP|EPA|EFE|PA(?: Wire| Media)?|dpa|Shutterstock|Alamy)"

_SLIDE = any_language(
    en="image|photo|picture|slide", de="bild|foto", es="imagen", ar="صورة", fa="عکس", he="תמונה", ru="фото"
)
OUT_OF = any_language(
    en="of", de="von", fr="sur", es="de", it="di", nl="van", sv="av", ru="из", ar="من", fa="از", he="מתוך"
)
SLIDE_COUNTER = rf"(?:(?:{_SLIDE} ?)?\d{{1,3}} ?(?:/|{OUT_OF}) ?\d{{1,3}})"
"""`3/12`, or `Photo 3 of 12`."""
