# ruff: noqa: E501  (a sample of a page stays on one line)
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from airflow_provider_monitor.extract.fields.dates import date_in_url, parse_date

NOW = datetime(2027, 1, 1, 23, 30, tzinfo=UTC)  # half past midnight on 2 January in Madrid


def read(text, language="en", zone="Europe/Madrid", now=NOW):
    moment = parse_date(text, zone=zone, language=language, now=now)
    return moment and moment.isoformat(timespec="minutes")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-03-04", "2026-03-04T00:00+01:00"),
        ("2026-07-04T10:00", "2026-07-04T10:00+02:00"),
        ("2026-03-04T10:00:00.123456789+0530", "2026-03-04T10:00+05:30"),
        ("2026-03-04 10:00:00 UTC", "2026-03-04T10:00+00:00"),
        ("2026-03-04T10:00:00+01:00[Europe/Paris]", "2026-03-04T10:00+01:00"),
        ("2026/3/4 9:05", "2026-03-04T09:05+01:00"),
        ("20260304T100000Z", "2026-03-04T10:00+00:00"),
        ("Wed, 04 Mar 2026 10:00:00 -0500", "2026-03-04T10:00-05:00"),
        ("Wed, 04 Mar 2026 10:00:00 -0000", "2026-03-04T10:00+00:00"),
        ("1798846200", "2027-01-02T00:30+01:00"),
        ("1798846200000", "2027-01-02T00:30+01:00"),
    ],
)
def test_machine_formats_read_the_same_on_a_day_first_site(text, expected):
    assert read(text, "es") == expected


def test_machine_formats_and_plain_days_do_not_load_dateparser():
    script = """
import sys, datetime
from airflow_provider_monitor.extract.fields.dates import parse_date
for text in ("2026-03-04T10:00Z", "Wed, 04 Mar 2026 10:00:00 GMT", "1798846200", "el 4 de marzo, 10:00"):
    assert parse_date(text, zone="UTC", language="es", now=datetime.datetime(2027, 1, 2, tzinfo=datetime.UTC))
assert "dateparser" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("language", "day"),
    [
        ("es", "04-03"),
        ("en-GB", "04-03"),
        ("en_us", "03-04"),
        ("en", "03-04"),
        ("es-ZZ", "04-03"),
        ("xx", "04-03"),
    ],
)
def test_the_order_of_day_and_month_follows_language_and_region(language, day):
    assert read("03/04/2026", language).startswith(f"2026-{day}")


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("12:03", "es", "2027-01-01T12:03+01:00"),
        ("00:15", "es", "2027-01-02T00:15+01:00"),
        ("ayer 23:50", "es", "2027-01-01T23:50+01:00"),
        ("31 dic", "es", "2026-12-31T00:00+01:00"),
        ("2 ene", "es", "2027-01-02T00:00+01:00"),
        ("hace 5 minutos", "es", "2027-01-02T00:25+01:00"),
        ("31.12.", "de", "2026-12-31T00:00+01:00"),
        ("12月31日", "ja", "2026-12-31T00:00+01:00"),
        ("3小時前", "zh-TW", "2027-01-01T21:30+01:00"),
        ("Saturday 00:10", "en", "2027-01-02T00:10+01:00"),
        ("Monday", "en", "2026-12-28T00:00+01:00"),
    ],
)
def test_partial_and_relative_dates_count_back_from_the_fetch(text, language, expected):
    assert read(text, language) == expected


@pytest.mark.parametrize("day", [(2027, 1, 1), (2027, 3, 1), (2028, 3, 1), (2027, 5, 2), (2027, 5, 31)])
@pytest.mark.parametrize(("text", "days"), [("23:45", 1), ("Monday 23:45", 7), ("Thursday 23:45", 7)])
def test_counting_back_crosses_months_and_years(day, text, days):
    now = datetime(*day, 8, tzinfo=UTC)
    moment = parse_date(text, zone="UTC", language="en", now=now)
    assert timedelta() < now - moment < timedelta(days=days)
    assert f"{moment:%A %H:%M}".endswith(text)


def test_hours_ago_are_real_hours_on_the_night_the_clocks_change():
    assert read("2 hours ago", now=datetime(2026, 3, 29, 2, tzinfo=UTC)) == "2026-03-29T01:00+01:00"


def test_a_full_date_may_lie_in_the_future():
    assert read("3 May 2027") == "2027-05-03T00:00+02:00"


@pytest.mark.parametrize(
    ("text", "zone", "offset"),
    [
        ("4 March 2026 10:00 IST", "Asia/Kolkata", "+05:30"),
        ("4 July 2026 10:00 IST", "Europe/Dublin", "+01:00"),
        ("Wed, 04 Mar 2026 10:00:00 CST", "Asia/Shanghai", "+08:00"),
        ("4 July 2026 10:00 GMT", "Europe/London", "+00:00"),
        ("4 March 2026 10:00 EST", "Europe/Madrid", "-05:00"),
        ("July 4, 2026 10:00 a.m. ET", "UTC", "-04:00"),
    ],
)
def test_an_abbreviation_means_the_sections_own_zone_before_any_other(text, zone, offset):
    assert read(text, zone=zone).endswith(f"T10:00{offset}")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Published: 1 January 2027, 10:15", "en"),
        ("Posted on Jan 1, 2027 at 10:15 am by Harbour Desk", "en"),
        ("Jan 1, 2027 10:15 | 4 min read", "en"),
        ("Stand: 01.01.2027 10:15 Uhr", "de"),
        ("Publié le 01/01/2027 à 10h15, mis à jour le 02/01/2027", "fr"),
        ("1 jan 2027 às 10h15", "pt-BR"),
        ("发布时间：2027-01-01 10:15", "zh"),
        ("1. januar 2027 kl. 10:15", "no"),
        ("January 1, 2027 10:15", "de"),
    ],
)
def test_words_around_a_date_are_passed_over(text, language):
    assert read(text, language) == "2027-01-01T10:15+01:00"


@pytest.mark.parametrize(
    "text",
    ["", "n/a", "12", "2026", "May", "a", "Page 3", "5 min read", "31 February 2026", "2026-13-45",
     "0001-01-01T00:00:00Z", "99999999999 years ago", "вчера 10:00", "3 May 2026 " * 30],
)  # fmt: skip
def test_what_is_no_date_gives_none(text):
    assert read(text) is None


@pytest.mark.parametrize(
    "path", ["/2027/01/02/quay", "/2027/1/2/quay", "/quay-2027-01-02.html", "/n/20270102/quay"]
)
def test_a_url_may_spell_out_its_day(path):
    assert (
        date_in_url(f"https://news.example.com{path}", "Europe/Madrid").isoformat()
        == "2027-01-02T00:00:00+01:00"
    )


@pytest.mark.parametrize(
    "path",
    [
        "/2027/01/quay",
        "/2027/01/12-cranes-sold",
        "/02/01/2027/",
        "/2027/13/02/",
        "/n/920270102",
        "/?d=2027-01-02",
    ],
)
def test_a_url_without_a_clear_day_gives_none(path):
    assert date_in_url(f"https://news.example.com{path}", "UTC") is None


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("30 ธันวาคม 2569", "th", "2026-12-30T00:00"),
        ("29/02/2567 14:05", "th", "2024-02-29T14:05"),
        ("2569-12-30T14:05:00.2569", "en", "2026-12-30T14:05"),
        ("令和8年12月30日", "ja", "2026-12-30T00:00"),
        ("二〇二六年十二月三十日", "zh", "2026-12-30T00:00"),
        ("二零二六年十月二十一日 14:05", "zh", "2026-10-21T14:05"),
        ("令和八年十一月十日", "ja", "2026-11-10T00:00"),
        ("令和元年5月1日", "ja", "2019-05-01T00:00"),
        ("民國115年12月30日", "zh-TW", "2026-12-30T00:00"),
        ("چهارشنبه ۹ دی ۱۴۰۵ - ۱۴:۰۵", "fa", "2026-12-30T14:05"),
        ("1403/12/30", "fa-IR", "2025-03-20T00:00"),
        ("1404/01/01", "fa-IR", "2025-03-21T00:00"),
        ("2026-12-30T14:05", "fa", "2026-12-30T14:05"),
    ],
)
def test_other_calendars_give_the_common_date(text, language, expected):
    assert read(text, language, "UTC") == f"{expected}+00:00"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("11月18日 19:25", "zh-CN"), ("11月18日 下午7:25", "zh"), ("11月18日(水) 午後7時25分", "ja"),
        ("11-18 19:25", "zh"), ("11/18 19:25", "ja"), ("11/18(水) 19:25", "ja"), ("11월 18일 오후 7시 25분", "ko"),
        ("18.11. 19:25", "de"), ("18/11 19:25", "fr"), ("18 ноября в 19:25", "ru"), ("Nov. 18 at 7:25 p.m.", "en"),
        ("19:25, 18 Nov", "en-GB"), ("18 Nov 26 19:25", "en"), ("18.11.26 19:25", "de"), ("Wed, 11/18/2026 - 19:25", "en"),
        ("mar., 18 nov. 2026 19:25", "es"), ("miércoles, 18 de noviembre de 2026, 7:25 p. m.", "es-MX"),
        ("18 de novembre del 2026 19:25", "ca"), ("18 listopada 2026, 19:25", "pl"), ("18. listopadu 2026 19:25", "cs"),
        ("18. studenoga 2026. 19:25", "hr"), ("2026. november 18. 19:25", "hu"), ("2026 m. lapkričio 18 d. 19:25", "lt"),
        ("18. marraskuuta 2026 klo 19.25", "fi"), ("18 ΝΟΕΜΒΡΙΟΥ 2026, 7:25 μ.μ.", "el"), ("18 KASIM 2026 19:25", "tr"),
        ("Thứ tư, ngày 18 tháng 11 năm 2026 19:25", "vi"), ("१८ नवंबर २०२६ १९:२५", "hi"), ("18 พ.ย. 2569 19:25 น.", "th"),
        ("18 de noviembre de 2026 19:25", "en"), ("18 листопада 2026 19:25", None), ("18 Kasım 2026 19:25", "xx"),
        ("الأربعاء، ١٨ نوفمبر ٢٠٢٦ ٠٧:٢٥ م", "ar"), ("18 تشرين الثاني 2026 19:25", "ar"), ("18 نونبر 2026 - 19:25", "ar"),
        ("18 تشرين الثاني/نوفمبر 2026 19:25", "ar"), ("\u200f18\u200f/11\u200f/2026 7:25 مساءً", "ar"),
        ("8 جمادى الآخرة 1448 هـ 19:25", "ar"), ("1448/06/08 19:25", "ar-SA"),
        ("7 جمادى الآخرة 1448 هـ - 18 نوفمبر 2026 م 19:25", "ar"),
        ("יום רביעי, 18 בנובמבר 2026, 19:25", "he"), ("18 בנוב׳ 19:25", "iw"), ("ח' בכסלו תשפ״ז 19:25", "he"),
        ("۲۷ آبان ۱۴۰۵ ساعت ۱۹:۲۵", "en"), ("۱۹:۲۵ - ۱۴۰۵/۰۸/۲۷", "fa"), ("۲۷ آبان - ۱۹:۲۵", "fa"),
        ("۲۷ عقرب ۱۴۰۵ ۱۹:۲۵", "fa-AF"), ("۱۸ نوامبر ۲۰۲۶ ۱۹:۲۵", "fa"),
    ],
)  # fmt: skip
def test_a_day_is_read_as_its_country_prints_it(text, language):
    assert read(text, language, "UTC") == "2026-11-18T19:25+00:00"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-11-18T24:00:00Z", "2026-11-19T00:00+00:00"),
        ("Nov 18, 2026 12:05 AM GMT+5:30", "2026-11-18T00:05+05:30"),
        ("18.11.2026 19:25 МСК", "2026-11-18T19:25+03:00"),
        ("18 Nov 2026 19:25 -0500", "2026-11-18T19:25-05:00"),
        ("18 Nov 2026 | 4.30 min", "2026-11-18T00:00+00:00"),
        ("Thu Jan 03 10:00:00 CET 2019", "2019-01-03T10:00+01:00"),
        ("3 كانون الثاني (يناير) 2019 10:00", "2019-01-03T10:00+00:00"),
        ("29 February", "2024-02-29T00:00+00:00"),
        ("2 January", "2027-01-02T00:00+00:00"),
    ],
)
def test_the_edges_of_days_and_zones(text, expected):
    assert read(text, zone="UTC") == expected
