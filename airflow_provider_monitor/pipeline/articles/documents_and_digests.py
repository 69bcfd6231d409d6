"""Builds an article's documents and its `Fingerprint`, with the digests by which versions are compared."""

from collections.abc import Mapping

from airflow_provider_monitor.config.section import BUILT_IN_FIELDS, SectionConfig
from airflow_provider_monitor.extract.similarity import without_counters
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.document import Document, gallery_id
from airflow_provider_monitor.model.fingerprint import Fingerprint
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.record import digest

REMOVED = "removed"
"""The `content` of a revision which says that its article is gone."""


def documents_of(
    article: Article, headline: Headline | None, id_: str, section: str | None, tags: tuple[str, ...] = ()
) -> list[Document]:
    """The article's document, and its gallery's if that has any caption."""
    listed = headline or Headline(url=article.url)
    shared = {"url", "title", "text", "authors", "published", "language", "image", "fields", "flags"}
    document = Document.model_construct(
        id=id_,
        kind="article",
        site=section and section.partition("/")[0],
        section=section,
        tags=tags,
        headline=listed.title,
        subtitle=listed.subtitle,
        pocket=listed.pocket,
        rank=listed.rank,
        column=listed.column,
        found_by=listed.found_by,
        extracted_by=article.extracted_by,
        fetched_at=article.fetched_at,
        **{name: getattr(article, name) for name in shared},
    )
    if not article.captions:
        return [document]
    gallery = document.replace(
        id=gallery_id(id_),
        kind="gallery",
        parent_id=id_,
        slides=article.slides,
        text="\n".join(article.captions),
        image=next((slide.image for slide in article.slides if slide.image), None),
    )
    return [document, gallery]


def content_of(document: Document, config: SectionConfig) -> str:
    """A digest of the title, the text and the fields that may not vary, or `REMOVED`."""
    if "removed" in document.flags:
        return REMOVED
    text = without_counters(document.text)
    return digest(_title(document.title, config), text, _fixed_fields(document.fields, config))


def credits_of(work: Document | Article) -> str:
    """A digest of the authors and of the pictures' credits."""
    return digest(work.authors, sorted({slide.credit for slide in work.slides if slide.credit}))


def fingerprint_of(article: Article, link: Link, config: SectionConfig, salt: str) -> Fingerprint:
    content = (without_counters(article.text), article.captions, *(article.media if article.is_short else ()))
    body = content if article.text or article.captions else link.key  # empty pages are not duplicates
    title = None if article.title_is_borrowed else _title(article.title, config)
    values = {name: value for name, value in article.fields.items() if value is not None}
    details = (article.authors, article.published, article.image, article.language, values, article.flags)
    pictures = [(slide.image, slide.credit) for slide in article.slides]
    return Fingerprint(
        first_at=article.fetched_at,
        fetched_at=article.fetched_at,
        identity=digest(salt, title, body, _fixed_fields(article.fields, config)),
        details=digest(*details, article.title, article.extracted_by, pictures),
        credits=credits_of(article),
        length=len(article.text),
        has_gallery=bool(article.captions),
        flags=article.flags,
        pages=link.pages,
        validators=article.validators,
        is_live=article.is_live,
        published=article.published,
        filters=config.article_rules,
        extracted_by=article.extracted_by,
        uncaptured=article.uncaptured[0][:100] if article.uncaptured else None,
        boilerplate=str(article.boilerplate) if article.boilerplate else None,
    )


def _title(title: str | None, config: SectionConfig) -> str | None:
    return None if "title" in config.fields and config.fields["title"].vary else title


def _fixed_fields(values: Mapping[str, object], config: SectionConfig) -> dict[str, object]:
    """The fields that may not vary. Empty ones are left out, so adding one to the config changes nothing."""
    fixed = {name for name, field in config.fields.items() if not field.vary and name not in BUILT_IN_FIELDS}
    return {name: value for name, value in values.items() if name in fixed and value is not None}
