"""Layouts in which a body finder may lose much of an article."""

import subprocess
import sys

import pytest

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
STORY = [
    f"The harbour board heard on {day} that the northern quay needs new piles before winter." for day in DAYS
]
MORE = [f"Engineers from Acme will sound the seabed beside the ferry berth on {day} morning." for day in DAYS]
OPINIONS = [
    f"Reader {n} would rather see the money spent on the lighthouse and the road to it." for n in range(40)
]
HEAD = "<title>Quay needs repair</title><h1>Quay needs repair</h1>"


def paragraphs(sentences):
    return "".join(f"<p>{sentence}</p>" for sentence in sentences)


def cards(sentences):
    return "".join(
        f'<div><a href="https://social.test/{n}"></a><div><p>{text}</p></div></div>'
        for n, text in enumerate(sentences)
    )


@pytest.mark.parametrize(
    "name",
    ["has-sidebar", "ad-free", "paywall", "comments-open", "related-enabled", "sidebar-right", "author-desk"],
)
def test_a_misleading_name_on_the_body_loses_nothing(read, name):
    markup = f'{HEAD}<div class="{name}"><div class="text">{paragraphs(STORY)}</div></div>'
    assert read(markup).text.split("\n") == STORY


@pytest.mark.parametrize(
    "box", ['class="subscription-content"', 'class="read-more"', "hidden", 'class="part2"']
)
@pytest.mark.parametrize("layout", ["<div>{0}{1}</div>", "<div>{0}</div>{1}", "<article>{0}</article>{1}"])
def test_the_article_is_followed_into_its_next_box(read, layout, box):
    body = layout.format(paragraphs(STORY), f"<div {box}>{paragraphs(MORE[:3])}</div>")
    assert read(f"<main>{HEAD}{body}</main>").text.split("\n") == STORY + MORE[:3]


def test_paragraphs_may_be_plain_boxes(read):
    body = "".join(f"<div>{sentence}</div>" for sentence in STORY)
    assert read(f"{HEAD}<div>{body}</div>").text.split("\n") == STORY


def test_unnamed_comments_do_not_outweigh_the_article(read):
    markup = f"<main><article>{HEAD}{paragraphs(STORY + MORE)}</article><div>{cards(OPINIONS)}</div></main>"
    assert read(markup).text.split("\n") == STORY + MORE


def test_the_entries_of_a_live_report_are_read_after_its_long_summary(read):
    entries = [
        f"At {n} minutes past ten the divers came up and reported one more rotten pile." for n in range(30)
    ]
    body = f'<div class="top">{paragraphs(STORY + MORE)}</div><section>{cards(entries)}</section>'
    assert read(f"<article>{HEAD}{body}</article>").text.split("\n") == STORY + MORE + entries


def test_a_long_table_does_not_hide_the_paragraphs_around_it(read):
    table = "".join(f"<tr><td>{text}</td></tr>" for text in OPINIONS)
    body = f"<p>{STORY[0]}</p><table><tbody>{table}</tbody></table><p>{STORY[1]}</p>"
    assert read(f"{HEAD}<div>{body}</div>").text.split("\n") == [STORY[0], *OPINIONS, STORY[1]]


def test_trafilatura_finds_an_article_that_its_name_and_place_speak_against(read):
    notice = f'<div class="notice"><div>{" ".join(OPINIONS[:8])}</div></div>'
    text = paragraphs([*STORY, *MORE, *map(str.upper, STORY)])
    body = f'<div class="trending"><div class="entry-content">{text}</div></div>'
    assert set(STORY + MORE) <= set(read(f"{HEAD}{notice}<hr>{body}").text.split("\n"))


def test_the_next_story_of_an_endless_page_is_left_out(read):
    stories = (("Quay needs repair", STORY), ("Lighthouse sold", OPINIONS))
    body = "".join(f"<div><h1>{title}</h1><div>{paragraphs(text)}</div></div>" for title, text in stories)
    assert read(f"<title>Quay needs repair</title>{body}").text.split("\n") == STORY


def test_a_brief_is_not_lost_to_its_longer_standfirst(read):
    lead = " ".join(STORY[:2])
    body = f'<div class="a"><div>{lead}</div></div><div class="b">{paragraphs(MORE[:2])}</div>'
    assert read(f"<article>{HEAD}{body}</article>").text.split("\n") == [lead, *MORE[:2]]


def test_a_page_of_pictures_is_not_read_from_the_notice_above_it(read):
    figure = '<figure><img src="/q.jpg"><figcaption>Acme crane</figcaption></figure>'
    assert read(f"<div><p>{OPINIONS[0]}</p></div><main>{HEAD}{figure}</main>").text == "Acme crane"


def test_a_reworded_title_that_the_page_goes_by_keeps_the_printed_one_in_the_text(read):
    title = "Northern quay needs repair, board hears"
    head = f'<title>{title}</title><meta property="og:title" content="{title}">'
    story = read(f"{head}<h1>Rotten quay needs repair</h1>{paragraphs(STORY)}")
    assert (story.title, story.text.split("\n")) == (title, ["Rotten quay needs repair", *STORY])


def test_trafilatura_is_loaded_in_silence():
    code = """
from airflow_provider_monitor.extract.article.auto.score import trafilatura_text
from airflow_provider_monitor.extract.dom.html import parse_markup
trafilatura_text(parse_markup("<p>Quay</p>"))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr == b""


@pytest.mark.parametrize(
    "markup",
    [
        "<details><summary>More</summary>Globex denied it.</details>",
        "<div>Globex denied it.</div>",
        "<p>Shares of <button>Globex</button> fell after the hearing.</p>",
        "<form><p>Globex won the contract for the piles.</p></form>",
    ],
)
def test_a_short_or_oddly_wrapped_sentence_is_kept(read, markup):
    assert "Globex" in read(f"<article>{HEAD}{paragraphs(STORY)}{markup}{paragraphs(MORE)}</article>").text
