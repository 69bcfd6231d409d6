"""Layouts in which a body finder may lose much of an article."""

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


def test_a_box_named_as_a_body_is_read_though_its_place_speaks_against_it(read):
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


@pytest.mark.parametrize(
    "name",
    [
        "author-quote",
        "comment",
        "related-facts",
        "cookie-law",
        "share-price",
        "date-night",
        "promo-ban",
        "menu",
    ],
)
@pytest.mark.parametrize(
    "box", ['<div class="{}"><p>{}</p></div>', '<p id="{}">{}</p>', '<div class="{}">{}</div>']
)
def test_no_name_condemns_a_sentence_among_the_paragraphs(read, box, name):
    body = paragraphs(STORY[:3]) + box.format(name, MORE[0]) + paragraphs(STORY[3:])
    assert read(f"<article>{HEAD}{body}</article>").text.split("\n") == [*STORY[:3], MORE[0], *STORY[3:]]


@pytest.mark.parametrize("name", ["comment", "author-column", "newsletter-issue", "sidebar-layout", "legend"])
def test_a_standfirst_is_not_taken_for_the_body_that_is_badly_named(read, name):
    lead = " ".join(MORE[:3])
    body = f'<header><p class="dek">{lead}</p></header><div class="{name}">{paragraphs(STORY)}</div>'
    assert read(f"<article>{HEAD}{body}</article>").text.split("\n") == [lead, *STORY]


@pytest.mark.parametrize("line", ["Acme declined to comment.", "Subscribers fell by a tenth.", "Why not?"])
def test_the_last_sentence_is_kept_whatever_its_words(read, line):
    assert read(f"<article>{HEAD}{paragraphs([*STORY, line])}</article>").text.split("\n") == [*STORY, line]


@pytest.mark.parametrize(
    "beside", ["<aside>{}</aside>", '<div class="sidebar">{}</div>', '<div class="rail">{}</div>']
)
@pytest.mark.parametrize(
    "layout", ["<main><article>{}</article></main>{}", "<main><article>{}</article>{}</main>"]
)
@pytest.mark.parametrize(("own", "flags"), [("", ("partial",)), (STORY[0], ())])
def test_an_empty_or_short_article_does_not_get_its_sidebars_text(read, layout, beside, own, flags):
    story = read(layout.format(f"{HEAD}<div><p>{own}</p></div>", beside.format(paragraphs(OPINIONS))))
    assert (story.text, story.flags) == (own, flags)


@pytest.mark.parametrize("heading", ["h1", "h2"])
def test_a_longer_article_below_is_not_the_body(read, heading):
    second = f"<article><{heading}>Lighthouse sold</{heading}>{paragraphs(OPINIONS)}</article>"
    assert read(f"<article>{HEAD}{paragraphs(STORY[:3])}</article>{second}").text.split("\n") == STORY[:3]


def test_a_marked_body_of_loose_text_is_read_past_a_teaser(read):
    picture = '<figure class="sidebar-img"><img src="/q.jpg"><figcaption>Acme crane</figcaption></figure>'
    teaser = (
        '<section><article><h1><a href="/b">Ferry fares rise for the third year</a></h1></article></section>'
    )
    loose = f"{STORY[0]}{teaser}{'<br><br>'.join(STORY[1:])}"
    body = f'<header><p>{MORE[0]}</p></header><div>{picture}<span itemprop="articleBody">{loose}</span></div>'
    assert read(f"<article>{HEAD}{body}</article>").text.split("\n") == [MORE[0], "Acme crane", *STORY]


def test_much_plain_prose_that_is_passed_over_gives_a_flag(read):
    story = read(f"<main><article>{HEAD}{paragraphs(STORY)}</article><div>{cards(OPINIONS)}</div></main>")
    assert (story.text.split("\n"), story.flags) == (STORY, ("partial",))
