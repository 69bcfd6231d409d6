# ruff: noqa: E501  (a sample of a page stays on one line)
"""Dates, bylines and titles as pages print them, with nothing declared for machines."""

import pytest

from airflow_provider_monitor.extract.article.metadata.bylines import names_in

PROSE = "<p>" + "The harbour board met again and agreed to mend the northern quay. " * 3 + "</p>"


def story(under, language="en"):
    return f"<html lang={language}><article><h1>Quay reopens</h1>{under}<div>{PROSE * 3}</div></article>"


def stamp(day):
    return f'<time datetime="2026-{day}T08:00Z">08:00</time>'


@pytest.mark.parametrize(
    ("language", "under"),
    [
        ("en", f"<p><span>Updated {stamp('12-19')}</span> <span>Published {stamp('11-03')}</span></p>"),
        ("en", f"<p>Last modified: {stamp('12-19')}, first published: {stamp('11-03')}</p>"),
        ("en", f"<dl><dt>Updated</dt><dd>{stamp('12-19')}</dd><dt>Posted</dt><dd>{stamp('11-03')}</dd></dl>"),
        ("en", f"<p>{stamp('11-03')} Updated {stamp('12-19')}</p>"),
        ("en", f"<p>Updated {stamp('11-03')}</p>"),
        ("en", f"<!-- date -->{stamp('11-03')}"),
        ("en", '<time datetime="2026-12-19">Updated Dec 19</time><time datetime="2026-11-03T08:00">Nov 3</time>'),
        ("en", "<p class=date>Updated Dec. 19, 2026 4:00 p.m. | Published Nov. 3, 2026 8:00 a.m.</p>"),
        ("en", "<p>Updated:</p><p>19 December 2026</p><p>Published:</p><p>3 November 2026, 8am</p>"),
        ("en", "<p>By Harbour Desk | Tuesday, November 3rd, 2026 at 8:00 a.m.</p>"),
        ("en", "<span class=date>Nov 3, 08:00</span>"),
        ("en", "<span class=date>3 ноября 2026, 08:00</span>"),
        ("de", "<p class=meta><b>Aktualisiert:</b> <span>19.12.2026</span> <b>Erstellt:</b> <span>03.11.2026, 08.00 Uhr</span></p>"),
        ("fr", "<p>Mis à jour le 19 déc. 2026 à 16h00 - Publié le 3 nov. 2026 à 8h00</p>"),
        ("es", "<p>Actualizado: 19/12/2026 16:00 | 03/11/2026 08:00</p>"),
        ("ru", "<div>08:00 03.11.2026 (обновлено: 16:00 19.12.2026)</div>"),
        ("tr", "<div>Güncelleme: 19 Aralık 2026 16:00 Yayınlanma: 3 Kasım 2026 08:00</div>"),
        ("ja", "<p>2026年12月19日 16時00分 更新 2026年11月3日 8時00分 公開</p>"),
        ("ko", "<p>수정 2026.12.19. 오후 4:00 입력 2026.11.03. 오전 8:00</p>"),
        ("zh", "<div>2026年11月03日08:00 来源：港口日报</div>"),
        ("zh", "<p class=date>二〇二六年十一月三日 08:00</p>"),
        ("zh", "<span class=time>11月3日 08:00</span>"),
        ("ar", "<p>آخر تحديث: ١٩ ديسمبر ٢٠٢٦ | نُشر في: \u200f٣ نوفمبر ٢٠٢٦ - ٠٨:٠٠ ص</p>"),
        ("ar", "<p class=date>الثلاثاء 23 جمادى الأولى 1448 هـ 08:00</p>"),
        ("he", "<p>עודכן: 19.12.2026 | פורסם: 3 בנובמבר 2026, 08:00</p>"),
        ("he", '<p class=date>כ"ג בחשוון תשפ"ז 08:00</p>'),
        ("fa", "<p>کد خبر: ۱۲۳۴۵۶ | تاریخ انتشار: ۱۲ آبان ۱۴۰۵ - ۰۸:۰۰</p>"),
        ("fa", '<meta property="article:published_time" content="1405-08-12T11:30:00+03:30">'),
    ],
)  # fmt: skip
def test_the_date_of_publication_is_told_by_its_label(read, language, under):
    assert read(story(under, language)).published.timestamp() == 1_793_692_800  # 3 November 2026, 08:00


@pytest.mark.parametrize(
    "under",
    [
        "<h2>Ferries will run again from 3 November 2026, says the board</h2>",
        "<p>It shut on 3 November 2026.</p>",
        "<p>Opening night: 3 May 2027, 19:00</p>",
        "<ul><li><a href=/b>Ferry fares rise once again</a> 3 November 2026 08:00</li></ul>",
        "<span class=time>4 min read</span>",
    ],
)
def test_a_day_that_the_story_mentions_is_not_its_date(read, under):
    assert read(story(under)).published is None


def test_a_published_field_passes_over_the_update(read):
    under = (
        "<p class=when>Updated 19 December 2026</p><p class=when>Updated 5 Dec 2026, posted 3 Nov 2026</p>"
    )
    found = read(story(under), fields={"published": ".when", "changed": {"css": ".when", "type": "date"}})
    assert (f"{found.published:%F}", found.fields["changed"][:10]) == ("2026-11-03", "2026-12-19")


BYLINES = {
    "Jane Doe": [
        "By Jane Doe, Political Editor", "Jane Doe | Senior Reporter", "Jane Doe - Staff Writer",
        "Jane Doe Chief Football Writer", "Staff Writer Jane Doe", "Jane Doe (Harbour correspondent)",
        "Jane Doe, Health and Science Correspondent", "Jane Doe, Director of Research, Acme Labs",
        "Jane Doe in New York", "Words: Jane Doe", "Jane Doe, Ph.D.", "Jane Doe, Nairobi",
        "By Jane Doe on May 3, 2026", "Jane Doe • 3 May 2026 • 4 min read", "Jane Doe jane@example.com",
        "By Jane Doe Published: 10:15", "Reporter: Jane Doe", "Par Jane Doe, envoyée spéciale à Brest",
        "Von Jane Doe, Chefredakteurin", "Por Jane Doe, corresponsal en Lima", "Jane Doe, Courier Harbour Reporter",
        "Jane Doe, Professor of Law, University of Example", "Jane Doe, Head of News", "Jane Doe, May 3, 2026",
        "Von unserer Korrespondentin Jane Doe",
    ],
    "Jane Doe; John Doe": [
        "Jane Doe, Political Editor, and John Doe, Reporter", "Jane Doe, Editor, John Doe, Reporter",
        "By Jane Doe in Paris and John Doe in Rome", "Jane Doe Political Editor and John Doe",
        "Jane Doe & John Doe, Staff Writers", "di Jane Doe e John Doe", "Jane Doe, Editor and John Doe",
        "Reporting by Jane Doe; Editing by John Doe", "Jane Doe, Nairobi and John Doe, Lagos",
        "Jane Doe Transport Correspondent and John Doe",
    ],
    "Jane Doe; Reuters": ["Jane Doe, Reuters", "Jane Doe / Reuters"],
    "Jane Doe; Wahyudi": ["Jane Doe and Wahyudi", "Oleh Jane Doe dan Wahyudi"],
    "Jane Doe; Wahyudi; John Doe": ["By Jane Doe, Wahyudi and John Doe"],
    "Jane Doe; John Doe; Wahyudi": ["Jane Doe, John Doe and Wahyudi"],
    "Juan Pérez y Gómez": ["Por Juan Pérez y Gómez"],
    "John Doe, Jr.": ["John Doe, Jr., Columnist"],
    "Radio 24": ["Radio 24"],
    "Doe, Jane": ["Doe, Jane"],
    "Staff Reporter": ["By Staff Reporter"],
    "National Centre for Harbours": ["National Centre for Harbours"],
    "Иван Иванов": ["Автор: Иван Иванов, специальный корреспондент", "Корреспондент Иван Иванов"],
    "فلان الفلاني": ["كتب: فلان الفلاني", "بقلم فلان الفلاني، مراسل الشؤون الاقتصادية", "كتب- فلان الفلاني", "القاهرة - فلان الفلاني"],
    "فلان الفلاني; علان العلاني": ["فلان الفلاني وعلان العلاني"],
    "فلان فلانی": ["خبرنگار: فلان فلانی", "نویسنده: فلان فلانی"],
    "ישראל ישראלי": ["מאת: ישראל ישראלי", "ישראל ישראלי, כתב לענייני נמלים", "ישראל ישראלי | כתבנו בצפון"],
    "张三": ["本报记者 张三", "作者：张三", "记者张三报道", "文/张三"],
    "张三; 李四": ["记者 张三 李四", "张三、李四"],
    "홍길동": ["홍길동 기자", "홍길동 선임기자 hong@example.com"],
}  # fmt: skip


@pytest.mark.parametrize(("byline", "names"), [(each, names) for names in BYLINES for each in BYLINES[names]])
def test_a_byline_gives_only_its_names(byline, names):
    assert "; ".join(names_in(byline)) == names


@pytest.mark.parametrize(
    ("under", "authors"),
    [
        ("<div class=byline><p>Written by</p><p>Jane Doe</p></div>", ("Jane Doe",)),
        ("<p class=byline>Jane Doe <span class=job-title>Tides and weather</span></p>", ("Jane Doe",)),
        (
            "<p class=author><b class=author-name>Jane Doe</b> <i class=author-role>Ports</i></p>",
            ("Jane Doe",),
        ),
        ("<p>By Jane Doe, Harbour Correspondent</p>", ("Jane Doe",)),
        ("<p dir=rtl>\u200fמאת ישראל ישראלי</p>", ("ישראל ישראלי",)),
        ("<p>By the end of the year</p>", ()),
        ("<h2>Von Kiel nach Oslo</h2>", ()),
    ],
)
def test_a_printed_byline_is_found(read, under, authors):
    assert read(story(under)).authors == authors


@pytest.mark.parametrize(
    ("tab", "body", "title"),
    [
        ("Quay reopens – The Courier", "<h1><a href=/>The Courier</a></h1><h2>Quay reopens</h2>", "Quay reopens"),
        ("Quay reopens - The Harbour Courier", "<h1>The Harbour Courier</h1><div><h2>Quay reopens</h2></div>", "Quay reopens"),
        ("The Harbour Courier :: Quay reopens", "<a href=/><img alt='The Harbour Courier'></a>", "Quay reopens"),
        ("Quay reopens at last - Local - Courier", "<div class=big>Quay reopens at last</div>", "Quay reopens at last"),
        ("Quay reopens « Courier « All the port's news", "<a href=/>Courier</a>", "Quay reopens"),
        ("Quay reopens | Example", "<h1>Quay reopens | Example</h1>", "Quay reopens"),
        ("北码头重新开放_本地新闻_港口网", "<h2>北码头重新开放</h2>", "北码头重新开放"),
        ("إعادة فتح الرصيف - جريدة الميناء", "<a href=/>جريدة الميناء</a>", "إعادة فتح الرصيف"),
        ("\u200fהרציף נפתח מחדש \u200f- חדשות הנמל", "<h3>הרציף נפתח מחדש</h3>", "הרציף נפתח מחדש"),
        ("Quay reopens - but not for long", "<a href=/>Courier</a>", "Quay reopens - but not for long"),
        ("Rovers - United ends in a draw", "<a href=/rovers>Rovers</a>", "Rovers - United ends in a draw"),
    ],
)  # fmt: skip
def test_the_sites_name_is_no_part_of_the_title(read, tab, body, title):
    assert read(f"<title>{tab}</title>{body}{PROSE}").title == title
