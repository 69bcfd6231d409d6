import codecs
import json
import time

import pytest

from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.article.paywall import falls_short_of_declared_length, is_paywalled

LINE = (
    "The harbour board met again on Monday and agreed to mend the northern quay before the winter storms, "
    "although several of the fishing crews had asked for the work to wait until their season was over."
)


def ld(**properties):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **properties})}</script>'


def text(count, end=""):
    return "".join(f"<p>Day {day}. {LINE}</p>" for day in range(count - 1)) + f"<p>At last: {LINE}{end}</p>"


def article(body, after="", head="", title="Quay to be mended"):
    menu = '<header><a href="/subscribe">Subscribe</a></header>'
    return (
        f'<head>{head}</head>{menu}<article><h1>{title}</h1><div class="text">{body}</div>{after}</article>'
    )


SOLD = ld(isAccessibleForFree=False)
PAYWALL = '<div class="paywall">Subscribe to read the full story</div>'
SHIFTED = f"<p>{codecs.encode(LINE, 'rot13')}</p>" * 20

PREVIEWS = {
    "an ellipsis before an offer": article(text(1, "..") + "<p>Subscribe to continue reading.</p>"),
    "an offer in the same paragraph": article(text(2, ".. Log in to read on.")),
    "an offer as the last sentence": article(text(1, f" {LINE} Subscribe to continue reading.")),
    "a long one that breaks off": article(text(30, ".."), PAYWALL),
    "a long one that is sold": article(text(10), PAYWALL, SOLD),
    "a fade-out": article(text(30), '<div class="fade-out"></div>' + PAYWALL),
    "a registration wall": article(text(3), "<p>Create a free account to keep reading</p>"),
    "a question": article(text(3), "<h3>Want to read the full story?</h3><a href='/s'>Subscribe</a>"),
    "a tier and a vendor's box": article(
        text(3), '<div id="poool-widget"></div>', '<meta property="article:content_tier" content="locked">'
    ),
    "a paid part that is empty": article(
        text(3),
        '<div class="paid"></div>',
        ld(hasPart={"isAccessibleForFree": False, "cssSelector": ".paid"}),
    ),
    "a share that is left": article(text(30), "<p>Il vous reste 62% de cet article à lire.</p>"),
    "shifted letters": article(text(2) + SHIFTED, head=SOLD),
    "a blur": article(text(20), f'<div style="filter: blur(4px)"><p>{LINE}</p></div>', SOLD),
    "only the headline": article("<p>Subscribe to keep reading.</p>"),
    "a headline about subscribers": article("", PAYWALL, title="Ferry line loses subscribers"),
}
WHOLE = {
    "sold": article(text(3), head=SOLD),
    "sold, with a last ellipsis": article(text(30, ".."), head=SOLD),
    "sold, with a newsletter": article(text(3) + "<p>Subscribe to our newsletter.</p>", head=SOLD),
    "sold, with comments": article(text(3), "<p>Want to comment?</p><p>Sign in now.</p>", SOLD),
    "sold, with the paywall in its middle": article(text(1) + PAYWALL + text(9), head=SOLD),
    "sold, with characters as its word count": article(
        text(9), head=ld(isAccessibleForFree=False, wordCount=9 * len(LINE))
    ),
    "an appeal": article(text(3) + "<p>Support our work: subscribe to keep reading stories like this.</p>"),
    "a dialog that is kept ready": article(text(30), f'<div class="modal fade">{PAYWALL}</div>'),
    "a pointer": article(text(3), "<p>Read the full story of the trial here.</p>"),
    "a hidden paywall": article(text(1), f'<div style="display: none">{PAYWALL}</div>'),
    "a wrapper named for the paywall": f'<div class="has-paywall">{article(text(1))}</div>',
    "a quotation": article(text(3) + "<p>The sign said “subscribe to continue reading”, she added.</p>"),
    "a label": article("<p>This article is for subscribers only.</p>" + text(2), head=SOLD),
    "a notice with its own heading": article(
        "<p>Subscribe to keep reading.</p>", PAYWALL, SOLD, title="You have reached your monthly limit"
    ),
}


@pytest.mark.parametrize("name", PREVIEWS)
def test_a_preview_is_flagged(read, name):
    assert "paywalled" in read(PREVIEWS[name], content=".text").flags


@pytest.mark.parametrize("name", WHOLE)
def test_anything_else_is_not(read, name):
    assert "paywalled" not in read(WHOLE[name], content=".text").flags


@pytest.mark.parametrize(
    "notice",
    [
        "Jetzt anmelden und weiterlesen",
        "La suite est réservée aux abonnés.",
        "Suscríbete para seguir leyendo",
        "Assine para continuar lendo",
        "Abbonati per continuare a leggere",
        "Log in om verder te lezen",
        "Wykup prenumeratę, aby czytać dalej",
        "Оформите подписку, чтобы продолжить чтение",
        "続きを読むには会員登録が必要です",
        "订阅后继续阅读",
    ],
)
def test_a_paywall_in_another_language(read, notice):
    assert read(article(text(3), f"<p>{notice}</p>"), content=".text").flags == ("paywalled",)


def test_many_nested_boxes_take_linear_time(page):
    nest = f'<div class="paywall"><p>{LINE}</p>' * 1000 + "</div>" * 1000
    nested = ArticlePage(page(article("<p>The board met.</p>", nest * 5)))
    start = time.process_time()
    assert not is_paywalled(nested, "The board met.")
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("head", "is_short"),
    [
        (ld(wordCount=1500), True),
        (ld(wordCount="1,500"), True),
        ('<meta property="article:word_count" content="1500">', True),
        (ld(articleBody=LINE * 12), True),
        (ld(wordCount=150), False),
        (ld(wordCount=3 * len(LINE)), False),
        (ld(articleBody=f'<div data-parts="{LINE * 9}">{LINE * 3}</div>'), False),
        (ld(wordCount="many"), False),
        ("", False),
    ],
)
def test_a_text_beside_its_declared_length(page, head, is_short):
    assert falls_short_of_declared_length(ArticlePage(page(head)), LINE * 3) is is_short
