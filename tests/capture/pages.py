"""Small pages for the tests of drafting, migrating and repairing."""

from datetime import UTC, datetime

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.page import Page

URL = "https://news.example.com/harbour/"
NOW = datetime(2027, 1, 2, 12, tzinfo=UTC)
_SUBJECTS = ("ferry", "lighthouse", "market", "dredger", "lifeboat", "boatyard", "regatta", "sea wall")


def page(body, url=URL, head=""):
    markup = f'<html lang="en"><head>{head}</head><body>{body}</body></html>'
    return Html(Page(url, markup.encode(), NOW, url))


def title(number):
    return f"Council votes on plan {number} for the {_SUBJECTS[number % len(_SUBJECTS)]} this week"


def path(number):
    return f"/harbour/council-votes-on-the-plan-{1000 + number}"


def link(number):
    return f'<a href="{path(number)}">{title(number)}</a>'


def cards(numbers, name="card"):
    return "".join(f'<article class="{name}"><h3>{link(number)}</h3></article>' for number in numbers)


def paragraphs(number):
    subject = _SUBJECTS[number % len(_SUBJECTS)]
    return [
        f"Plan {number} for the {subject} was debated on Monday, and passed by a narrow margin.",
        f"Work on the {subject} is to begin in spring, if the county pays its share of plan {number}.",
        f"Traders near the {subject} said that plan {number} had come late, but that they welcomed it.",
    ]


def prose(number, between=""):
    first, *rest = (f"<p>{text}</p>" for text in paragraphs(number))
    return first + between + "".join(rest)


def article(number, between="", name="story-text"):
    return f'<main><h1>{title(number)}</h1><div class="{name}">{prose(number, between)}</div></main>'


def slider(number, box="photo-gallery", slide="shot"):
    figures = (
        f'<figure class="{slide}"><img src="/p/{number}-{view}.jpg">'
        f"<figcaption>The quay of plan {number}, seen from the {view}</figcaption></figure>"
        for view in ("north", "south", "water")
    )
    return f'<div class="{box}">{"".join(figures)}</div>'
