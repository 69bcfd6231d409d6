"""Reads an article's pages into one story."""

from collections.abc import Sequence

from airflow_provider_monitor.config.section import BUILT_IN_FIELDS, SectionConfig
from airflow_provider_monitor.extract.content import read_content
from airflow_provider_monitor.extract.fields import read_fields
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.metadata.authors import authors_of
from airflow_provider_monitor.extract.metadata.canonical import doubt_about, stated_canonical
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.metadata.published import published_of
from airflow_provider_monitor.extract.metadata.title import title_of
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.story import Story


def read_story(pages: Sequence[Html], config: SectionConfig, headline: Headline | None = None) -> Story:
    html, claims = pages[0], Claims(pages[0])
    headline = headline or Headline(url=html.url)
    content = read_content(html, config.filters.content)
    lines = list(content.lines)
    for page in pages[1:]:
        if page.page.role is Role.CONTINUATION:
            lines += [line for line in read_content(page, config.filters.content).lines if line not in lines]
    fields = read_fields(html, config)
    values = fields.values
    language = config.language or html.root.get("lang")
    canonical = stated_canonical(claims)
    return Story(
        url=html.url,
        fetched_at=html.page.fetched_at,
        canonical=canonical if canonical and not doubt_about(canonical, html.url) else None,
        title=values.get("title") or title_of(claims) or headline.title,
        text="\n".join(lines),
        authors=values.get("authors") or authors_of(claims),
        published=values.get("published") or published_of(claims, config.timezone, language) or headline.date,
        language=language,
        image=values.get("image") or html.resolve(next(claims.meta("og:image"), None)) or headline.image,
        fields={name: value for name, value in values.items() if name not in BUILT_IN_FIELDS},
        flags=() if lines else ("partial",),
        extracted_by=content.method,
        missing=tuple(n for n, field in config.fields.items() if field.required and values.get(n) is None),
        notes=tuple(fields.notes),
    )
