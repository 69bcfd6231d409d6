"""The operators, in the order of a section's DAG.

Each works on the pool that it pulls, and on the links that earlier runs left due.
"""

from typing import TYPE_CHECKING, Any

from airflow.sdk import Asset, Context
from airflow.sdk.exceptions import AirflowSkipException, DownstreamTasksSkipped

from airflow_provider_monitor.config.fetching import Strategy
from airflow_provider_monitor.config.section import asset_uri_of, dag_id_of
from airflow_provider_monitor.model.pool import ARTICLES
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.operators.base import StageOperator

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.run import StageReport

_UNANNOUNCED = "unannounced"


def documents_asset(section_id: str) -> Asset:
    """The asset that gets an event each time that the section delivers. Schedule a DAG on it."""
    return Asset(name=f"{dag_id_of(section_id)}.documents", uri=asset_uri_of(section_id))


class FetchListingOperator(StageOperator):
    """Fetches or renders the section's listings, and pushes `listings` and the config's pools.

    It also runs the title filters and groups, since their results decide which pages to request and whether
    anything is new. It stores the headlines, so the next two tasks parse no page.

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

    def conclude(self, report: "StageReport", context: Context) -> None:
        later = self.get_flat_relative_ids(upstream=False)
        if not (report.is_quiet and self.skip_when_quiet and later and self._is_only_source(context)):
            return super().conclude(report, context)
        self.log.info("Nothing is new or due and the section is healthy, so the other tasks are skipped")
        # Most polls end here. Each XCom is a request, even the one that SkipMixin adds, and no task reads it.
        raise DownstreamTasksSkipped(tasks=sorted(later))

    def _is_only_source(self, context: Context) -> bool:
        """Whether no other task feeds the later ones. Skipping would drop its links and hide its failure."""
        later = self.get_flat_relatives(upstream=False)
        chain = {self.task_id, *(task.task_id for task in later)}
        return context["ti"].map_index == -1 and all(
            task.upstream_task_ids <= chain
            and getattr(task, "section_id", self.section_id) == self.section_id
            for task in (self, *later)
        )


class FilterTitlesOperator(StageOperator):
    """Enters the poll's headlines in the ledger, as kept or excluded, and adds the kept ones to `articles`.

    It runs the title filters itself only on stored listings: in a replay, or after an edit of the config.
    """

    stage = Stage.TITLES


class AssignGroupsOperator(StageOperator):
    """Records the content groups of the poll's headlines in the ledger, and passes `articles` on."""

    stage = Stage.GROUPS


class FetchArticlesOperator(StageOperator):
    """Fetches or renders a pool's articles and archives their pages. Unknown URLs are added to the ledger.

    It looks at a page only for a block page, a need for the browser, and links to further pages.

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
    """Extracts the body, metadata and fields from each archived article, and runs the processors."""

    stage = Stage.CONTENT


class FilterGalleryOperator(StageOperator):
    """Extracts the slides of each article on which a gallery filter matches, and then runs the processors."""

    stage = Stage.GALLERY


class DedupOperator(StageOperator):
    """Drops duplicates, numbers revisions, and queues the rest for each sink."""

    stage = Stage.DEDUP


class MatchAlertsOperator(StageOperator):
    """Matches new documents against the alerts in `_alerts`, and queues each match for its alert's sinks."""

    stage = Stage.ALERTS


class EmitOperator(StageOperator):
    """Delivers the outbox. With nothing delivered it ends as skipped, so that its asset gets no event."""

    stage = Stage.EMIT
    ui_color = "#dcf2dc"

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.asset = documents_asset(self.section_id)
        self.add_outlets([self.asset])
        self.on_success_callback = [_clear_note, *self.on_success_callback]

    def execute(self, context: Context) -> None:
        """Runs the stage. Airflow sends the event only on success, so a note tells a retry to send it."""
        notes = context["task_state_store"]
        self._is_resumed = context["ti"].try_number > 1 and bool(notes.get(_UNANNOUNCED))
        notes.set(_UNANNOUNCED, True)
        super().execute(context)

    def conclude(self, report: "StageReport", context: Context) -> None:
        super().conclude(report, context)
        if not (report.counts[Count.DOCUMENTS] or report.counts[Count.STORIES] or self._is_resumed):
            _clear_note(context)
            raise AirflowSkipException("No document was delivered")
        kinds = (Count.STORIES, Count.DOCUMENTS, Count.ARTICLES, Count.GALLERIES, Count.REVISIONS)
        counts = {kind.value: report.counts[kind] for kind in kinds}
        context["outlet_events"][self.asset].extra = {**counts, "resumed": self._is_resumed}


def _clear_note(context: Context) -> None:
    context["task_state_store"].delete(_UNANNOUNCED)


class CheckHealthOperator(StageOperator):
    """Fails while the section is broken, with a message that says what to do."""

    stage = Stage.HEALTH
    link_pool = None

    def __init__(self, *, trigger_rule: str = "none_failed", **kwargs: Any) -> None:
        # It runs after a skipped `emit`, but not after a failure, which must leave the run red.
        super().__init__(trigger_rule=trigger_rule, **kwargs)
