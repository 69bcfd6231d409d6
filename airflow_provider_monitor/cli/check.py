"""The commands that try a config and store nothing: `validate`, `schema`, `preview` and `extract`."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from airflow_provider_monitor.cli.arguments import AsJson, Config, Input, Paths, SavedAt, require_sections
from airflow_provider_monitor.cli.output import BROKEN, WRONG_CALL, report, say, show, show_json, show_table
from airflow_provider_monitor.model.errors import FetchError

if TYPE_CHECKING:
    from airflow_provider_monitor.model.page import Page, Role

app = Typer()


@app.command()
def validate(paths: Paths, as_json: AsJson = False) -> None:
    """Check the configs of sections and alerts, and give the file and line of each mistake."""
    from airflow_provider_monitor.config.alert_files import load_alerts_in, unknown_names
    from airflow_provider_monitor.config.loader import load_fleet

    fleet = load_fleet(paths)
    alerts, of_alerts = load_alerts_in(paths, fleet)
    for issue in (*fleet.issues, *of_alerts):
        if as_json:
            column = {"column": issue.column} if issue.column else {}
            show_json({"file": str(issue.path), "line": issue.line, **column, "message": issue.message})
        else:
            show(str(issue))
    if not (alerts or of_alerts):
        require_sections(fleet, paths)
    for warning in unknown_names(alerts):
        say(warning)
    broken = len(fleet.broken) + len({issue.path for issue in of_alerts})
    say(f"{len(fleet.sections) + len(alerts)} valid, {broken} broken")
    raise Exit(WRONG_CALL if broken else 0)


@app.command()
def schema() -> None:
    """Print the JSON Schema of a section, for editors."""
    from airflow_provider_monitor.config.section import SectionConfig

    show(json.dumps(SectionConfig.model_json_schema(), indent=2))


@app.command()
def preview(config: Config, saved: Input = None, saved_at: SavedAt = None, as_json: AsJson = False) -> None:
    """Show the headlines that a section's title filters find."""
    from airflow_provider_monitor.config.loader import load_draft
    from airflow_provider_monitor.model.page import Role
    from airflow_provider_monitor.pipeline.run_kinds.preview import preview_page, preview_site

    section = load_draft(config)
    page = _saved(saved, section.url[0], Role.LISTING, saved_at) if saved else None
    found = preview_page(section, page) if page else preview_site(section)
    kept = [headline for headline in found.headlines if not headline.excluded]
    if as_json:
        for headline in kept:
            show_json(headline.model_dump(mode="json", exclude={"excluded"}))
    elif kept:
        rows = [(h.rank, h.pocket and h.pocket.key, _short(h.title), h.url) for h in kept]
        show_table(("Rank", "Group", "Title", "URL"), rows)
    for headline in found.headlines:
        if headline.excluded:
            say(f"Excluded {headline.url}: {headline.excluded}")
    boxes = (box for result in found.results for box in result.filter_report.new_boxes)
    for box in (box for box in boxes if not box.is_ignored):
        say(f"No title filter takes the {box.stories} stories in `{box.selector}`, such as “{box.example}”")
    is_rendered = any(result.page.rendered for result in found.results)
    if not (is_rendered or all(group.children for group in section.groups)):
        say("The page was not rendered, so groups follow page order and not the screen.")
    say(f"{len(kept)} headlines on {len(found.results)} page{'s' * (len(found.results) != 1)}")
    raise Exit(report(found.findings))


@app.command()
def extract(
    url: Annotated[str, Argument(metavar="URL", help="The article's address.")],
    saved: Input = None,
    saved_at: SavedAt = None,
    config: Annotated[Path | None, Option(help="Use this section's filters and fields.")] = None,
    as_json: Annotated[bool, Option("--json", hidden=True)] = True,
) -> None:
    """Print one article's documents as JSON Lines."""
    from airflow_provider_monitor.config.loader import load_draft
    from airflow_provider_monitor.config.section import SectionConfig
    from airflow_provider_monitor.model.document import article_id
    from airflow_provider_monitor.model.page import Role
    from airflow_provider_monitor.model.urls import url_key, web_address
    from airflow_provider_monitor.pipeline.articles.documents_and_digests import documents_of
    from airflow_provider_monitor.pipeline.run_kinds.preview import preview_article

    url, section = web_address(url), load_draft(config) if config else None
    rules = section or SectionConfig(url=(url,))
    try:
        article = preview_article(rules, url, _saved(saved, url, Role.ARTICLE, saved_at) if saved else None)
    except FetchError as error:
        raise FetchError(f"{url} gave no article: {error}") from None
    for note in (*article.notes, *(f"No filter took “{text}”" for text in article.uncaptured)):
        say(note)
    if rules.filters.content and article.extracted_by == "auto":
        say("No content filter matched, so the body was found automatically.")
    if article.dropped:
        say(f"A run would exclude this article: it is {article.dropped}")
        raise Exit(BROKEN)
    if article.missing:
        say(f"A run would quarantine this article, since it lacks the required {', '.join(article.missing)}.")
        raise Exit(BROKEN)
    id_ = article_id(section.site if section else None, url_key(url))
    for document in documents_of(article, None, id_, section.id if section else None, rules.tags):
        show_json(document)


def _saved(file: Path, url: str, role: "Role", saved_at: datetime | None) -> "Page":
    from airflow_provider_monitor.pipeline.run_kinds.preview import has_local_pictures, saved_page

    page = saved_page(file, url, role, saved_at)
    if has_local_pictures(page):
        say(f"A browser rewrote the addresses of the pictures in {file}. To keep them, save it as HTML only.")
    return page


def _short(title: str | None, width: int = 70) -> str | None:
    return f"{title[: width - 1]}…" if title and len(title) > width else title
