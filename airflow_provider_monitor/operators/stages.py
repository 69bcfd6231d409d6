"""The operators, in the order of a section's DAG.

The ledger, not XCom, says what is due. So each stage also carries on the links that an earlier run left.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow.sdk import Asset, Context, SkipMixin
from airflow.sdk.exceptions import AirflowSkipException

from airflow_provider_monitor.config.fetching import Strategy
from airflow_provider_monitor.config.loader import section_id_at
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.pool import ARTICLES
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.operators.base import StageOperator

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.run import Report


def documents_asset(section_id: str) -> Asset:
    """Gets an event each time that the section delivers. Schedule a DAG on it."""
    return Asset(
        name=f"monitor.{section_id.replace('/', '.')}.documents", uri=f"monitor://{section_id}/documents"
    )


class FetchListingOperator(StageOperator, SkipMixin):
    """Fetches or renders the section's listings, and pushes `listings` and the config's pools.

    :param link_pool: a pool of further listings to read.
    :param strategy: replaces the section's `fetch.strategy`.
    :param skip_when_quiet: skip all downstream tasks if the section is healthy and nothing is new or due.
    """

    stage = Stage.LISTING
    ui_color = "#d7ebf9"

    def __init__(
        self,
        *,
        link_pool: str | None = None,
        strategy: Strategy | None = None,
        skip_when_quiet: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.link_pool = link_pool
        self.strategy = strategy
        self.skip_when_quiet = skip_when_quiet

    def conclude(self, report: "Report", context: Context) -> None:
        if report.is_quiet and self.skip_when_quiet:
            self.skip(ti=context["ti"], tasks=self.get_flat_relatives(upstream=False))


class FilterTitlesOperator(StageOperator):
    """Applies the title filters to the fetched listings, and adds what they keep to `articles`."""

    stage = Stage.TITLES
    link_pool = ARTICLES


class AssignGroupsOperator(StageOperator):
    """Gives each headline its content group."""

    stage = Stage.GROUPS
    link_pool = ARTICLES


class FetchArticlesOperator(StageOperator):
    """Fetches or renders the articles that are due, after adding a pool's unknown URLs to the ledger.

    :param link_pool: the pool of article URLs.
    :param strategy: replaces the section's `fetch.strategy`.
    """

    stage = Stage.FETCH
    ui_color = "#d7ebf9"

    def __init__(self, *, link_pool: str = ARTICLES, strategy: Strategy | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.link_pool = link_pool
        self.strategy = strategy


class RenderPagesOperator(FetchArticlesOperator):
    """Renders a pool's pages in Chromium and archives them, ready for FilterContentOperator."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(strategy="browser", **kwargs)


class FilterContentOperator(StageOperator):
    """Reads the body, metadata and fields of each fetched article."""

    stage = Stage.CONTENT


class FilterGalleryOperator(StageOperator):
    """Applies every gallery filter to each article."""

    stage = Stage.GALLERY


class DedupOperator(StageOperator):
    """Drops duplicates, numbers revisions, and queues the rest for each sink."""

    stage = Stage.DEDUP


class EmitOperator(StageOperator):
    """Delivers the outbox. With nothing delivered it ends as skipped, so that its asset gets no event."""

    stage = Stage.EMIT
    ui_color = "#dcf2dc"

    def __init__(self, *, section: Section | Path | str, **kwargs: Any) -> None:
        self.asset = documents_asset(
            section.id if isinstance(section, Section) else section_id_at(Path(section))
        )
        super().__init__(section=section, outlets=[self.asset, *kwargs.pop("outlets", ())], **kwargs)

    def conclude(self, report: "Report", context: Context) -> None:
        if not (report.counts["documents"] or report.counts["stories"]):
            raise AirflowSkipException("No document was delivered")
        kinds = ("stories", "documents", "articles", "galleries", "revisions")
        context["outlet_events"][self.asset].extra = {kind: report.counts[kind] for kind in kinds}


class CheckHealthOperator(StageOperator):
    """Fails while the section is broken, with a message that says what to do."""

    stage = Stage.HEALTH

    def __init__(self, *, trigger_rule: str = "none_failed", **kwargs: Any) -> None:
        # It runs after a skipped `emit`, but not after a failure, which must leave the run red.
        super().__init__(trigger_rule=trigger_rule, **kwargs)
