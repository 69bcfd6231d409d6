"""In these pages a link's `data-in` is the key that it should get, and its `data-column` the column."""

from datetime import UTC, datetime
from itertools import count

import pytest

from airflow_provider_monitor.config.filters import Group
from airflow_provider_monitor.extract.dom.html import Html, parse_markup
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.listing.groups.assign import (
    Placement,
    assign_groups_and_columns,
    group_key,
)
from airflow_provider_monitor.model.headline import Pocket
from airflow_provider_monitor.model.page import Page
from tests.rendering import Site, reading

HEADINGS = Group(selector="h2", extractors={"name": "INNER_TEXT"})
BLOCKS = Group(selector=".block", children=True, extractors={"name": ".title"})
_numbers = count()


def cards(key, times=2, column="", style=""):
    link = "<article style='{}'><a href=/{} data-in='{}' data-column='{}'>Harbour news</a></article>"
    return "".join(link.format(style, next(_numbers), key, column) for _ in range(times))


def fetched(markup):
    return Html(Page("https://news.example.com/", markup.encode(), datetime(2027, 1, 2, tzinfo=UTC)))


def places(html, *groups):
    return assign_groups_and_columns(select("a[data-in]", html.root), html, groups)


def check(html, *groups):
    links, found = select("a[data-in]", html.root), places(html, *groups)
    assert links
    assert [each.pocket.key if each.pocket else "" for each in found] == [
        link.get("data-in") for link in links
    ]
    stated = [
        (each.column, int(link.get("data-column")))
        for each, link in zip(found, links, strict=True)
        if link.get("data-column")
    ]
    assert [column for column, _ in stated] == [column for _, column in stated]


@pytest.fixture(scope="module")
def rendered():
    style = "<style>.row {display: flex; gap: 20px} .row > * {flex: 1} article {height: 60px}</style>"
    with Site() as site, reading() as reader:
        yield lambda markup: Html(reader.render(site.add("/", f"<!DOCTYPE html>{style}{markup}")))


@pytest.fixture(params=["page order", "screen"])
def load(request):
    return fetched if request.param == "page order" else request.getfixturevalue("rendered")


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Harbour news", "harbournews"),
        ("U\u0301ltimas  noticias!", "últimasnoticias"),
        ("Top 10: Q&A", "top10qa"),
        ("ताज़ा ख़बरें", "ताज़ाख़बरें"),
        ("❤️ 国内", "国内"),
    ],
)
def test_a_key_keeps_letters_marks_and_digits(name, key):
    assert group_key("Home-", name) == f"Home-{key}"


def test_a_name_is_read_inside_the_heading_and_the_title_stays_as_written(load):
    html = load(f"<div class=bar><span class=title>Harbour News</span> <i>At sea!</i></div>{cards('', 4)}")
    named = Group(selector=".other, .bar", prefix="home-", extractors={"name": ".title"})
    titled = Group(selector=".bar", extractors={"name": ".title", "title": "INNER_TEXT"})
    assert [each.pocket for each in places(html, named)] == [
        Pocket(key="home-harbournews", title="Harbour News")
    ] * 4
    assert places(html, titled)[0].pocket == Pocket(key="harbournews", title="Harbour News At sea!")


def test_headlines_belong_to_the_heading_before_them(load):
    check(
        load(f"{cards('')}<h2>Port news</h2>{cards('portnews', 3)}<h2>Ship news</h2>{cards('shipnews')}"),
        HEADINGS,
    )


def test_the_innermost_container_wins_and_outsiders_have_no_group(load):
    inner = f"<div class=block><b class=title>Tugs</b>{cards('tugs')}</div>"
    nameless = f"<div class=block>{cards('port')}</div>"
    check(
        load(f"<div class=block>{inner}<b class=title>Port</b>{cards('port')}{nameless}</div>{cards('')}"),
        BLOCKS,
    )


def test_the_inner_text_of_a_container_is_all_of_its_text():
    whole = Group(selector=".block", children=True, extractors={"name": "INNER_TEXT"})
    check(fetched(f"<div class=block><b>Port</b>{cards('portharbournews', 1)}</div>"), whole)


def test_a_name_may_be_an_attribute():
    group = Group(selector="section", children=True, extractors={"name": {"attr": "data-name"}})
    check(fetched(f"<section data-name=Port>{cards('port')}</section>"), group)


def test_a_container_beats_a_heading_outside_it_but_not_one_inside(load):
    block = f"<div class=block><b class=title>Tugs</b>{cards('tugs')}<h2>Crews</h2>{cards('crews')}</div>"
    check(load(f"<h2>Port</h2>{cards('port')}{block}"), HEADINGS, BLOCKS)


def test_a_heading_with_no_name_ends_the_group_above(load):
    check(load(f"<h2>Port</h2>{cards('port')}<h2>★</h2>{cards('')}"), HEADINGS)


def test_headlines_with_no_element_on_the_page_have_no_place():
    elsewhere = parse_markup("<h2>Port</h2><a href=/a>A</a>").find(".//a")
    placements = assign_groups_and_columns([None, elsewhere], fetched("<h2>Port</h2>"), [HEADINGS])
    assert placements == [Placement(None, None)] * 2


@pytest.mark.parametrize("box", ["aside", "div class=col-4", "div"])
def test_in_page_order_a_heading_ends_with_its_box(box):
    side = f"<{box}><div><h2>Most read</h2></div>{cards('mostread')}</{box.split()[0]}>"
    check(
        fetched(
            f"<h2>Port</h2>{cards('port')}{side}{cards('port')}<aside><h2>Tides</h2></aside>{cards('port')}"
        ),
        HEADINGS,
    )


def test_a_link_beside_a_heading_does_not_end_its_group(load):
    bar = f"<div style='display:flex'><h2 style='margin:0'>Port</h2>{cards('port', 1)}</div>"
    check(load(f"<section>{bar}<div class=row>{cards('port', 3)}</div></section>"), HEADINGS)


@pytest.mark.parametrize(
    "hidden", ["<h2 hidden>Old</h2>", "<h2 style='display: none'>Old</h2>", "<div hidden><h2>Old</h2></div>"]
)
def test_a_heading_that_the_markup_hides_is_passed_over(load, hidden):
    check(load(f"<h2>Port</h2>{cards('port')}{hidden}{cards('port')}"), HEADINGS)


def columns(*contents, style=""):
    return f"<div class=row style='{style}'>{''.join(f'<div>{each}</div>' for each in contents)}</div>"


TEXT_WIDE = "<style>h2 {width: fit-content}</style>"
GRID = "<div style='display:grid; grid-template-columns: 1fr 1fr; gap: 10px'>"
LAYOUTS = {
    "columns with headings at different heights": columns(
        f"<h2>A</h2>{cards('a', 1, 1)}<h2>B</h2>{cards('b', 3, 1)}",
        f"<h2>C</h2>{cards('c', 5, 2)}",
        cards("", 3, 3),
    ),
    "a heading over columns": "<h2>A</h2>"
    + columns(cards("a", 2, 1), cards("a", 1, 2) + f"<h2>B</h2>{cards('b', 2, 2)}", cards("a", 4, 3))
    + f"{cards('a', 1, 1)}<h2>C</h2>"
    + columns(cards("c", 1, 1), cards("c", 1, 2)),
    "a centred heading": "<div style='display:flex; justify-content:center'><div><h2>A</h2></div></div>"
    + columns(cards("a", 2, 1), cards("a", 2, 2), cards("a", 2, 3)),
    "a sidebar": f"""<div class=row><main style='flex:3'><h2>A</h2>
        {columns(cards("a", 3, 1), cards("a", 3, 2))}
        <h2>B</h2>{cards("b", 2, 1)}</main>
        <aside><h2>C</h2>{cards("c", 1, 3)}<h2>D</h2>{cards("d", 5, 3)}</aside></div>""",
    "a floated sidebar": f"""<div style='float:right; width:300px'><h2>C</h2>{cards("c", 6, 2)}</div>
        <h2>A</h2>{cards("a", 2, 1)}<h2>B</h2>{cards("b", 8, 1)}""",
    "floated columns": f"""<h2>A</h2><div><div style='float:left; width:50%'>{cards("a", 1, 1)}<h2>B</h2>
        {cards("b", 2, 1)}</div><div style='float:left; width:50%'>{cards("a", 4, 2)}</div></div>""",
    "an order set by CSS": f"""<div style='display:flex; flex-direction:column'>{cards("b", 2, 1, "order:4")}
        <h2 style='order:3'>B</h2>{cards("a", 2, 1, "order:2")}<h2 style='order:1'>A</h2></div>""",
    "reversed columns": columns(
        f"<h2>A</h2>{cards('a', 2, 2)}", f"<h2>B</h2>{cards('b', 2, 1)}", style="flex-direction:row-reverse"
    ),
    "a flat grid": f"""{GRID}<h2>A</h2><h2>B</h2>{cards("a", 1, 1)}{cards("b", 1, 2)}
        <h2>C</h2>{cards("b", 1, 2)}{cards("c", 1, 1)}{cards("b", 1, 2)}
        <h2 style='grid-column: 1 / 3'>D</h2>{cards("d", 1, 1)}{cards("d", 1, 2)}</div>""",
    "a row of headings over a row of columns": columns("<h2>A</h2>", "<h2>B</h2>")
    + columns(cards("a", 2, 1), cards("b", 2, 2)),
    "a table": f"""<table width=100%><tr><td><h2>A</h2>{cards("a", 1, 1)}<td><h2>B</h2>{cards("b", 1, 2)}
        <tr><td>{cards("a", 1, 1)}<td>{cards("b", 1, 2)}</table>""",
    "absolute positions": f"""<style>h2, article {{position:absolute; margin:0}}
        article {{width:300px}}</style>
        {cards("b", 1, 2, "left:400px; top:200px")}{cards("a", 1, 1, "left:0; top:50px")}
        {cards("b", 1, 2, "left:400px; top:120px")}
        {cards("c", 1, 1, "left:0; top:180px")}<h2 style='left:0; top:130px'>C</h2>
        <h2 style='left:400px; top:0'>B</h2><h2 style='left:0; top:0'>A</h2>""",
    "headings at the side": "".join(
        f"<section class=row><h2 style='margin:0'>{name}</h2>"
        f"<div style='flex:4'>{cards(name, 2, 1)}</div></section>"
        for name in "ab"
    ),
    "right to left": "<body style='direction:rtl'><h2>A</h2>"
    + columns(cards("a", 3, 1), cards("a", 1, 2) + f"<h2>B</h2>{cards('b', 2, 2)}", cards("a", 3, 3)),
    "right to left with a row of headings": "<html dir=rtl>"
    + columns("<h2>A</h2>", "<h2>B</h2>")
    + columns(cards("a", 2, 1), cards("b", 2, 2)),
    "hidden headings": f"""<style>.gone {{display:none}}</style>
        <h2>A<span class=gone>Short</span></h2>{cards("a", 1)}
        <h2 class=gone>B</h2>{cards("a", 1)}<h2 style='visibility:hidden'>C</h2>{cards("a", 1)}
        <h2 style='position:absolute; width:1px; height:1px; overflow:hidden'>D</h2>{cards("a", 1)}
        <h2 style='position:absolute; left:-9999px'>E</h2>{cards("a", 1)}
        <div style='height:0; overflow:hidden'><h2>F</h2></div>{cards("a", 1)}""",
    "a closed tab": f"<h2>A</h2>{cards('a')}<div hidden><h2>B</h2>{cards('b')}</div>{cards('a')}",
    "a carousel beside a sidebar": f"""<div class=row><div style='overflow:hidden'><h2>A</h2>
        <div style='display:flex'>{cards("a", 9, "", "flex: 0 0 400px")}</div></div>
        <div><h2>B</h2>{cards("b")}</div></div>""",
    "wrappers with no box": f"""{GRID}<div style='display:contents'><h2 style='grid-column: 1 / 3'>A</h2>
        {cards("a", 1, 1)}{cards("a", 1, 2)}</div></div>""",
}


@pytest.mark.parametrize("headings", ["", TEXT_WIDE], ids=["wide", "as wide as their text"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_position_on_the_screen(rendered, layout, headings):
    check(rendered(LAYOUTS[layout] + headings), HEADINGS)


def test_columns_need_no_groups_and_a_card_is_one_column(rendered):
    card = "<div class=row><a data-in href=/{0}>Picture</a><a data-in href=/{0}>Title</a></div>"
    markup = columns(card.format("a"), card.format("b"))
    assert [each.column for each in places(rendered(markup))] == [1, 1, 2, 2]
    assert [each.column for each in places(fetched(markup))] == [None] * 4
