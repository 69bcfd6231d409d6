"""Months, weekdays, seasons and holidays, spelled as in class names: in lower case and without accents."""

import re

from airflow_provider_monitor.extract.vocabulary import any_language

_MONTHS = any_language(
    en="january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|apr|jun|jul|aug|sep|sept|oct|nov|dec",
    cs="leden|unor|brezen|duben|kveten|cerven|srpen|zari|rijen|prosinec",
    de="januar|februar|maerz|marz|mai|juni|juli|oktober|dezember|okt|dez",
    es="enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre"
    "|ene|abr|ago|dic",
    fr="janvier|fevrier|mars|avril|juin|juillet|aout|septembre|octobre|novembre|decembre",
    id="maret|mei|agustus|desember",
    it="gennaio|febbraio|maggio|giugno|luglio|settembre|ottobre|dicembre",
    nl="maart|augustus",
    pl="styczen|luty|marzec|kwiecien|maj|czerwiec|lipiec|sierpien|wrzesien|pazdziernik|listopad|grudzien",
    pt="janeiro|fevereiro|marco|maio|junho|julho|setembro|outubro|novembro|dezembro",
    ro="ianuarie|martie|iunie|iulie|septembrie|octombrie|noiembrie|decembrie",
    ru="yanvar|fevral|mart|aprel|iyun|iyul|avgust|sentyabr|oktyabr|noyabr|dekabr",
    tr="ocak|subat|nisan|mayis|haziran|temmuz|agustos|eylul|ekim|kasim|aralik",
)
_WEEKDAYS = any_language(
    en="monday|tuesday|wednesday|thursday|friday|saturday|sunday|weekend",
    de="montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag|wochenende",
    es="lunes|martes|miercoles|jueves|viernes|sabado|domingo",
    fr="lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche",
    it="lunedi|martedi|mercoledi|giovedi|venerdi|sabato|domenica",
)
_SEASONS_AND_HOLIDAYS = any_language(
    en="spring|summer|autumn|fall|winter|christmas|xmas|easter|halloween|thanksgiving|ramadan|diwali",
    da="vinter",
    de="fruehling|fruhling|sommer|herbst|weihnacht|ostern",
    es="primavera|verano|otono|invierno|navidad|pascua",
    fr="printemps|ete|automne|hiver|noel|paques",
    it="estate|autunno|inverno|natale|pasqua",
    nl="lente|zomer|herfst|kerst",
    pl="wiosna|lato|jesien|zima",
    pt="verao|outono|natal|pascoa",
    ru="vesna|leto|osen",
)
CALENDAR_WORD = re.compile(rf"(?:{_MONTHS}|{_WEEKDAYS}|{_SEASONS_AND_HOLIDAYS})(?:(?<=\w{{6}})\w*)?")
"""One of the words. One of six letters or more may also begin a compound, as in `sommerspezial`."""
