"""The command that searches stored documents."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from airflow_provider_monitor.cli.arguments import AsJson, Since, Tags
from airflow_provider_monitor.cli.output import say, show, show_json
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import UsageError

if TYPE_CHECKING:
    from airflow_provider_monitor.store.queries.search import Found

app = Typer()


@app.command()
def search(
    query: Annotated[str, Argument(metavar="QUERY", help="Such as 'acme NEAR/5 recall*'.")],
    section: Annotated[
        list[str] | None, Option(metavar="NAME", help="A site, or site/section. May be repeated.")
    ] = None,
    tag: Tags = None,
    since: Since = None,
    until: Annotated[str | None, Option(metavar="DAY", help="The last day, included.")] = None,
    limit: Annotated[int | None, Option(min=0, metavar="N", help="Print only the newest N.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find stored documents by a query, newest first."""
    from itertools import islice

    from airflow_provider_monitor.model.time import parse_day
    from airflow_provider_monitor.query.parser import QueryError, parse
    from airflow_provider_monitor.store.queries.search import (
        Search,
        find_documents,
        search_page,
        section_zones,
    )
    from airflow_provider_monitor.store.queries.sections import sections_called, sections_tagged
    from airflow_provider_monitor.store.store import Store

    try:
        parsed = parse(query, strict=False)
    except QueryError as error:
        raise UsageError(f"{error}\n{error.excerpt}") from None
    first, last = (parse_day(day, "UTC") if day else None for day in (since, until))
    store = Store.open(Settings.from_environment().store, create=False)
    with store.connection() as db:
        zones = section_zones(db)
        chosen = [id_ for name in section or () for id_ in sections_called(name, zones)]
        if tag:
            chosen = [id_ for id_ in sections_tagged(db, tag) if id_ in chosen or not section]
            if not chosen:
                raise UsageError("none of those sections has the tag")
        asked = Search(list(zones), parsed, placed_in=chosen, since=first, until=last)
        shown = 0
        for found in islice(find_documents(db, asked), limit):
            _show(found, zones, as_json)
            shown += 1
        counted = search_page(db, asked, 0, 0) if shown == limit else None
    total = max(shown, counted.total) if counted else shown
    part = f"{shown:,} of {'' if counted.is_exact else 'about '}" if counted else ""
    say(f"{part}{total:,} document{'' if total == 1 else 's'} in {store}")


def _show(found: "Found", zones: dict[str, str], as_json: bool) -> None:
    from airflow_provider_monitor.model.time import day_of
    from airflow_provider_monitor.query.snippet import Snippet, snippet

    document, hits, _ = found
    words = snippet(document, hits)
    if as_json:
        match = {"hits": [hit._asdict() for hit in hits], "snippet": words.text}
        show_json(document.model_dump(mode="json") | {"match": match})
        return
    day = day_of(document.dated, zones.get(document.section or "", "UTC"))
    notes = "".join(f" ({note})" for note in (document.kind, *document.flags) if note != "article")
    show(f"{day}  {document.section}  {Snippet.whole(document, hits).bracketed()}{notes}")
    show(f"  {document.url}\n  {words.bracketed()}\n")
