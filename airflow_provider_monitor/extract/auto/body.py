"""Finds an article's body on a page that no content filter describes."""

from dataclasses import dataclass

from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.text import lines_of


@dataclass(frozen=True)
class Body:
    containers: tuple[Element, ...] = ()
    """In page order. None holds another."""
    skipped: tuple[Element, ...] = ()
    """What stands inside the containers and is no part of the article."""

    def lines(self) -> list[str]:
        skipped = set(self.skipped)
        return [line for container in self.containers for line in lines_of(container, skipped)]


def find_body(html: Html) -> Body:
    import trafilatura

    found = "".join((trafilatura.extract(html.root, fast=True, include_comments=False) or "").split())
    blocks = [p for p in html.root.iter("p") if (text := "".join(p.text_content().split())) and text in found]
    return Body(tuple(blocks))
