"""Reads an article's pages into one story."""

from collections.abc import Sequence

from airflow_provider_monitor.config.section import BUILT_IN_FIELDS, SectionConfig
from airflow_provider_monitor.extract.auto.slideshows import with_slideshows
from airflow_provider_monitor.extract.boilerplate import boilerplate_in
from airflow_provider_monitor.extract.content import Content, read_content
from airflow_provider_monitor.extract.fields import read_fields
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.metadata.authors import authors_of
from airflow_provider_monitor.extract.metadata.canonical import canonical_of
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.metadata.declared_length import falls_short_of_declared_length
from airflow_provider_monitor.extract.metadata.language import language_of
from airflow_provider_monitor.extract.metadata.media import is_live, media_of
from airflow_provider_monitor.extract.metadata.paywall import is_teaser
from airflow_provider_monitor.extract.metadata.picture import picture_of
from airflow_provider_monitor.extract.metadata.published import published_of
from airflow_provider_monitor.extract.metadata.title import headline_element, rival_title, title_of
from airflow_provider_monitor.extract.uncaptured import uncaptured_lines
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.story import Flag, Story, is_short


def read_story(pages: Sequence[Html], config: SectionConfig, headline: Headline | None = None) -> Story:
    """`pages[0]` is the article. The `headline` on its listing fills what the page does not say."""
    claims, filters = Claims(pages[0]), config.filters.content
    heading = headline_element(claims)
    later = (Claims(html) for html in pages[1:] if html.page.role is Role.CONTINUATION)
    contents = [
        read_content(claims, heading, filters),
        *(read_content(page, headline_element(page), filters) for page in later),
    ]
    story = _gaps_filled(_read(claims, heading, contents, config), headline)
    if contents[0].rule is None and "title" not in config.fields:
        story = _retitled(story, claims)
    for content in contents:
        if content.rule is None:
            story = with_slideshows(story, content.html)
    return story


def _read(claims: Claims, heading: Element | None, contents: list[Content], config: SectionConfig) -> Story:
    """A field that the config sets spares the search for its automatic value."""
    html, text = claims.html, _joined(contents)
    fields = read_fields(html, config)
    given = fields.values
    language = config.language or language_of(claims)
    canonical, doubts = canonical_of(claims)
    story = Story(
        url=html.url,
        fetched_at=html.page.fetched_at,
        canonical=canonical,
        title=given.get("title") or title_of(claims, heading),
        text=text,
        authors=given.get("authors") or authors_of(claims, heading),
        published=given.get("published") or published_of(claims, heading, config.timezone, language),
        language=language,
        image=given.get("image") or picture_of(claims, contents[0].body),
        fields={name: value for name, value in given.items() if name not in BUILT_IN_FIELDS},
        media=media_of(claims, heading) if is_short(text) else (),
        flags=_flags(claims, text, contents),
        falls_short=falls_short_of_declared_length(claims, text),
        is_live=is_live(claims, config.timezone, html.page.fetched_at),
        extracted_by="filter" if all(content.rule for content in contents) else "auto",
        missing=tuple(name for name, rule in config.fields.items() if rule.required and given[name] is None),
        boilerplate=tuple(box for content in contents for box in boilerplate_in(content)),
        notes=(*fields.notes, *doubts),
    )
    return story.but(uncaptured=_uncaptured(story, contents, html, heading))


def _flags(claims: Claims, text: str, contents: list[Content]) -> tuple[Flag, ...]:
    signs: dict[Flag, bool] = {
        "paywalled": is_teaser(claims, text),
        "partial": not all(content.lines for content in contents),
    }
    return tuple(flag for flag, is_raised in signs.items() if is_raised)


def _retitled(story: Story, claims: Claims) -> Story:
    """The printed headline then opens the text, so the words of both can be found."""
    rival = story.title and story.text and rival_title(claims, story.title)
    return story.but(title=rival, text=f"{story.title}\n{story.text}") if rival else story


def _gaps_filled(story: Story, headline: Headline | None) -> Story:
    if headline is None:
        return story
    return story.but(
        title=story.title or headline.title,
        title_is_borrowed=not story.title,
        published=story.published or headline.date,
        date_is_borrowed=not story.published,
        image=story.image or headline.image,
    )


def _joined(contents: list[Content]) -> str:
    """What a later page repeats at its top or bottom is a standfirst or a sign-off."""
    lines = list(contents[0].lines)
    for content in contents[1:]:
        earlier = set(lines)
        new = [index for index, line in enumerate(content.lines) if line not in earlier]
        lines += content.lines[new[0] : new[-1] + 1] if new else []
    return "\n".join(lines)


def _uncaptured(
    story: Story, contents: list[Content], html: Html, heading: Element | None
) -> tuple[str, ...]:
    elsewhere = [story.title or "", *story.authors, *map(str, story.fields.values())]
    lines: list[str] = []
    for content in (content for content in contents if content.rule):
        own_heading = heading if content.html is html else headline_element(Claims(content.html))
        lines += uncaptured_lines(content, own_heading, elsewhere)
    return tuple(dict.fromkeys(lines))
