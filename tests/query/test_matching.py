import re
import unicodedata

import pytest

from airflow_provider_monitor.query.index import QueryIndex
from airflow_provider_monitor.query.matching import Hit, explain, match
from airflow_provider_monitor.query.parser import parse
from airflow_provider_monitor.query.snippet import Snippet, snippet
from airflow_provider_monitor.query.text import Text
from tests.query.documents import document

# A query, and texts with its hits in ⟦ ⟧. It must not match a text that has none.
CASES = [
    (
        "acme",
        "⟦Acme⟧’s ⟦ACME⟧™ ⟦Acme⟧¹ anti-⟦Acme⟧ (⟦acme⟧).",
        "⟦Ac\xadme⟧ ⟦Ａｃｍｅ⟧ ⟦𝐀𝐜𝐦𝐞⟧",
        "Acmes, Acmeville",
    ),
    ("acme", "#⟦Acme⟧Recall @⟦acme⟧_corp #⟦ACME⟧2027 ⟦acme⟧.com", "\u200e⟦Acme\u200e⟧ ⟦Ac\u200bme⟧"),
    ("acme recall", "⟦recall⟧ at\n⟦Acme⟧", "Acme"),
    ("acme AND NOT recall", "⟦Acme⟧", "Acme recall"),
    ("acme -recall -(a OR b)", "⟦Acme⟧", "Acme b"),
    ("acme OR (a b)", "⟦Acme⟧ a", "⟦b⟧ ⟦a⟧"),
    ("“Acme Corp”", "⟦Acme\xa0Corp⟧. ⟦Acme® Corp⟧ #⟦AcmeCorp⟧", "Acme\nCorp", "Acme’s Corp", "Corp Acme"),
    ('"Who is Acme?"', "⟦Who is Acme⟧?"),
    ("Élysée", "l’⟦Élysée⟧ l'⟦ELYSEE⟧ lʼ⟦E\u0301lyse\u0301e⟧"),
    ("l'Élysée", "⟦l’Élysée⟧", "Élysée"),
    ("McDonald’s", "⟦McDonald's⟧ ⟦McDonalds⟧ ⟦McDonald´s⟧", "McDonald"),
    ("loreal OR hawaii", "⟦L’Oréal⟧ in ⟦Hawaiʻi⟧"),
    ("shell OR dune OR 21", "she’ll d’une 2-1"),
    ("e-mail", "⟦email⟧ ⟦E‑Mail⟧ ⟦e mail⟧"),
    ("walmart OR covid19 OR co2", "anti-⟦Wal-Mart⟧’s ⟦COVID-19⟧ ⟦CO₂⟧"),
    ('"Marks & Spencer"', "⟦Marks and Spencer⟧ ⟦Marks&Spencer⟧", "Marks Spencer"),
    ('"Johnson and Johnson"', "⟦Johnson & Johnson⟧"),
    ('"S&P 500" OR "$5 bn"', "⟦S&P500⟧ ⟦S&P 500⟧ ⟦$5bn⟧", "S and P5000"),
    ('"Exxon Mobil" OR "New Castle"', "⟦ExxonMobil⟧ ⟦EXXONMOBIL⟧ ⟦exxon mobil⟧", "Newcastle"),
    ('"J.P. Morgan Chase"', "⟦JPMorgan Chase⟧ ⟦JP Morgan Chase⟧ ⟦JPMorganChase⟧"),
    ('E.ON OR "2 1"', "⟦E.ON⟧ ⟦Eon⟧", "21"),
    ('"100 * cars"', "⟦100 new cars⟧", "1000 cars"),
    ("FTSE100", "⟦FTSE 100⟧ ⟦ftse\xa0100⟧ ⟦FTSE-100⟧ ⟦FTSE100⟧", "FTSE 1000", "FTSE, 100", "FTSE\n100"),
    ('"S&P500 index" OR $5bn', "⟦S&P 500 index⟧ ⟦S&P500 Index⟧ ⟦$5 bn⟧", "S&P 500"),
    ("A320neo OR H5N1", "⟦A320 neo⟧ ⟦A 320neo⟧ ⟦A320neo⟧ ⟦H5N1⟧ ⟦H5 N1⟧", "A320"),
    ("G7 OR 3M OR a4", "⟦G 7⟧ ⟦g7⟧ ⟦3m⟧", "a 4 by 3 m room"),
    ("cs(Euro2028) OR dax4*", "⟦Euro 2028⟧ ⟦DAX 40⟧", "euro 2028"),
    ("anti-G20 NEAR/0 march", "⟦anti-G 20⟧ ⟦march⟧", "⟦antiG20⟧ ⟦march⟧"),
    ('cs("FTSE 100")', "⟦FTSE100⟧", "ftse100"),
    ("E*TRADE", "⟦E*TRADE⟧ ⟦E-Trade⟧"),
    ("U.S.", "⟦U.S⟧. ⟦US⟧ ⟦U. S⟧.", "tell us"),
    ('"US Steel"', "⟦U.S. Steel⟧"),
    ("strasse office", "⟦Straße⟧ ⟦STRAẞE⟧ ⟦oﬃce⟧"),
    ("istanbul OR DİYARBAKIR", "⟦İstanbul⟧’da ⟦Diyarbakır⟧ ⟦ISTANBUL⟧"),
    ("lodz OR orsted OR oeuvre OR viet", "⟦Łódź⟧ ⟦Ørsted⟧ ⟦œuvre⟧ ⟦Việt⟧"),
    ("οδος OR елка OR мʼясо", "⟦ΟΔΌΣ⟧ ⟦Ёлка⟧ ⟦м'ясо⟧"),
    ("C++", "⟦C++⟧, ⟦c++⟧20", "Vitamin C", "Vitamin C + zinc"),
    ("C#", "⟦C#⟧", "Vitamin C #health"),
    ("Canal+", "⟦Canal+⟧ ⟦Canal +⟧ a", "Canal +3%"),
    ("AT&T", "⟦AT&T⟧’s ⟦AT & T⟧ ⟦ＡＴ＆Ｔ⟧", "at T junctions"),
    ("$5", "⟦$5⟧. US⟦$ 5⟧", "5 $50 $5.99 $5,000"),
    ("€", "5⟦€⟧ ⟦€⟧5", "5 euros"),
    ("50% OR 1000", "⟦50 %⟧ ⟦1,000⟧ ⟦1.000⟧ ⟦١٠٠٠⟧", "50 1,0001"),
    ("#metoo OR 🇺🇦", "⟦#MeToo⟧ ⟦🇺🇦⟧", "me too metoo 🇦🇺"),
    ("#BlackLivesMatter", "⟦#blacklivesmatter⟧"),
    ("北京", "在⟦北京⟧举行", "东北，京城"),
    ("iPhone 手机", "新款⟦iPhone⟧⟦手机⟧"),
    ("北?市 OR 上海*", "⟦北京市⟧和⟦上海⟧市"),
    ("ガス OR ジョーバイデン", "東京⟦ガス⟧は ⟦ｶﾞｽ⟧ ⟦ジョー・バイデン⟧", "カス"),
    ("กรุงเทพ OR น้ำ", "ที่⟦กรุงเทพ⟧มหานคร ⟦น้ำ⟧ท่วม", "กรงเทพ นำ"),
    ("삼성전자", "⟦삼성전자⟧는 ⟦삼성 전자⟧", f"⟦{unicodedata.normalize('NFD', '삼성전자')}⟧는"),
    ("애플 OR LG", "⟦애플⟧이 ⟦LG⟧전자", "파인애플"),
    ("*전자", "삼성⟦전자⟧는"),
    ("الرياض", "⟦وبالرياض⟧ ⟦للرياض⟧ ⟦الرِّيـاض⟧", "الرياضيات"),
    ("احمد OR ایران OR Google", "⟦لأحمد⟧ ⟦إيران⟧ ⟦وGoogle⟧"),
    ("کتاب", "⟦کتاب⟧\u200cها"),
    ('הכנסת OR "תל אביב"', "⟦ובכנסת⟧ ⟦שהַכְּנֶסֶת⟧ ⟦בתל־אביב⟧"),
    ('צה"ל', '⟦לצה״ל⟧ ⟦צה"ל⟧'),
    ("भारत", "⟦भारत⟧ में", "भरत भारती"),
    ("recall*", "⟦recall⟧ ⟦Recalled⟧", "recal"),
    ("wom?n OR *gate OR *bank*", "⟦women⟧ ⟦Watergate⟧ ⟦Bundesbankchef⟧", "womn gates"),
    ('"product recall* * cars"', "⟦product recalls of cars⟧", "product recalls cars"),
    ("cs(ACME)", "⟦ACME⟧ ⟦ＡＣＭＥ⟧ ⟦A.C.M.E⟧. Acme", "acme"),
    ('cs("Le Café" OR Rec*)', "⟦Le Cafe\u0301⟧ ⟦Recall⟧", "Le Cafe, le Café, recall"),
    ("a NEAR/2 b", "⟦b⟧ x x ⟦a⟧ x x x a", "⟦a⟧’s well-known € U.S. ⟦b⟧", "a x x x b"),
    ("a ONEAR/0 b", "b ⟦a⟧, ⟦b⟧", "b a"),
    ("a NEAR/1 a", "⟦a⟧ x ⟦a⟧", "a"),
    ('("x y" OR z) NEAR/1 b', "⟦x y⟧ q ⟦b⟧ q q z"),
    ("a NEAR/1 b NEAR/0 c", "⟦a⟧ ⟦c⟧ ⟦b⟧", "a b x c"),
    ("a ONEAR/1 b ONEAR/1 c", "⟦a⟧ ⟦b⟧ x ⟦c⟧", "a c b"),
    ("华为 NEAR/2 召回", "⟦华为⟧今天宣布⟦召回⟧", "华为今天正式宣布召回"),
    ("atleast(2, acme OR acme*)", "⟦Acme⟧ ⟦Acmes⟧", "Acme"),
]


@pytest.mark.parametrize(("query", "marked"), [(query, text) for query, *texts in CASES for text in texts])
def test_a_query_marks_what_it_means(query, marked):
    story = document(re.sub("[⟦⟧]", "", marked))
    hits = match(parse(query), Text(story))
    shown = list(story.text)
    for _, start, end in reversed(hits or []):
        shown[start:end] = ["⟦", *shown[start:end], "⟧"]
    assert "".join(shown) == marked
    assert (hits is not None) == ("⟦" in marked) == (not explain(parse(query), Text(story)))
    assert QueryIndex.build({"q": parse(query)}).matches(Text(story)).get("q") == hits


STORY = document(
    "Acme said on Monday that it would recall them.",
    title="Acme obituary",
    headline="Acme obituary",
    subtitle="A lawsuit",
    authors=["Desk", "Wire Service"],
    slides=[{}, {"caption": "The plant"}],
)


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ("acme", [("title", 0, 4), ("text", 0, 4)]),
        ("title:(acme OR said) lawsuit", [("title", 0, 4), ("subtitle", 2, 9)]),
        ("plant", [("slides.1.caption", 4, 9)]),
        ("caption:plant author:wire", [("slides.1.caption", 4, 9), ("authors.1", 0, 4)]),
        ("NOT wire", []),
        ("text:plant", None),
        ("obituary NEAR/9 said", None),
        ("atleast(3, acme)", None),
    ],
)
def test_hits_name_their_fields(query, hits):
    assert match(parse(query), Text(STORY)) == hits


def test_the_text_of_a_gallery_is_its_captions():
    gallery = Text(document("One\nTwo", kind="gallery", slides=[{"caption": "One"}, {"caption": "Two"}]))
    assert match(parse("two"), gallery) == match(parse("caption:two"), gallery) == [Hit("text", 4, 7)]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("acme NOT title:obituary", "`NOT title:obituary` excludes it: `title` has “obituary”"),
        ("acme NEAR/2 recall*", "`acme NEAR/2 recall*` fails: the closest two have 6 words between them"),
        ("recall ONEAR/9 acme", "`recall ONEAR/9 acme` fails: no field has both sides in that order"),
        ("acme NEAR/2 (a1 OR a2)", "none of `a1 OR a2` is in the document"),
        ("title:recall", "`title:recall` is not in the document: `text` has “recall”"),
        ("cs(ACME)", "`cs(ACME)` is not in the document"),
        ("atleast(3, acme)", "`atleast(3, acme)` needs 3 mentions, and the document has 2"),
    ],
)
def test_the_clause_that_failed_is_named(query, reason):
    assert explain(parse(query), Text(STORY)) == [reason]


def test_a_snippet_shows_the_place_with_most_of_the_query():
    story = document("A gale. " + "Calm seas. " * 99 + "A <b> Gale\ncame. " + "Calm. " * 99, title="Gale")
    hits = match(parse("gale came"), Text(story))
    shown = snippet(story, hits).html()
    assert re.fullmatch(r"… \w.* A &lt;b&gt; <mark>Gale</mark> <mark>came</mark>\. .*\. …", shown)
    assert len(snippet(story, hits).text) < 270
    assert Snippet.whole(story, hits).html() == "<mark>Gale</mark>"
    assert snippet(document("Short."), []) == Snippet("Short.")
