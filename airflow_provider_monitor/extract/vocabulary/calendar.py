"""Months, weekdays, seasons and holidays, spelled as in class names: in lower case and without accents."""

import re

_MONTHS = """
    jan feb apr jun jul aug sep sept oct okt nov dec dez dic ene abr ago
    january february march april may june july august september october november december
    januar februar maerz marz mai maj mei juni juli oktober dezember desember maart augustus maret agustus
    janvier fevrier mars avril juin juillet aout septembre octobre novembre decembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    gennaio febbraio maggio giugno luglio settembre ottobre dicembre
    janeiro fevereiro marco maio junho julho setembro outubro novembro dezembro
    ianuarie martie iunie iulie septembrie octombrie noiembrie decembrie
    styczen luty marzec kwiecien czerwiec lipiec sierpien wrzesien pazdziernik listopad grudzien
    leden unor brezen duben kveten cerven srpen zari rijen prosinec
    ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik
    yanvar fevral aprel iyun iyul avgust sentyabr oktyabr noyabr dekabr
"""
_WEEKDAYS = """
    monday tuesday wednesday thursday friday saturday sunday weekend
    montag dienstag mittwoch donnerstag freitag samstag sonntag wochenende
    lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miercoles jueves viernes sabado domingo
    lunedi martedi mercoledi giovedi venerdi sabato domenica
"""
_SEASONS = """
    spring summer autumn fall winter fruehling fruhling sommer herbst vinter lente zomer herfst
    printemps ete automne hiver primavera verano otono invierno estate autunno inverno verao outono
    wiosna lato jesien zima vesna leto osen
    christmas xmas easter halloween thanksgiving weihnacht ostern noel paques navidad pascua natale natal
    pasqua pascoa kerst ramadan diwali
"""
_WORDS = f"{_MONTHS} {_WEEKDAYS} {_SEASONS}".split()
# A long word also counts at the head of a compound, as in `sommerspezial`.
CALENDAR_WORD = re.compile("|".join(word + r"\w*" * (len(word) > 5) for word in _WORDS))
