"""The parts of an article that its content filter neither took nor discarded."""

from airflow_provider_monitor.extract.auto.body import Body, body_beside
from airflow_provider_monitor.extract.auto.body_prose import paragraphs_with
from airflow_provider_monitor.extract.content import Content
from airflow_provider_monitor.extract.discard import Discarded
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.locate import Match
from airflow_provider_monitor.extract.text import lines_of


def uncaptured_lines(content: Content, headline: Element | None) -> list[str]:
    if content.rule is None:
        return []
    article = _article_around(content, headline)
    taken = {*content.body.containers, *article.skipped}
    if not _lines_outside(article, taken):
        return []
    discarded = Discarded.among([Match(element=content.html.root)], content.rule.discard, content.html)
    left = discarded.without_texts(
        _lines_outside(article, {*taken, *content.body.skipped, *discarded.elements})
    )
    whole, known = set(content.lines), " ".join(("", *content.lines, ""))
    return [line for line in left if line not in whole and f" {line} " not in known]


def _article_around(content: Content, headline: Element | None) -> Body:
    html = content.html
    known = content.body.containers or paragraphs_with("".join(content.lines), html.root)
    return body_beside(known, html, headline) if known else Body()


def _lines_outside(article: Body, taken: set[Element]) -> list[str]:
    free = (part for part in article.containers if taken.isdisjoint(part.iterancestors()))
    return [line for part in free for line in lines_of(part, taken)]
