"""The words in and beside a printed date. The names of Gregorian months come from Babel."""

from airflow_provider_monitor.extract.vocabulary import any_language

UPDATED = any_language(
    en="updated?|modified|edited|revised|reviewed",
    ar="تحديث|تعديل|حُ?دّ?ث في",
    cs="aktualizov",
    da="opdateret",
    de="aktualisier|geändert",
    el="ενημ[εέ]ρ[ωώ]|ανανέωση",
    es="actuali[zs]",
    fa="روز ?رسانی|روز\u200cرسانی|روز شده|ویرایش",
    fi="päivitetty",
    fr="mise? à jour|modifié|màj",
    he="עודכן|עדכון",
    hi="अपडेट",
    hu="frissít",
    id="diperbarui",
    it="aggiorna",
    ja="更新",
    ko="수정|업데이트",
    nl="bijgewerkt|aangepast|gewijzigd",
    no="oppdatert",
    pl="aktualizacja|zaktualizowan",
    pt="atualiza|modificad",
    ru="обновлен|изменен",
    sv="uppdatera",
    tr="güncelle",
    uk="оновлен",
    vi="cập nhật",
    zh="修改",
)
"""How the label of a change's date begins."""
PUBLISHED = any_language(
    en="publish|posted|created|released",
    ar="نُ?شر",
    da="udgivet",
    de="veröffentlich|erstellt|erschienen",
    el="δημοσ[ιί]ε",
    es="publica|cread",
    fa="انتشار",
    fi="julkaistu",
    fr="publié|mis en ligne",
    he="פורסם|פרסום",
    hi="प्रकाशित",
    id="diterbitkan|tayang",
    it="pubblica",
    ja="公開|配信|掲載",
    ko="입력|등록|승인",
    nl="gepubliceerd|geplaatst",
    no="publisert",
    pl="publik|opublikowan|dodano",
    ru="опубликован|публикаци",
    sv="publicera",
    tr="yayın|giriş",
    uk="опубліков",
    vi="đăng",
    zh="发布|發[布佈]|发表|發表",
)

BEFORE_NOON = any_language(
    en=r"a\.? ?m\b\.?", ar=r"ص\b|صباح", el=r"π\.?μ", fa=r"ق\.? ?ظ|صبح", hi="पूर्वाह्न", ja="午前", ko="오전",
    tr="öö", zh="上午|凌晨|早上",
)  # fmt: skip
AFTER_NOON = any_language(
    en=r"p\.? ?m\b\.?", ar=r"م\b|مساء|ظهر", el=r"μ\.?μ", fa=r"ب\.? ?ظ|بعد ?از ?ظهر|عصر",
    hi="अपराह्न", ja="午後", ko="오후", tr="ös", vi=r"ch\b", zh="下午|晚上|中午",
)  # fmt: skip

MONTH_LOCALES = """en ar ar_SY ar_DZ ar_MA bg bn ca cs da de de_AT el es et fa fi fr he hi hr hu id it
    lt lv ms nb nl pl pt ro ru sk sl sr sr_Latn sv sw th tr uk ur""".split()  # noqa: SIM905
"""Where to look for a month that the page's language lacks, since templates often declare a wrong one."""

# The months of other calendars, in order. Each is a regular expression.
# They are matched against text with a bare alef and the Persian yeh.
SOLAR_MONTHS = (
    "فروردین|حمل", "اردیبهشت|ثور", "خرداد|جوزا", "تیر|سرطان", "ا?مرداد|اسد", "شهریور|سنبله", "مهر|میزان",
    "ابان|عقرب", "اذر|قوس", "د[یى]|جدی", "بهمن|دلو", "اسفند|حوت",
)  # fmt: skip
LUNAR_MONTHS = (
    "(?:ال)?محرم", "صفر", "ربیع الاول", "ربیع (?:الاخر|الثان[یى])", "جماد[یى] الاول[یى]?",
    "جماد[یى] (?:الاخر|الثان[یى])[ةه]?", "رجب", "شعبان", "رمضان", "شوال",
    "ذ[وی] ?القعد[ةه]", "ذ[وی] ?الحج[ةه]",
)  # fmt: skip
HEBREW_MONTHS = (
    "ניסן", "אייר", "סיוו?ן", "תמוז", "(?:מנחם )?אב", "אלול", "תשרי", "(?:מר ?)?חשוו?ן", "כסלי?ו",
    "טבת", "שבט", "אדר(?: א['׳]?)?", "אדר ב['׳]?",
)  # fmt: skip
